/* The contexts whose instructions are sampled, and the thread that fetches their samples. */
#ifndef TMR_GPU_CUDA_PC_SAMPLING_H
#define TMR_GPU_CUDA_PC_SAMPLING_H

#include "gpu/samples.h"

extern const struct sampling_operations cuda_sampling;

#endif
