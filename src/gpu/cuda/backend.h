/* NVIDIA's GPUs, through the CUDA driver and CUPTI. */
#ifndef TMR_GPU_CUDA_BACKEND_H
#define TMR_GPU_CUDA_BACKEND_H

#include "gpu/backend.h"

extern const struct gpu_backend cuda_backend;

#endif
