/* The driver calls that allocate or free memory, turned into entries of the ledger. */
#ifndef TMR_GPU_CUDA_MEMORY_CALLS_H
#define TMR_GPU_CUDA_MEMORY_CALLS_H

#include "gpu/calls.h"

/* A call that has succeeded. */
struct memory_call {
    const struct gpu_call *call;
    uint64_t nanoseconds;
    uint64_t mark; /* the ledger's, from before the call */
};

typedef void bookkeeper(const struct memory_call *done);

/* NULL for a function that the ledger has no use for. */
bookkeeper *bookkeeper_of(const char *function);

#endif
