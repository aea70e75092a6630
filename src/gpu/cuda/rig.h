/* Launches, times and undoes the trials of a sweep. */
#ifndef TMR_GPU_CUDA_RIG_H
#define TMR_GPU_CUDA_RIG_H

#include "gpu/rig.h"

extern const struct rig_operations cuda_rig;

#endif
