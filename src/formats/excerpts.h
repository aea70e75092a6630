/* Shortens a label to excerpts around chosen places in it. */
#ifndef TMR_FORMATS_EXCERPTS_H
#define TMR_FORMATS_EXCERPTS_H

#include "support/buffer.h"

enum {
    MOST_PLACES = 4
};

struct places {
    size_t count;
    size_t offsets[MOST_PLACES]; /* rising; one comes twice if showing it once did not help */
};

/* Both take printable text, and add nothing if `width` columns are too few. */

/* As in "sm90_xmma_gemm...128x64x32_warp...". */
void excerpts_add_in_place(struct buffer *text, const char *whole, const struct places *places,
                           size_t width);

/* As in "elementwise_kernel<FillFunctor> [4, float]". */
void excerpts_add_after_signature(struct buffer *text, const char *whole,
                                  const struct places *places, size_t width);

#endif
