/* Which loaded module holds which kernels. Thread-safe. */
#ifndef TMR_GPU_MODULES_H
#define TMR_GPU_MODULES_H

#include "gpu/backend.h"

void modules_add(const struct gpu_backend *backend, const tmr_module *loaded);
void modules_remove(const tmr_module *unloaded);

/* False unless exactly one module of the context has a kernel of this name. */
bool modules_find(const void *context, const char *symbol, uint32_t *id);

#endif
