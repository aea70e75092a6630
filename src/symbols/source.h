/* What a file says of one instruction. Any text may be NULL, and a line 0, for what is unknown. */
#ifndef TMR_SYMBOLS_SOURCE_H
#define TMR_SYMBOLS_SOURCE_H

#include <stddef.h>

enum {
    MOST_INLINED = 24
};

struct source_line {
    const char *file;
    unsigned line;
};

struct source_function {
    const char *symbol;
    struct source_line definition;
    struct source_line position; /* of the instruction, or of the inlined call that it is in */
};

struct source {
    const char *library; /* the file's name, without its folder */
    const char *folder;  /* that relative files are in */
    size_t count;        /* the function, and then each that is inlined into the one before */
    struct source_function functions[1 + MOST_INLINED];
};

#endif
