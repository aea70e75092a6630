/* Labels as a terminal shows them. */
#ifndef TMR_FORMATS_LABEL_H
#define TMR_FORMATS_LABEL_H

#include "formats/width.h"
#include "support/arena.h"

enum {
    LABEL_IN_MESSAGE = 60 /* columns */
};

/* Adds a label as printable text of at most `width` columns. A C++ `signature` loses its least
 * telling parts first; any other label loses its middle. */
void label_add(struct buffer *text, const char *label, bool signature, size_t width);

struct short_label {
    const char *label;
    bool is_signature;
    size_t width;
    const char *text;
};

/* Sets each `text` as label_add() would. But where different labels would look the same, it shows
 * where they differ, or failing that numbers them. False if memory runs out. In label_set.c. */
bool labels_shorten(struct short_label *labels, size_t count, struct arena *arena);

#endif
