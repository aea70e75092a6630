/* A comparison in each format. Each is a file_writer for a struct comparison, and leaves out the
 * paths that the user's filters hide. The web page keeps them, since it has a search of its own. */
#ifndef TMR_COMPARE_WRITERS_H
#define TMR_COMPARE_WRITERS_H

#include "formats/file.h"

file_writer comparison_write_text, comparison_write_markdown, comparison_write_json,
    comparison_write_page;

/* Only the sentences that end the text. */
file_writer comparison_write_conclusions;

#endif
