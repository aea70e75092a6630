/* Rows and columns, lined up. */
#ifndef TMR_FORMATS_REPORT_TABLE_H
#define TMR_FORMATS_REPORT_TABLE_H

#include "formats/report/columns.h"
#include "formats/report/page.h"

struct table {
    struct page *page;
    struct rows rows;
    struct columns columns;
    struct row_list *rows_by_metric;
    size_t name_width, flags_width;
    bool is_brief; /* it leaves out the flags that are no warning, and those that do not fit */
    bool has_whole_names;
};

/* Sets the widths of the columns and the flags. False if memory runs out. */
bool table_measure(struct table *table, const tmr_profile *profile);

/* The rows must have names. Columns that do not fit the page go into further tables, unless it is
 * to be `one`. False if memory runs out. */
bool table_print(struct table *table, bool one);

bool table_shows_flag(const struct table *table, const char *flag);

#endif
