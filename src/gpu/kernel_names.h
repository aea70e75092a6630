/* The names of kernels, each demangled once. Thread-safe. */
#ifndef TMR_GPU_KERNEL_NAMES_H
#define TMR_GPU_KERNEL_NAMES_H

#include <stdbool.h>

#define UNNAMED_KERNEL "(unnamed)"

struct kernel_name {
    const char *mangled, *readable;
    _Atomic bool launches_work; /* from the GPU, which is not traced */
};

/* One for each symbol, valid for ever. If memory runs out, it reads UNNAMED_KERNEL. */
struct kernel_name *kernel_name_of(const char *symbol);

#endif
