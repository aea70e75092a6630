/* The names of the instructions in stacks. Each is looked up once, and kept for ever. Thread-safe.
 */
#ifndef TMR_SYMBOLS_NAMES_H
#define TMR_SYMBOLS_NAMES_H

#include "symbols/code.h"

/* Equal functions are one pointer. */
struct function {
    const char *name; /* in brackets, its library's if it has none */
    const char *file; /* NULL if unknown */
    unsigned line;
};

struct named_frame {
    const struct function *function;
    const char *line;    /* that it has come to, as "file.c:12", or NULL */
    const char *library; /* NULL for Python */
    bool is_inlined;
};

struct site_name {
    struct call_site site;
    size_t count; /* the function, and then each that is inlined into the one before */
    struct named_frame frames[];
};

/* Once, before any stack is walked. Takes the dynamic loader's lock. */
void names_init(void);

/* NULL if memory runs out. */
const struct site_name *name_site(struct call_site site);

#endif
