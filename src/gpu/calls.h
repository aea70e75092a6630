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

/* Devices past these are taken for the last one. */
enum {
    MOST_CALLING_DEVICES = 64
};

struct gpu_call;
typedef void argument_decoder(const struct gpu_call *call, struct decoded_call *out);

struct gpu_call {
    enum gpu_call_kind kind;
    uint32_t correlation; /* the id that its records will have */
    uint32_t context_id;
    void *context;   /* the driver's handle; NULL if the thread has none */
    unsigned device; /* the context's, or 0 if that is not known */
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

/* A call that has blocked its thread until now. */
struct gpu_wait {
    const char *function; /* without a suffix such as _v2; it lasts only as long as the hook */
    uint64_t nanoseconds;
    unsigned device;
    enum wait_reason {
        WAIT_FOR_DEVICE,
        WAIT_FOR_STREAM, /* or for an event or a copy */
        WAIT_IN_FREE
    } reason;
};

/* Where memory is: on the device of that index, or pinned on the host. */
enum {
    PLACE_PINNED = 64,
    MEMORY_PLACES,
    PLACE_UNKNOWN = MEMORY_PLACES
};

static inline unsigned place_of_device(unsigned device) {
    return device < PLACE_PINNED ? device : PLACE_UNKNOWN;
}

struct gpu_memory_change {
    enum {
        MEMORY_ALLOCATED,
        MEMORY_FREED,
        MEMORY_UNCOUNTED /* an allocation of which nothing more is known */
    } kind;
    unsigned place;
    uint64_t in_use; /* bytes in that place, after the change */

    /* By CLOCK_REALTIME. Threads may tell of their changes in another order than this. */
    uint64_t time;

    /* Of an allocation: its size, and how long the call took. */
    uint64_t bytes, nanoseconds;
};

#endif
