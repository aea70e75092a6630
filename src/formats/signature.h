/* Shortening a demangled C++ name. */
#ifndef TMR_FORMATS_SIGNATURE_H
#define TMR_FORMATS_SIGNATURE_H

#include "support/buffer.h"

/* Adds at most `width` columns of a printable name, which it spoils. The last to go are the base
 * name and the most telling one among the template arguments. */
void signature_add(struct buffer *text, char *name, size_t width);

#endif
