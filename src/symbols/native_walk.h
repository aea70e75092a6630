/* Walks a native stack from the inside out, with no need of frame pointers.
 *
 * The usual unwinders take the dynamic loader's lock, or trust the stack, so none is safe in a
 * signal's handler. This one is, and no stack can make it fault. */
#ifndef TMR_SYMBOLS_NATIVE_WALK_H
#define TMR_SYMBOLS_NATIVE_WALK_H

#include "symbols/loaded_file.h"
#include "symbols/machine.h"

struct native_walk {
    enum walk_state state;
    struct memory_reader *reader;
    struct registers registers;
    enum halt halt;
    bool was_interrupted; /* the instruction is the next to run, and not a return address */
    size_t file_count;
    const struct loaded_file *files[8]; /* the last that it has met */
};

void native_walk_begin(struct native_walk *walk, struct memory_reader *reader,
                       struct registers registers, enum halt halt);

/* While the state is WALK_GOES_ON. A frame's home is where its return address is saved, and its
 * mark is that address; both are 0 if it is not saved. */
struct stack_frame native_walk_step(struct native_walk *walk);

/* From the ucontext_t of a signal. */
struct registers registers_in_context(struct memory_reader *reader, uintptr_t context);

#endif
