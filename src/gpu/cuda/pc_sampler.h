/* CUPTI's continuous sampling of one context's program counters. It tells the listeners of what it
 * fetches. Not thread-safe. */
#ifndef TMR_GPU_CUDA_PC_SAMPLER_H
#define TMR_GPU_CUDA_PC_SAMPLER_H

#include "gpu/cuda/library.h"

struct pc_sampler;

/* The interval is in nanoseconds, and is met within a factor of two. */
CUptiResult pc_sampler_start(CUcontext context, uint64_t interval, struct pc_sampler **started);

/* Does not wait for the GPU, and leaves the latest samples behind. False once its buffer has
 * overflowed, after which it gives nothing more. */
bool pc_sampler_fetch(struct pc_sampler *sampler);

/* Fetches all, and frees the sampler. */
void pc_sampler_stop(struct pc_sampler *sampler);

#endif
