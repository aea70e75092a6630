/* The driver calls that make a thread wait. */
#ifndef TMR_GPU_CUDA_BLOCKING_CALLS_H
#define TMR_GPU_CUDA_BLOCKING_CALLS_H

#include "gpu/calls.h"

/* Whether a call that has returned, and was not captured, was one that blocks. */
typedef bool blocking_test(const struct gpu_call *call);

/* NULL for a function that never blocks. */
blocking_test *blocking_test_of(const char *function);

#endif
