/* Writes a profile as one web page that needs no other file and no network. */
#ifndef TMR_FORMATS_HTML_H
#define TMR_FORMATS_HTML_H

#include <stdbool.h>
#include <stdio.h>

/* Both are file_writers for a tmr_profile, and add to its description what the page needs. */

/* Shows the tree as it is. */
bool html_write(const void *profile, FILE *stream);

/* For a run: with its findings and its kernels' source, and with numbered siblings gathered. */
bool html_write_run(const void *profile, FILE *stream);

#endif
