#ifndef TMR_SWEEP_ROUNDING_H
#define TMR_SWEEP_ROUNDING_H

#include <stdbool.h>
#include <stddef.h>

enum {
    WORD_BYTES = 4
};

/* Sets the mark of each word that differs. */
void mark_differences(const char *bytes, const char *others, size_t size, bool *marks);

/* Whether all that differs is marked, and could be floats or doubles that were added up in another
 * order. Nothing says which type the bytes have, so this goes by their bits. */
bool differ_only_by_rounding(const char *bytes, const char *others, size_t size, const bool *marks);

#endif
