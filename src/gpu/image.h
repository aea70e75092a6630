/* What is in a module's image of GPU code: its functions and variables, who calls whom, and the
 * source lines of its instructions. A back end reads these. */
#ifndef TMR_GPU_IMAGE_H
#define TMR_GPU_IMAGE_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct image_symbol {
    const char *name;
    enum {
        SYMBOL_OTHER,
        SYMBOL_KERNEL,
        SYMBOL_FUNCTION, /* any other, also one that the image only calls */
        SYMBOL_VARIABLE
    } kind;
    uint64_t offset; /* of a function's code in the image; 0 if it has none there */
};

/* By their places among the symbols. */
struct image_call {
    uint32_t caller, callee;
};

/* All zeros is an image with nothing in it. It points to none of the image's bytes. */
struct image {
    struct arena arena; /* holds all the rest */
    struct image_symbol *symbols;
    struct image_call *calls;
    size_t symbol_count, call_count;
    bool has_lines;
};

/* NULL if it has no code of that name. */
const struct image_symbol *image_find_function(const struct image *image, const char *name);

bool image_has_variables(const struct image *image);

/* Which symbols call, themselves or through others, a function that has one of these names. The
 * list ends with NULL, and a name that ends in '*' is a prefix. Gives an array to free, with a mark
 * for each symbol, or NULL if memory runs out. */
bool *image_mark_callers(const struct image *image, const char *const *callees);

/* ---- Lines ---- */

/* It holds from its offset in the image up to the next row's. */
struct line_row {
    uint64_t offset;
    const char *file; /* NULL for code with no line */
    uint32_t line;
};

/* All zeros is an empty table. */
struct line_table {
    struct arena arena;    /* holds all the rest */
    struct line_row *rows; /* by offset */
    size_t count;
};

/* NULL if the instruction has no line. */
const struct line_row *line_table_find(const struct line_table *table, uint64_t offset);

#endif
