/* Asks the dynamic loader which file an address is in, without taking its lock. */
#ifndef TMR_SYMBOLS_LOADER_H
#define TMR_SYMBOLS_LOADER_H

#include "symbols/memory.h"

struct mapping {
    struct address_range range; /* it begins with the ELF header */
    uintptr_t unwind_table;     /* .eh_frame_hdr, or 0 */
    uintptr_t link_map;         /* the loader's record, or 0 if the next two are given */
    uintptr_t bias, path;
};

/* Once, before the others. Takes the loader's lock. */
void loader_init(void);

/* Before 2.35, glibc cannot answer in a signal's handler, so a list is kept. This brings it up to
 * date, and takes the loader's lock if there is one. */
void loader_refresh(void);

/* Safe in a signal's handler. */
bool loader_find(uintptr_t address, struct mapping *mapping);

#endif
