/* Looks an instruction up in the file on disk that it was loaded from. Needs LOCK_CODE_FILES. */
#ifndef TMR_SYMBOLS_NATIVE_SOURCE_H
#define TMR_SYMBOLS_NATIVE_SOURCE_H

#include "symbols/loaded_file.h"
#include "symbols/source.h"

/* It gives at least one function. The texts are valid while the lock is held. */
void native_source_find(const struct loaded_file *loaded, uintptr_t offset, struct source *source);

/* NULL, or why a file's debug information went unread. Needs no lock. */
const char *native_source_why_no_lines(void);

#endif
