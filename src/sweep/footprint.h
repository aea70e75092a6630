/* The memory that a launch may change: the context's allocations, and its module's variables. */
#ifndef TMR_SWEEP_FOOTPRINT_H
#define TMR_SWEEP_FOOTPRINT_H

#include "gpu/modules.h"
#include "gpu/repeats.h"
#include "support/buffer.h"

struct footprint {
    struct buffer list; /* release it */
    const struct memory_span *spans;
    size_t count;
};

/* Gives NULL, or why the launch may change more than that. */
const char *footprint_find(struct footprint *footprint, const struct gpu_call *call,
                           const struct module *module);

#endif
