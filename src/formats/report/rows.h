/* The rows of the text report, from the top down. */
#ifndef TMR_FORMATS_REPORT_ROWS_H
#define TMR_FORMATS_REPORT_ROWS_H

#include "formats/report/entries.h"

struct row {
    struct row *next, *parent, *first_child, *last_child, *next_sibling;
    const tmr_profile_node *node;
    const struct entry *entry; /* NULL if the node has only the sums of those that were left out */
    double work;               /* as in entries.h */
    const char *branch, *name;
    bool is_shortened;
    size_t number; /* from the top */
    bool shown;    /* in the table being printed */
};

struct rows {
    struct row *first;
    size_t count;
    tmr_profile *room; /* which holds them, and the nodes of the others */
};

/* For the entries that are kept. False if memory runs out; release them either way. */
bool rows_make(struct rows *rows, struct entries *entries, double processes, bool largest_first);
void rows_release(struct rows *rows);

/* ---- With many metrics most cells are blank, and the report must not visit those. ---- */

struct row_list {
    struct row **rows;
    size_t count;
};

/* An array by the listed metrics' numbers, of the rows that have a value. NULL if memory runs out.
 */
struct row_list *rows_by_metric(struct rows *rows, const tmr_profile *profile);

/* Marks a row and the way to it as shown, and adds those that were not yet to a list with room. */
void rows_show(struct row_list *shown, struct row *row);

void rows_sort(struct row_list list);

#endif
