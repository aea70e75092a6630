/* What the handle of a launch's kernel leads to. It is a CUfunction, or from the runtime a
 * CUkernel, which stands for one function in each context. These go by the current context. */
#ifndef TMR_GPU_CUDA_HANDLES_H
#define TMR_GPU_CUDA_HANDLES_H

#include "gpu/cuda/library.h"

/* Each loads the kernel's module if need be. NULL if the driver does not know the handle. */
CUfunction handle_function(void *handle);
CUmodule handle_module(void *handle);

/* The id by which CUPTI tells of that module. No call gives it, so it is read from the driver's own
 * record of the module: check it before trusting it. */
bool handle_module_id(void *handle, uint32_t *id);

#endif
