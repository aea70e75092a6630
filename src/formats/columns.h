/* The numeric columns of the text report: which there are, and what each shows for a node. */
#ifndef TMR_FORMATS_COLUMNS_H
#define TMR_FORMATS_COLUMNS_H

#include "profile/profile.h"
#include "support/buffer.h"

enum column_type {
    COLUMN_LAPS,
    COLUMN_STATISTIC,
    COLUMN_SHARE,
    COLUMN_SELF_SHARE,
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
    size_t width, title_lines;
};

/* Every column that the tree may have use for, in an array to free; NULL if memory runs out.
 * The first is the laps. */
struct column *columns_choose(const tmr_profile *profile, const tmr_profile_node *root, bool flat,
                              size_t *count);

/* A long title has several lines. Adds nothing past the last. */
void column_add_title(struct buffer *text, const struct column *column, size_t line);

bool column_cell_stands_out(const struct column *column, const tmr_profile_node *node);

/* Adds nothing where nothing was measured. */
void column_add_cell(struct buffer *text, const struct column *column, const tmr_profile_node *node,
                     bool unicode);

#endif
