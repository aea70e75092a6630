/* Muting: a stretch of a thread's run that the profile leaves out. */
#include "core/diagnostics.h"
#include "measure/deductions.h"
#include "measure/peek.h"
#include "measure/stack.h"
#include "measure/tool_time.h"
#include "storage/node_copy.h"
#include "support/clock.h"
#include "support/guard.h"

/* NaN if the lap has no value of it. */
static double value_so_far(const struct peek *peek, const tmr_metric *metric) {
    double value = NAN;
    FOR_EACH_READING(reading, peek) {
        if (reading->metric == metric)
            value = reading->statistics.sum + (isnan(value) ? 0 : value);
    }
    return value;
}

static void mark_lap(struct frame *frame, bool is_end) {
    struct peek peek = {frame_node(frame)};
    (void)peek_at_lap(&peek, frame, node_laps(peek.node));
    FOR_EACH_READING(reading, &peek) {
        if (reading->metric->kind == TMR_INCLUSIVE && reading->metric != &metric_wall_clock &&
            !deduction_get(frame, reading->metric))
            (void)report_no_memory();
    }
    for (struct deduction *each = load_relaxed(&frame->deductions); each; each = each->next) {
        double value = value_so_far(&peek, each->metric);
        if (is_end && isgreater(value, each->mark))
            each->amount = each->amount + value - each->mark;
        each->mark = is_end ? NAN : value;
    }
    buffer_release(&peek.readings);
}

/* Only the outermost mute does this. */
static void mark_open_laps(struct frame *frame, bool is_end) {
    if (frame_is_muted(frame))
        return;
    for (; frame->below; frame = frame->below)
        if (frame_is_running(frame))
            mark_lap(frame, is_end);
}

tmr_status tmr_mute(void) {
    GUARD_THREAD();
    tmr_status status = TMR_OK;
    (void)stack_enter(&status);
    if (!thread_is_attached())
        return status;
    struct beginning began = {clock_now(), load_relaxed(&local.thread->tool_time)};
    mark_open_laps(thread_top(local.thread), false);
    struct frame *frame = thread_next_frame(local.thread, 0);
    if (!frame)
        return report_no_memory();
    frame->began = began;
    stack_push_barrier(frame, FRAME_MUTE, frame_node(frame->below));
    return status;
}

/* Some of the mute may have been reported as tool time already. */
static void count_as_tool_time(struct beginning began, tmr_node *payer) {
    uint64_t counted = load_relaxed(&local.thread->tool_time) - began.tool_time;
    uint64_t elapsed = clock_now() - began.time;
    if (elapsed <= counted || !payer)
        return;
    (void)tool_time_note_wait(local.thread, elapsed);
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
    struct beginning began = frame->began;
    bool left_open = stack_unwind_to(frame, "the mute around it");
    stack_pop();
    mark_open_laps(frame->below, true);
    count_as_tool_time(began, payer ? payer : tmr_here());
    return left_open ? TMR_MISMATCH : TMR_OK;
}

tmr_status tmr_unmute(void) {
    return mute_end(NULL);
}
