#ifndef TMR_GPU_CUDA_REPEATS_H
#define TMR_GPU_CUDA_REPEATS_H

#include "gpu/repeats.h"

extern const struct repeat_operations cuda_repeats;

#endif
