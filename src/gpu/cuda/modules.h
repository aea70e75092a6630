/* Which loaded module holds which kernels. Thread-safe. */
#ifndef TMR_GPU_CUDA_MODULES_H
#define TMR_GPU_CUDA_MODULES_H

#include <stdbool.h>
#include <tmr/tool.h>

void modules_add(const tmr_module *loaded);
void modules_remove(const tmr_module *unloaded);

/* False unless exactly one module of the context has a kernel of this name. */
bool modules_find(const void *context, const char *symbol, uint32_t *id);

#endif
