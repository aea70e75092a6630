/* The first column of the text report: the tree's branches, and each row's name. */
#ifndef TMR_FORMATS_REPORT_NAMES_H
#define TMR_FORMATS_REPORT_NAMES_H

#include "formats/report/rows.h"

/* Gives each row its branch and a name that tells it from the others. Together they take at most
 * `width` columns. Only if `is_strict` does that hold for deep rows too. False if memory runs out.
 */
bool names_give(struct rows *rows, size_t width, bool is_strict, bool unicode);

/* Of the widest branch with its name. */
size_t names_width(const struct rows *rows);

#endif
