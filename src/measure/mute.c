/* Muting: a stretch of a thread's run that the profile leaves out. */
#include "core/diagnostics.h"
#include "measure/deductions.h"
#include "measure/peek.h"
#include "measure/stack.h"
#include "support/clock.h"
#include "support/guard.h"

#include <math.h>

/* In the barrier's scratch space. */
struct mute {
    uint64_t began, tool_time;
};

static void mark(void *is_end, struct frame *frame, const struct reading *reading) {
    if (reading->metric->kind != TMR_INCLUSIVE || reading->metric == &metric_wall_clock)
        return;
    struct deduction *deduction = deduction_get(frame, reading->metric);
    double value = reading->statistics.sum;
    if (!deduction)
        (void)report_no_memory();
    else if (*(bool *)is_end && !isnan(deduction->mark) && value > deduction->mark)
        deduction->amount = deduction->amount + value - deduction->mark;
    if (deduction)
        deduction->mark = *(bool *)is_end ? NAN : value;
}

/* Only the outermost mute does this. */
static void mark_open_laps(struct frame *frame, bool is_end) {
    if (frame_is_muted(frame))
        return;
    for (; frame->below; frame = frame->below)
        if (frame_is_running(frame))
            (void)peek_at_lap(&(struct peek){frame, frame_node(frame), mark, &is_end},
                              load_relaxed(&frame_node(frame)->sequence));
}

tmr_status tmr_mute(void) {
    GUARD_THREAD();
    tmr_status status = TMR_OK;
    (void)stack_enter(&status);
    if (!thread_is_attached())
        return status;
    struct mute mute = {clock_now(), load_relaxed(&local.thread->tool_time)};
    mark_open_laps(thread_top(local.thread), false);
    struct frame *frame = thread_next_frame(local.thread, sizeof mute);
    if (!frame)
        return report_no_memory();
    memcpy(frame->scratch, &mute, sizeof mute);
    stack_push_barrier(frame, FRAME_MUTE, frame_node(frame->below));
    return status;
}

/* Some of the stretch may have been reported as tool time already. */
static void count_as_tool_time(struct mute mute, tmr_node *payer) {
    uint64_t counted = load_relaxed(&local.thread->tool_time) - mute.tool_time;
    uint64_t elapsed = clock_now() - mute.began;
    if (elapsed <= counted || !payer)
        return;
    local.thread->tool_time += elapsed - counted;
    (void)tmr_node_record(payer, &metric_tool_time, (double)(elapsed - counted));
}

tmr_status mute_end(tmr_node *payer) {
    GUARD_THREAD();
    stack_catch_up();
    const struct frame *frame = thread_top(local.thread);
    while (frame && frame_kind(frame) != FRAME_MUTE)
        frame = frame->below;
    if (!frame && (process_is_stopped() || !thread_is_attached()))
        return process_stopped_status();
    if (!frame) {
        warn("unmute_without_mute", "tmr_unmute() was called on a thread that is not muted");
        return TMR_MISMATCH;
    }
    struct mute mute;
    memcpy(&mute, frame->scratch, sizeof mute);
    bool left_open = stack_unwind_to(frame, "the mute around it");
    stack_pop();
    mark_open_laps(frame->below, true);
    count_as_tool_time(mute, payer ? payer : tmr_here());
    return left_open ? TMR_MISMATCH : TMR_OK;
}

tmr_status tmr_unmute(void) {
    return mute_end(NULL);
}
