/* The words around the text report's table. */
#ifndef TMR_FORMATS_REPORT_REMARKS_H
#define TMR_FORMATS_REPORT_REMARKS_H

#include "formats/findings/findings.h"
#include "formats/report/table.h"

/* The subtitle may be NULL. */
void print_title(struct page *page, const tmr_profile *profile, const char *subtitle);

/* Each of these begins with an empty line, if it has anything to say. */

void print_footnotes(const struct table *table);
void print_mpi_share(struct page *page, const tmr_profile *profile);
void print_findings(struct page *page, const struct findings *findings);

/* These two print at most `most`, and give how many they have left out. */

size_t print_sweep_advice(struct page *page, const tmr_profile *profile, size_t most);
size_t print_diagnostics(struct page *page, const tmr_profile *profile, size_t most);

#endif
