#ifndef TMR_SYMBOLS_PYTHON_LINES_H
#define TMR_SYMBOLS_PYTHON_LINES_H

#include "symbols/python_code.h"

/* The line of the instruction at that many bytes into the bytecode; 0 if it has none. */
unsigned python_line_at(const struct python_code *code, uintptr_t offset);

#endif
