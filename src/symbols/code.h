/* What the frames of a stack point into: a loaded file, or a Python code object.
 *
 * Either may be gone by the time that its frames are named. So what naming needs is copied at first
 * sight, into a record that lasts for ever. All of this is safe in a signal's handler. */
#ifndef TMR_SYMBOLS_CODE_H
#define TMR_SYMBOLS_CODE_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum language {
    LANGUAGE_NATIVE,
    LANGUAGE_PYTHON
};

/* The first member of each record. */
struct code {
    enum language language;
    uint64_t identity; /* a hash of all that tells it from code that had its address before */
    const struct code *next_in_bucket;
};

/* An instruction. With no code, it is one that is in no file, as a JIT compiler's are. */
struct call_site {
    const struct code *code;
    uintptr_t offset; /* by the file's own addresses, or in bytes of bytecode */
};

struct stack_frame {
    struct call_site site;
    uintptr_t home, mark; /* together they tell this call from any other that is still running */
};

/* Why the thread whose stack is walked stands still. */
enum halt {
    HALT_OF_ANOTHER, /* it waits, and may go on at any moment */
    HALT_BY_SIGNAL,  /* its handler does the walking */
    HALT_IN_CALL     /* it has called the walker */
};

/* Why a walk over a stack gives no further frame. */
enum walk_state {
    WALK_GOES_ON,
    WALK_IS_WHOLE,
    WALK_IS_CUT
};

/* Cleared memory for a record, or NULL. */
void *code_allocate(size_t size);

void code_publish(struct code *code);

/* The newest record that has this identity, or NULL. */
const struct code *code_find(enum language language, uint64_t identity);

#endif
