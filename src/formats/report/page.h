/* Lines for a terminal, or for a file. */
#ifndef TMR_FORMATS_REPORT_PAGE_H
#define TMR_FORMATS_REPORT_PAGE_H

#include "support/buffer.h"

#include <stdio.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define CYAN "\033[36m"
#define YELLOW "\033[33m"

struct page {
    FILE *stream;
    size_t width;
    bool colour, unicode;
    bool is_draft; /* its lines are only counted */
    size_t lines;
    struct buffer line;
    struct buffer unwritten;
    struct buffer cell; /* for anyone's use */
};

struct page page_begin(FILE *stream);

/* Writes the last lines. False if memory ran out at any point. */
bool page_end(struct page *page);

/* The style may be empty. */
void page_add(struct page *page, const char *style, const char *text);
void page_end_line(struct page *page);

/* Adds printable text to a line that has `indent` columns already, and goes on below that on as
 * many lines as it takes. Ends the last. */
void page_add_paragraph(struct page *page, size_t indent, const char *style, const char *text);

/* Empties the cell. */
struct buffer *page_new_cell(struct page *page);

#endif
