/* A set of Perfworks metrics, scheduled for one chip. Needs no GPU. */
#ifndef TMR_GPU_CUDA_COUNTER_CONFIG_H
#define TMR_GPU_CUDA_COUNTER_CONFIG_H

#include "gpu/cuda/chip.h"

enum {
    MOST_COUNTER_METRICS = 256
};

struct counter_config {
    struct chip chip;
    const char *names[MOST_COUNTER_METRICS];
    size_t count;
    uint8_t *image;
    size_t image_size, passes;
};

/* What CUPTI has decoded. */
struct counter_data {
    uint8_t *bytes;
    size_t size;
};

/* With the chip open, names that it has in place, and all else zero. */
CUptiResult counter_config_schedule(struct counter_config *config);

/* Gives one range's or sample's value for each name. It may be NaN. */
CUptiResult counter_config_evaluate(struct counter_config *config, struct counter_data data,
                                    size_t index, double *values);

void counter_config_release(struct counter_config *config);

/* What to do about an error of the range profiler or the sampler. */
const char *counters_advice(CUptiResult result);

#endif
