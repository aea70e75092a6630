/* The program, or a library that is or was loaded. */
#ifndef TMR_SYMBOLS_LOADED_FILE_H
#define TMR_SYMBOLS_LOADED_FILE_H

#include "symbols/code.h"
#include "symbols/memory.h"

enum {
    FINGERPRINT_BYTES = 1024 /* the headers and the build id are among a file's first */
};

struct loaded_file {
    struct code code;
    struct address_range range;
    uintptr_t bias;         /* added to the file's own addresses */
    uintptr_t unwind_table; /* .eh_frame_hdr, or 0 */
    uint32_t fingerprint;   /* the hash of its first bytes */
    char path[];            /* as the loader has it: empty for the program */
};

/* Once, before the others. Takes the dynamic loader's lock. */
void loaded_files_init(void);

/* NULL if no file is there. Safe in a signal's handler. With `is_in_use`, the
 * caller knows that the file cannot be unloaded meanwhile. */
const struct loaded_file *loaded_file_at(uintptr_t address, struct memory_reader *reader,
                                         bool is_in_use);

/* NULL for other code. */
static inline const struct loaded_file *code_as_file(const struct code *code) {
    return code && code->language == LANGUAGE_NATIVE ? (const struct loaded_file *)code : NULL;
}

#endif
