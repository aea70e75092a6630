/* Spans: work that overlaps or ends on another thread, and so stays off the stack. */
#include "core/diagnostics.h"
#include "core/settings.h"
#include "measure/fold.h"
#include "measure/nodes.h"
#include "measure/stack.h"
#include "support/clock.h"
#include "support/guard.h"

tmr_status tmr_span_begin(tmr_span *span, const char *label) {
    if (span)
        *span = UNMEASURED_SPAN;
    if (!span || !label)
        return refuse_null(__func__);
    GUARD_THREAD();
    tmr_status status = TMR_OK;
    struct thread *thread = stack_enter(&status);
    if (!thread || frame_is_muted(thread_top(thread)))
        return status;
    FOLD_ROOM(room);
    label = fold_at_start(&room, label);
    tmr_node *node = node_for_label(frame_node(thread_top(thread)), KIND_SPAN, label);
    /* The lap counts from now, so that a span that never ends shows as a lap with no time. */
    if (!node || !node_add_shared_laps(node, 1))
        return report_no_memory();
    if (node->name != &NAME_OVERFLOW) /* whose time is taken out of its parent's */
        *span = (tmr_span){node, clock_now(), load_relaxed(&node->tree->epoch), 0};
    return TMR_OK;
}

tmr_status tmr_span_end(tmr_span *span) {
    if (!span)
        return refuse_null(__func__);
    tmr_span ended = *span;
    *span = (tmr_span){0};
    if (ended.node && ended.epoch != load_relaxed(&ended.node->tree->epoch))
        return TMR_OK; /* a reset or a fork has forgotten its lap */
    if (ended.node)
        return tmr_node_record(ended.node, &metric_wall_clock, (double)(clock_now() - ended.began));
    if (ended.began != 0 || process_is_stopped() || !settings_want_profile())
        return process_stopped_status();
    warn("span_not_running", "tmr_span_end() was given a span that is not running");
    return TMR_MISMATCH;
}
