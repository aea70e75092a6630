/* CUPTI's activity records, decoded: what the GPU ran, and when. */
#ifndef TMR_GPU_CUDA_RECORDS_H
#define TMR_GPU_CUDA_RECORDS_H

#include "gpu/cuda/calls.h"

#define COPY_PREFIX "memcpy "

/* Where and how work ran. Only a kernel has more than a device and a stream. */
struct gpu_shape {
    uint32_t device, stream;
    uint32_t grid[3], block[3], registers, static_shared, dynamic_shared;
};

struct gpu_record {
    enum gpu_call_kind kind; /* CALL_KERNEL, CALL_COPY or CALL_FILL */
    uint32_t correlation, context_id;
    const char *name; /* a kernel's, mangled; otherwise a constant, "memcpy host to device" say */
    uint64_t start, end; /* both 0 if they were not measured */
    uint64_t bytes;
    struct gpu_shape shape;
    bool serialized; /* see records_serialize() */

    /* CUPTI's ids of an executable graph and its node; 0 for other work. */
    uint32_t graph;
    uint64_t graph_node;

    /* The tracer fills these in. */
    tmr_node *captured_in;
    bool in_body;  /* of a conditional node: its launch is one like its own, and maybe earlier */
    bool replayed; /* by the range profiler: only the length of its span is true */
};

/* Called on any thread, with records in any order. */
struct record_sink {
    void (*take)(const struct gpu_record *record);
    void (*dropped)(size_t count);
    void (*buffer_ends)(void);
};

/* Needs gpu_attach(). Gives NULL, or why not. */
const char *records_start(const struct record_sink *to);

/* Counters that patch a kernel's code read 0 while concurrent tracing patches it too. Between these
 * calls, which nest, kernels are traced the other way, which runs them one at a time. */
void records_serialize(bool begin);

/* Between these calls, which nest, the kernels that any thread launches leave no record. */
void records_pause_kernels(bool begin);

/* Hands over what is complete, without waiting for the GPU. */
void records_flush(void);

/* Waits a while for the GPU, hands over all that is left, and stops recording. */
void records_finish(void);

#endif
