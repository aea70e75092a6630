/* Of two sizes. */
#ifndef TMR_SUPPORT_SIZES_H
#define TMR_SUPPORT_SIZES_H

#include <stddef.h>

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}

#endif
