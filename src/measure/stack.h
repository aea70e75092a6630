/* The calling thread's stack, for all that is rare: first visits, limits, misuse, and resets. */
#ifndef TMR_MEASURE_STACK_H
#define TMR_MEASURE_STACK_H

#include "measure/thread.h"

/* Starts tmr and attaches the thread. NULL, with the caller's status, if it cannot measure. */
struct thread *stack_enter(tmr_status *status);

/* Has the thread follow what has changed in the process, and be in step again if it may. */
void stack_catch_up(void);

tmr_status stack_start(const char *label, struct selection *selection);
tmr_status stack_stop(const char *label);

/* Notes a start that gets no frame. Without a label, any stop will match it. */
void stack_skip(const char *label);

/* The same, for a thread that is out of step already. */
ALWAYS_INLINE void skips_add(uint64_t label_bits) {
    local.last_lap = NULL;
    local.skips.labels = (local.skips.count++ > 0 ? local.skips.labels : 0) | label_bits;
}

/* Whether a stop with this label may be of a skipped start. */
ALWAYS_INLINE bool skips_include(uint64_t label_bits) {
    return LIKELY(local.skips.count > 0) && LIKELY(!(label_bits & ~local.skips.labels));
}

/* Pushes the frame above the top, or changes the top, so that it is a barrier. */
void stack_push_barrier(struct frame *frame, enum frame_kind kind, tmr_node *node);

/* Pops the frames above this one as left open by mistake. True if there were any. */
bool stack_unwind_to(const struct frame *frame, const char *closer);

/* Pops the top frame, whether a lap or a barrier. */
void stack_pop(void);

void stack_close_at_thread_exit(void);

/* Closes every open lap. Their stops, if they still come, are no misuse. */
void stack_close_for_good(void);

/* Calls these components' stop hooks for the open laps, which run on for the others. */
void stack_stop_components(uint64_t components);

/* Around a reset: stops every open lap, and starts it again. A forked child needs only the second.
 */
void stack_suspend(void);
void stack_resume(void);

/* As tmr_unmute(), with the tool time recorded on `payer`, which may be NULL. In mute.c. */
tmr_status mute_end(tmr_node *payer);

#endif
