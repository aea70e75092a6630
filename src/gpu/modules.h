/* The modules of GPU code that the program has loaded. Thread-safe. */
#ifndef TMR_GPU_MODULES_H
#define TMR_GPU_MODULES_H

#include "gpu/backend.h"

/* It does not change, and stays as long as it is held. */
struct module {
    uint32_t id;
    struct image image;
};

enum module_use {
    MODULES_FOR_LAUNCHES = 1 << 0,
    MODULES_FOR_SAMPLES = 1 << 1,
    MODULES_FOR_LINES = 1 << 2
};

/* Modules are known only from the first call of this on. Gives NULL, or why that use will find
 * nothing and what to do. Takes the dynamic loader's lock. */
const char *modules_keep(const struct gpu_backend *attached, enum module_use use);

/* Each holds the module, which may be NULL, to the end of the block. */
#define HOLD_MODULE(name, find)                                                                    \
    const struct module *name __attribute__((cleanup(module_let_go))) = find
void module_let_go(const struct module *const *module);

/* The module of a launch's kernel. */
const struct module *module_of_launch(const tmr_gpu_call *call);

/* Samples come late, so this also finds those that were unloaded not long ago. */
const struct module *module_with_checksum(const void *context, uint64_t checksum);

/* By the offset in the image. NULL if it has none. Lasts as long as the module is held. */
const struct line_row *module_line_at(const struct module *module, uint64_t offset);

/* ---- For back ends ---- */

void modules_add(const tmr_module *loaded);
void modules_remove(const tmr_module *unloaded);

/* What tells an image from all others. */
uint64_t modules_checksum(const void *image, size_t size);

#endif
