#ifndef TMR_GPU_CUDA_DEMANGLE_H
#define TMR_GPU_CUDA_DEMANGLE_H

#include <stdbool.h>

struct kernel_name {
    const char *mangled, *readable;
    _Atomic bool launches_work; /* from the GPU, which CUPTI does not trace */
};

/* One for each symbol, valid for ever. NULL if memory runs out. */
struct kernel_name *kernel_name_of(const char *symbol);

#endif
