/* Listeners are told of the program's GPU calls as they are made. There may be any number. */
#ifndef TMR_GPU_LISTENERS_H
#define TMR_GPU_LISTENERS_H

#include "gpu/calls.h"
#include "gpu/samples.h"
#include "support/compiler.h"

/* Any hook may be NULL. Most run on the thread that made the call. */
struct gpu_listener {
    int priority; /* lower is told first, of an exit too */

    /* For the calls up to CALL_FREE. */
    void (*enter)(const struct gpu_call *call);
    void (*exit)(const struct gpu_call *call);

    /* As a call returns, before any `exit`. Neither is told of tmr's own calls. */
    void (*waited)(const struct gpu_wait *wait);
    void (*memory)(const struct gpu_memory_change *change); /* also when a context ends */

    void (*before_release)(void); /* for CALL_RELEASE */
    void (*before_any_capture)(void);
    void (*before_capture)(void); /* only if no other is open */
    void (*before_context_ends)(void *context);
    void (*module)(const tmr_module *module, bool loaded);

    /* On any one thread at a time, while instructions are sampled. */
    void (*sampled)(const struct instruction_samples *samples);
    void (*samples_lost)(void);

    /* At exit the driver goes before the components are finalized. This is the last chance to use
     * it, though the program's calls are still told of afterwards. */
    void (*before_driver_ends)(void);

    _Atomic(struct gpu_listener *) next; /* the list's own */
};

/* The listener must last for ever. Doing either twice changes nothing. */
void gpu_listen(struct gpu_listener *listener);
void gpu_stop_listening(struct gpu_listener *listener);

/* For back ends. */
extern _Atomic(struct gpu_listener *) gpu_listeners;

#define TELL_LISTENERS(hook, arguments)                                                            \
    do {                                                                                           \
        for (struct gpu_listener *each = load_acquire(&gpu_listeners); each;                       \
             each = load_acquire(&each->next))                                                     \
            if (each->hook)                                                                        \
                each->hook arguments;                                                              \
    } while (0)

#endif
