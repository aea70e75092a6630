/* The CPython that the program runs, if any. tmr reads its structures as they lie in memory, since
 * to call it would need the GIL. */
#ifndef TMR_SYMBOLS_PYTHON_H
#define TMR_SYMBOLS_PYTHON_H

#include "symbols/memory.h"

/* Where a version keeps things, in bytes from the start of each structure. */
struct python_layout {
    unsigned minor_version;
    struct {
        uint8_t frame, frame_in_cframe, pthread;
        bool has_cframe; /* `frame` leads to a structure that holds the frame */
    } thread;
    struct {
        uint8_t previous, code, instruction, owner;
    } frame;
    struct {
        uint8_t bytecode, first_line, file, name, line_table;
    } code;
    struct {
        uint8_t ascii, wide;
    } characters;
};

/* NULL unless python_init() has found an interpreter that it knows. */
extern const struct python_layout *python_layout;
extern uintptr_t python_code_type;

/* Once, before the others. Takes the dynamic loader's lock. Gives NULL, or else the version of an
 * interpreter whose frames it cannot read. */
const char *python_init(void);

/* The calling thread's PyThreadState, or 0. Safe in a signal's handler. */
uintptr_t python_own_thread(void);

void python_visit_threads(struct memory_reader *reader,
                          void (*visit)(void *context, pid_t thread, uintptr_t state),
                          void *context);

/* Whether it is the file that has the interpreter's own code. */
bool python_is_interpreter(struct address_range file);

#endif
