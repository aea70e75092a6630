/* The driver calls that matter to us, and what they say. */
#ifndef TMR_GPU_CUDA_CALLS_H
#define TMR_GPU_CUDA_CALLS_H

#include "gpu/cuda/library.h"

#include <tmr/tool.h>

enum gpu_call_kind {
    /* These give the GPU work. */
    CALL_KERNEL = TMR_GPU_KERNEL,
    CALL_GRAPH = TMR_GPU_GRAPH,
    CALL_COPY = TMR_GPU_COPY,
    CALL_FILL = TMR_GPU_FILL,

    CALL_ALLOCATE = TMR_GPU_ALLOCATE,
    CALL_FREE = TMR_GPU_FREE,
    CALL_RELEASE, /* may give up device memory in another way */
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_CHANGE_GRAPH,
    CALL_DESTROY_CONTEXT,
    CALL_RESET_DEVICE,
    CALL_IGNORED
};

struct gpu_call {
    enum gpu_call_kind kind;
    CUpti_CallbackId id;
    const CUpti_CallbackData *data;
    bool own; /* made for tmr, not by the program */

    /* Known on exit. Either way the GPU runs nothing. */
    bool failed, captured;
};

static inline bool call_gives_work(const struct gpu_call *call) {
    return call->kind <= CALL_FILL;
}

/* Finds the calls by name, so that the variants of a newer driver are covered too. */
CUptiResult calls_enable(CUpti_SubscriberHandle subscriber);

enum gpu_call_kind call_kind(CUpti_CallbackId id);

/* A call as tools see it, with what that points to. */
struct decoded_call {
    tmr_gpu_call call;
    tmr_kernel kernel;
    uint64_t bytes, address;
};

void call_decode(const struct gpu_call *call, struct decoded_call *decoded);

/* Asks the driver, which also knows of captures that began before we subscribed. */
bool call_stream_is_capturing(const struct gpu_call *call);

#endif
