/* Which columns a short report has. */
#ifndef TMR_FORMATS_REPORT_COLUMN_CHOICE_H
#define TMR_FORMATS_REPORT_COLUMN_CHOICE_H

#include "formats/report/columns.h"

/* Keeps, in their order, those that say most about these rows and fit into `room`, and at least
 * one. They must have been measured. Gives how many of the others are not blank. */
size_t columns_keep_best(struct columns *columns, const struct rows *rows, size_t room,
                         bool is_tree_cut);

#endif
