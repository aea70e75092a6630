/* Printable text in a terminal's columns. */
#ifndef TMR_FORMATS_WIDTH_H
#define TMR_FORMATS_WIDTH_H

#include "support/buffer.h"

#define ELLIPSIS "..."

enum {
    ELLIPSIS_WIDTH = sizeof ELLIPSIS - 1
};

size_t label_width(const char *text);

/* Steps over one character and gives its width. */
size_t width_advance(const char **text);

/* Both add at most `width` columns, with an ellipsis for what is left out. */
void add_without_middle(struct buffer *text, const char *whole, size_t width);
void add_without_end(struct buffer *text, const char *whole, size_t width);

#endif
