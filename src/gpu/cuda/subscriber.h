/* CUPTI allows one subscriber in a process. This is it, and the components listen through it. */
#ifndef TMR_GPU_CUDA_SUBSCRIBER_H
#define TMR_GPU_CUDA_SUBSCRIBER_H

#include "gpu/cuda/calls.h"

#include <pthread.h>

/* On entry they are called in this order. */
enum listener_slot {
    LISTENER_TOOLS,
    LISTENER_SWEEP,
    LISTENER_COUNTERS,
    LISTENER_SAMPLING,
    LISTENER_TRACING,
    LISTENER_COUNT
};

/* Any hook may be NULL. They run on the thread that made the call. */
struct gpu_listener {
    /* For the calls up to CALL_FREE. */
    void (*enter)(const struct gpu_call *call);
    void (*exit)(const struct gpu_call *call);
    void (*before_capture)(void);
    void (*before_context_ends)(CUcontext context);

    /* At exit CUDA goes before the components are finalized. This is the last chance to use it,
     * though the program's calls are still told of afterwards. */
    void (*before_cuda_ends)(void);

    void (*module)(const tmr_module *module, bool loaded);

    /* For CALL_RELEASE. */
    void (*before_release)(void);

    /* If the program destroys a context outright, before `before_context_ends`, and outside the
     * driver's locks. */
    void (*after_last_flush)(CUcontext context);

    /* CUPTI has been started anew, in the child of a fork. Gives NULL, or why it cannot go on. */
    const char *(*start_again)(void);
};

/* Loads the libraries and subscribes, once. Gives NULL, or why not and what to do. */
const char *gpu_attach(void);

void gpu_listen(enum listener_slot slot, const struct gpu_listener *listener);

/* False once CUPTI has failed or CUDA has gone, and in a forked child: make no call then. */
bool gpu_is_usable(void);
bool gpu_has_failed(void);

/* A component's `survives_fork`: true if CUDA has not started, and CUPTI can start anew. */
int gpu_survives_fork(void *unused);

/* For a component's `finalize`. */
void gpu_warn_if_never_started(void);

/* Has `before_cuda_ends` run before the exit handlers that exist now. CUDA and Perfworks add theirs
 * as their parts are first used. */
void gpu_precede_exit_handlers(void);
#define GPU_PRECEDE_EXIT_HANDLERS_ONCE()                                                           \
    do {                                                                                           \
        static pthread_once_t once = PTHREAD_ONCE_INIT;                                            \
        (void)pthread_once(&once, gpu_precede_exit_handlers);                                      \
    } while (0)

/* Marks this thread's driver calls as tmr's own, to the end of the block. */
#define GPU_OWN_CALLS()                                                                            \
    bool own_before __attribute__((cleanup(gpu_end_own_calls), unused)) = gpu_begin_own_calls()
bool gpu_begin_own_calls(void);
void gpu_end_own_calls(const bool *own_before);

/* While a stream is being captured, waiting for its context would break the capture. */
bool gpu_is_capturing(void);

#endif
