/* Calls the functions given to tmr_follow_threads() at each change of a thread's innermost
 * region. */
#ifndef TMR_MEASURE_FOLLOWERS_H
#define TMR_MEASURE_FOLLOWERS_H

#include "measure/types.h"
#include "support/fast_clock.h"

extern HIDDEN _Atomic(const struct follower *) followers;

ALWAYS_INLINE bool threads_are_followed(void) {
    return SELDOM(load_relaxed(&followers));
}

/* The frame has become this thread's top. Gives TMR_OK, so that a start or a stop can end in it. */
tmr_status followers_tell(const struct frame *top, uint64_t time);

ALWAYS_INLINE void thread_set_top(struct thread *thread, struct frame *top) {
    store_release(&thread->top, top);
    if (threads_are_followed())
        (void)followers_tell(top, fast_clock_now());
}

/* For a wait of this thread's that has just ended. */
void followers_tell_of_tool_time(uint64_t nanoseconds);

#endif
