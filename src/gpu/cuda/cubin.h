#ifndef TMR_GPU_CUDA_CUBIN_H
#define TMR_GPU_CUDA_CUBIN_H

#include "support/buffer.h"

#include <stdbool.h>
#include <tmr/tool.h>

/* Adds each name, followed by a NUL. */
void cubin_list_kernels(const tmr_module *module, struct buffer *names);

/* Whether the code has __device__ variables. True too if it cannot be read. */
bool cubin_has_variables(const void *image, size_t size);

/* Gives the name of each function that can launch a kernel or a graph, itself or through others. */
void cubin_visit_launchers(const void *image, size_t size, void (*visit)(const char *symbol));

#endif
