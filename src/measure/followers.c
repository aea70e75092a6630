#include "measure/followers.h"

#include "core/diagnostics.h"
#include "support/guard.h"
#include "support/loaded_code.h"

#include <stdlib.h>

/* Never freed. */
struct follower {
    tmr_follower *call;
    void *context;
    const struct follower *next;
};

_Atomic(const struct follower *) followers;

tmr_status tmr_follow_threads(tmr_follower *call, void *context) {
    if (!call)
        return refuse_null(__func__);
    GUARD_THREAD();
    keep_loaded((code_address)call);
    struct follower *follower = malloc(sizeof *follower);
    if (!follower)
        return report_no_memory();
    *follower = (struct follower){call, context, followers};
    while (!atomic_compare_exchange_weak(&followers, &follower->next, follower))
        ;
    return TMR_OK;
}

ALWAYS_INLINE void tell(tmr_node *region, bool is_left_out, uint64_t time) {
    for (const struct follower *each = load_acquire(&followers); each; each = each->next)
        each->call(each->context, region, is_left_out, time);
}

tmr_status followers_tell(const struct frame *top, uint64_t time) {
    tmr_node *node = frame_node(top);
    if (LIKELY(frame_kind(top) >= FRAME_LAP))
        tell(node, false, time);
    else
        tell(top->below && node_on_path(node) ? node : NULL, frame_is_muted(top), time);
    return TMR_OK;
}

void followers_tell_of_tool_time(uint64_t nanoseconds) {
    uint64_t now = fast_clock_now();
    tell(tmr_here(), true, now > nanoseconds ? now - nanoseconds : 0);
    (void)followers_tell(thread_top(local.thread), now);
}
