/* What the GPU ran, and when. */
#ifndef TMR_GPU_RECORDS_H
#define TMR_GPU_RECORDS_H

#include "gpu/calls.h"
#include "gpu/kernel_names.h"

#define COPY_PREFIX "memcpy "

enum host_memory {
    NO_HOST_MEMORY,
    PAGEABLE_MEMORY,
    PINNED_MEMORY
};

/* Where and how work ran. */
struct gpu_shape {
    uint32_t device, stream;
    uint32_t grid[3], block[3], registers, static_shared, dynamic_shared; /* of a kernel */
    enum host_memory host_memory;                                         /* of a copy */
};

/* What it points to lasts for ever. */
struct gpu_record {
    enum gpu_call_kind kind; /* CALL_KERNEL, CALL_COPY or CALL_FILL */
    uint32_t correlation, context_id;
    const char *name;                 /* a kernel's readable one, or "memcpy host to device" say */
    const struct kernel_name *kernel; /* NULL for other work */
    uint64_t start, end;              /* both 0 if they were not measured */
    uint64_t bytes;
    struct gpu_shape shape;
    bool serialized;    /* tracing kept it from running beside other kernels */
    bool may_be_helper; /* it is the back end's own work, unless it fits a call of the program's */

    /* The ids of an executable graph and its node; 0 for other work. */
    uint32_t graph;
    uint64_t graph_node;

    /* The tracer fills these in. */
    tmr_node *node; /* with this lap counted; NULL if no consumer has asked for one */
    tmr_node *captured_in;
    bool in_body;  /* of a conditional node: its launch is one like its own, and maybe earlier */
    bool replayed; /* for its counters: only the length of its span is true */
};

#endif
