/* Finds the DWARF instructions that describe a function's frame, in the .eh_frame of a loaded file.
 * The format is in the Linux Standard Base, under "Exception Frames". Safe in a signal's
 * handler. */
#ifndef TMR_SYMBOLS_EH_FRAME_H
#define TMR_SYMBOLS_EH_FRAME_H

#include "symbols/memory.h"

/* Reads DWARF's numbers. After a failure it gives zeros, so callers check once. */
struct cursor {
    struct memory_reader *reader;
    uintptr_t at;
    bool failed;
};

uint64_t cursor_fixed(struct cursor *cursor, size_t bytes);
uint64_t cursor_unsigned(struct cursor *cursor);
int64_t cursor_signed(struct cursor *cursor);

struct frame_description {
    uintptr_t function;                /* where its code begins */
    struct address_range common, own;  /* the two parts of the program */
    uint64_t code_unit, return_column; /* the latter is the return address's register */
    int64_t data_unit;
};

/* `table` is the file's .eh_frame_hdr. False if the instruction has no description. */
bool eh_frame_find(struct memory_reader *reader, uintptr_t table, uintptr_t instruction,
                   struct frame_description *description);

#endif
