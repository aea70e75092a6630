/* Labels as a terminal shows them. */
#ifndef TMR_FORMATS_LABEL_H
#define TMR_FORMATS_LABEL_H

#include "support/buffer.h"

enum {
    LABEL_IN_MESSAGE = 60 /* columns */
};

/* The columns that printable text takes. */
size_t label_width(const char *text);

/* Adds a label as printable text of at most `width` columns. A C++ `signature` loses its least
 * telling parts first; what is still too long loses its middle. */
void label_add(struct buffer *text, const char *label, bool signature, size_t width);

#endif
