/* The rows of the text report, and which of them have a value of each metric. With many metrics
 * most cells are blank, and the report must not visit those. */
#ifndef TMR_FORMATS_ROWS_H
#define TMR_FORMATS_ROWS_H

#include "profile/profile.h"

/* With no node, the row stands for the siblings that were left out. */
struct row {
    struct row *next, *parent;
    const tmr_profile_node *node;
    const char *branch, *name;
    size_t number; /* from the top */
    bool shown;    /* in the table being printed */
};

struct row_list {
    struct row **rows;
    size_t count;
};

/* An array by the listed metrics' numbers, all in the arena. NULL if memory runs out. */
struct row_list *rows_by_metric(const tmr_profile *profile, struct row *first, struct arena *arena);

/* Marks a row and the way to it as shown, and adds those that were not yet to a list with room. */
void rows_show(struct row_list *shown, struct row *row);

void rows_sort(struct row_list list);

#endif
