/* Where tmr's own jansson gets its memory.
 *
 * jansson's parser overruns a buffer if one of its allocations fails. So while it parses, its
 * memory comes from a scratch space, and a failure jumps out of the parser instead of returning. */
#ifndef TMR_PRIVATE_ALLOCATOR_H
#define TMR_PRIVATE_ALLOCATOR_H

#include "support/arena.h"

#include <jansson.h>
#include <setjmp.h>
#include <stdbool.h>

struct scratch {
    jmp_buf on_failure;
    size_t taken, most; /* in bytes; asking for more than the most is a failure too */
    struct arena rest;
    _Alignas(max_align_t) unsigned char first[1 << 16];
};

/* Only for a jansson that the program does not share. */
void allocator_install(__typeof__(json_set_alloc_funcs) *set_functions);
bool allocator_is_installed(void);

/* From now on the calling thread's jansson allocates here, and frees nothing; with NULL, it goes
 * back to malloc(). Values from a scratch space must not be changed or released. */
void allocator_use(struct scratch *scratch);

/* Ends all values in it. */
void scratch_clear(struct scratch *scratch);

#endif
