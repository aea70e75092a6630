/* Walks a thread's Python frames from the inside out. Safe in a signal's handler. */
#ifndef TMR_SYMBOLS_PYTHON_WALK_H
#define TMR_SYMBOLS_PYTHON_WALK_H

#include "symbols/python_code.h"

struct python_walk {
    enum walk_state state; /* cut if the interpreter was in the midst of a call or a return */
    struct memory_reader *reader;
    uintptr_t frame;
    struct known_code { /* a deep stack has the same few again and again */
        uintptr_t object;
        const struct python_code *code;
    } known[8];
};

/* The state of a thread that has no PyThreadState is 0. */
void python_walk_begin(struct python_walk *walk, struct memory_reader *reader, uintptr_t thread);

/* While the state is WALK_GOES_ON. One of the interpreter's own frames has no code. */
struct stack_frame python_walk_step(struct python_walk *walk);

#endif
