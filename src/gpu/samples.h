/* Samples of the instructions that a GPU's warps are at, and of what they wait for. */
#ifndef TMR_GPU_SAMPLES_H
#define TMR_GPU_SAMPLES_H

#include "gpu/kernel_names.h"
#include "profile/stalls.h"

#include <stddef.h>
#include <stdint.h>
#include <tmr/component.h>

#define SAMPLE_INTERVAL_SETTING "TMR_GPU_SAMPLE_INTERVAL"
#define SAMPLES_LOST_MESSAGE                                                                       \
    "some samples of instructions were lost, since CUPTI's buffers overflowed; "                   \
    "raise " SAMPLE_INTERVAL_SETTING

struct stall_count {
    const char *cause; /* the vendor's finer name for the reason, which lasts for ever */
    enum stall_reason reason;
    uint32_t samples;
};

/* Some of one instruction's samples. They do not say which launch they are of. */
struct instruction_samples {
    const struct kernel_name *function; /* a kernel, or a function that kernels call */
    uint64_t offset;                    /* in the function */

    const struct module *module; /* NULL if it is not known */
    uint64_t offset_in_image;
    bool is_of_kernel;

    const struct stall_count *counts;
    size_t count;
};

struct sampling_operations {
    /* With the back end attached. Gives NULL, or why not and what to do. */
    const char *(*prepare)(void);

    /* As a launch enters: has its context sampled from now on, unless that is so already. False if
     * it is not sampled, of which a message has told. The set-up is tool time of the region. */
    bool (*cover)(void *context, tmr_node *region);

    /* These tell the listeners of the samples that have come in. Stopping first waits a while for
     * the GPU, and brings in all the rest. Unless it is for good, `cover` starts again. */
    void (*fetch)(void);
    void (*stop)(bool for_good);
};

#endif
