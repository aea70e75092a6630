/* What the driver knows of an address. */
#ifndef TMR_GPU_CUDA_POINTERS_H
#define TMR_GPU_CUDA_POINTERS_H

#include "gpu/cuda/library.h"

struct pointer_facts {
    enum {
        POINTER_UNKNOWN, /* the driver gave no answer, or may not be asked */
        POINTER_PAGEABLE,
        POINTER_PINNED,
        POINTER_DEVICE /* managed memory too */
    } kind;
    unsigned device;
};

struct pointer_facts pointer_facts_of(CUdeviceptr address);

#endif
