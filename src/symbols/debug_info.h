/* Files, lines and inlined functions, from DWARF, by a private copy of elfutils' libdw. Only what
 * is on this machine is read: debuginfod is never asked. Not thread-safe. */
#ifndef TMR_SYMBOLS_DEBUG_INFO_H
#define TMR_SYMBOLS_DEBUG_INFO_H

#include "symbols/source.h"

#include <stdint.h>

/* Once, before the others. Takes the dynamic loader's lock. */
void debug_info_init(void);

/* NULL, or why no debug information can be read. */
const char *debug_info_why_not(void);

/* For ever. NULL if the file has none. */
struct debug_info *debug_info_open(const char *path);

/* Fills in what it knows. */
void debug_info_describe(struct debug_info *info, uint64_t address, struct source *source);

#endif
