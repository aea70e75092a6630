/* Tables and sentences, for a terminal or in Markdown. Any text may go in: none is taken for
 * markup. */
#ifndef TMR_COMPARE_SHEET_H
#define TMR_COMPARE_SHEET_H

#include "support/buffer.h"

#include <stdio.h>

/* Start with the first two set. */
struct sheet {
    FILE *stream;
    bool is_markdown;
    struct buffer text;  /* of the cell or the sentence that is being made */
    struct buffer cells; /* each ends with a null byte */
    bool has_content, is_in_list;
};

/* These two take the text, and leave it empty. */
void sheet_end_cell(struct sheet *sheet);
void sheet_end_sentence(struct sheet *sheet);

void sheet_add_cell(struct sheet *sheet, const char *text);

/* Prints the cells, whose first row has the titles. A letter for each column aligns it: 'l' or
 * 'r'. */
void sheet_end_table(struct sheet *sheet, const char *alignments);

/* False if memory ran out. */
bool sheet_end(struct sheet *sheet);

#endif
