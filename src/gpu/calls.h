/* The program's calls to a GPU's driver, as a back end tells of them. */
#ifndef TMR_GPU_CALLS_H
#define TMR_GPU_CALLS_H

#include <stdbool.h>
#include <tmr/tool.h>

enum gpu_call_kind {
    /* These give the GPU work. */
    CALL_KERNEL = TMR_GPU_KERNEL,
    CALL_GRAPH = TMR_GPU_GRAPH,
    CALL_COPY = TMR_GPU_COPY,
    CALL_FILL = TMR_GPU_FILL,

    CALL_ALLOCATE = TMR_GPU_ALLOCATE,
    CALL_FREE = TMR_GPU_FREE,

    /* A back end follows these itself. */
    CALL_RELEASE, /* may give up device memory in another way */
    CALL_BEGIN_CAPTURE,
    CALL_END_CAPTURE,
    CALL_CHANGE_GRAPH,
    CALL_DESTROY_CONTEXT,
    CALL_RESET_DEVICE,
    CALL_IGNORED
};

/* A call as tools see it, with what that points to. */
struct decoded_call {
    tmr_gpu_call call;
    tmr_kernel kernel;
    uint64_t bytes, address;
};

struct gpu_call;
typedef void argument_decoder(const struct gpu_call *call, struct decoded_call *out);

struct gpu_call {
    enum gpu_call_kind kind;
    uint32_t correlation; /* the id that its records will have */
    uint32_t context_id;
    void *context; /* the driver's handle; NULL if the thread has none */
    const char *function;
    bool own; /* made for tmr, not by the program */
    bool has_returned;

    /* Known once it has returned. Either way the GPU runs nothing. */
    bool failed, captured;

    /* Only the back end can read these, and does so on demand, since few listeners need them. */
    const void *arguments;
    const char *symbol;
    argument_decoder *decode; /* may be NULL */
};

static inline bool call_gives_work(const struct gpu_call *call) {
    return call->kind <= CALL_FILL;
}

static inline void call_decode(const struct gpu_call *call, struct decoded_call *decoded) {
    decoded->call = (tmr_gpu_call){.size = sizeof(tmr_gpu_call),
                                   .kind = (tmr_gpu_kind)call->kind,
                                   .function = call->function,
                                   .correlation = call->correlation,
                                   .context = call->context,
                                   .failed = call->failed,
                                   .captured = call->captured};
    if (call->decode)
        call->decode(call, decoded);
}

#endif
