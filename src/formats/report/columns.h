/* The numeric columns of the text report: which there are, and what each shows for a node. */
#ifndef TMR_FORMATS_REPORT_COLUMNS_H
#define TMR_FORMATS_REPORT_COLUMNS_H

#include "formats/report/rows.h"
#include "support/buffer.h"

enum {
    COLUMN_GAP = 2
};

enum column_type {
    COLUMN_LAPS,
    COLUMN_STATISTIC,
    COLUMN_SHARE,      /* of all work, as entries.h has it */
    COLUMN_SELF_SHARE, /* the same, in a flat list */
    COLUMN_PART,       /* of all of its metric */
    COLUMN_WHOLE_NUMBER,
    COLUMN_IMBALANCE,
    COLUMN_BANDWIDTH,
    COLUMN_STALL,  /* the commonest reason, for the columns of all */
    COLUMN_COVERED /* how many of the laps the sums after it cover */
};

struct column {
    enum column_type type;
    const char *title, *unit; /* the unit is NULL unless the title must give it */
    const struct profile_metric *metric;
    tmr_statistic statistic;
    double total_of_roots;             /* for a share */
    const struct profile_metric *time; /* for a bandwidth */
    bool is_asked_for, is_kept;
    size_t width, title_lines, rank;
    size_t cells; /* that are not blank, in the rows of nodes */
};

struct columns {
    struct column *list;
    size_t count;
};

/* Every column that the tree may have use for, and one for each of these `statistics` of its times.
 * The first is the laps. Free the list afterwards. False if memory runs out. */
bool columns_make(struct columns *columns, const tmr_profile *profile, const struct entry *root,
                  bool flat, unsigned statistics);

/* A long title has several lines. Adds nothing past the last. */
void column_add_title(struct buffer *text, const struct column *column, size_t line);

bool column_cell_stands_out(const struct column *column, const tmr_profile_node *node);

/* Adds nothing where nothing was measured. */
void column_add_cell(struct buffer *text, const struct column *column, const struct row *row,
                     bool unicode);

#endif
