/* What may be done with the GPU at this moment. The back end sets it, and all read it. */
#ifndef TMR_GPU_STATE_H
#define TMR_GPU_STATE_H

#include "support/compiler.h"

#include <stdbool.h>

enum gpu_phase {
    GPU_DETACHED, /* there is no back end, it has not attached, or it is the parent process's */
    GPU_USABLE,
    GPU_ENDING, /* the process exits: calls are still told of, but tmr makes none */
    GPU_FAILED
};

extern _Atomic enum gpu_phase gpu_phase;
extern _Atomic int gpu_open_captures;
extern THREAD_LOCAL bool gpu_calls_are_own;

/* Call no driver unless this holds. */
static inline bool gpu_is_usable(void) {
    return load_acquire(&gpu_phase) == GPU_USABLE;
}

/* While a stream is being captured, waiting for its context would break the capture. */
static inline bool gpu_is_capturing(void) {
    return load_acquire(&gpu_open_captures) > 0;
}

/* Marks this thread's driver calls as tmr's own, to the end of the block. */
#define GPU_OWN_CALLS()                                                                            \
    bool own_before __attribute__((cleanup(gpu_end_own_calls), unused)) = gpu_begin_own_calls()
bool gpu_begin_own_calls(void);
void gpu_end_own_calls(const bool *own_before);

#endif
