/* How to get from an instruction's frame to its caller's. Safe in a signal's handler. */
#ifndef TMR_SYMBOLS_FRAME_RULE_H
#define TMR_SYMBOLS_FRAME_RULE_H

#include "symbols/loaded_file.h"

/* Where the frame's base is, which is the stack pointer that the caller had. */
enum frame_base {
    BASE_UNKNOWN,
    BASE_NONE,          /* there is no caller */
    BASE_FROM_STACK,    /* the stack pointer plus the offset */
    BASE_FROM_FRAME,    /* the frame pointer plus the offset */
    BASE_STORED,        /* the word that far below it, in a function that realigns the stack */
    BASE_IN_LINK_TABLE, /* as from the stack, but a stub of the PLT pushes a word near its end */
    BASE_IN_CONTEXT     /* a signal's handler returns here, and the kernel has saved everything */
};

/* Slots count words from the base. */
enum {
    SLOT_NONE = 0,                /* the register still has the caller's value */
    SLOT_LOST = INT16_MAX,        /* the value is somewhere that a rule cannot say */
    SLOT_AT_FRAME = INT16_MAX - 1 /* it is where the frame pointer points */
};

/* One word, so that threads can share it with no lock. */
struct frame_rule {
    unsigned base : 4;
    unsigned offset : 28;
    int16_t return_slot, frame_pointer_slot;
};

/* The file may be NULL. For a return address, give the byte before it. */
struct frame_rule frame_rule_at(const struct loaded_file *file, uintptr_t instruction,
                                struct memory_reader *reader);

#endif
