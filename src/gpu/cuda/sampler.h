/* CUPTI's sampling of one device's counters at fixed times. Not thread-safe. */
#ifndef TMR_GPU_CUDA_SAMPLER_H
#define TMR_GPU_CUDA_SAMPLER_H

#include "gpu/cuda/counter_config.h"

enum {
    SAMPLES_PER_READ = 256 /* read about this often: what does not fit the data is lost */
};

struct sampler {
    uint32_t device;
    struct counter_config *config; /* of one pass */
    uint64_t interval;

    CUpti_PmSampling_Object *object;
    struct counter_data data;
    size_t samples_read;
};

/* Times are by CUPTI's clock. Samples come in order, but there may be gaps between them. */
typedef void sample_visitor(void *context, uint64_t start, uint64_t end, const double *values);

/* With the first group of fields in place. Stopping keeps those. */
CUptiResult sampler_start(struct sampler *sampler);
void sampler_stop(struct sampler *sampler);

/* Visits the samples since the last read. Does not wait for the GPU. */
CUptiResult sampler_read(struct sampler *sampler, sample_visitor *visit, void *context);

#endif
