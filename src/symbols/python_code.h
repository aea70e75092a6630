/* What tmr keeps of a Python code object. */
#ifndef TMR_SYMBOLS_PYTHON_CODE_H
#define TMR_SYMBOLS_PYTHON_CODE_H

#include "symbols/code.h"
#include "symbols/memory.h"

/* As Python has it: an array of code points, each of 1, 2 or 4 bytes. Or plain bytes. */
struct python_text {
    const unsigned char *bytes;
    size_t length, width;
};

struct python_code {
    struct code code;
    struct python_text name, file, line_table;
    unsigned first_line;
    bool is_short_lived;
};

/* NULL if no code object is there. Safe in a signal's handler. */
const struct python_code *python_code_at(uintptr_t address, struct memory_reader *reader);

/* NULL for other code. */
static inline const struct python_code *code_as_python(const struct code *code) {
    return code && code->language == LANGUAGE_PYTHON ? (const struct python_code *)code : NULL;
}

#endif
