/* One lap's beginning and end, which the fast paths (regions.c) and the slow one (stack.c)
 * share. */
#ifndef TMR_MEASURE_LAP_H
#define TMR_MEASURE_LAP_H

#include "measure/deductions.h"
#include "measure/followers.h"

/* For invariant 5, when a frame gets another node. */
ALWAYS_INLINE void frame_forget_above(struct frame *frame) {
    if (frame->above->name) {
        frame->above->name = NULL;
        frame_forget_bundle(frame->above);
    }
}

/* Makes the frame above the top ready to be pushed. */
ALWAYS_INLINE void frame_assign(struct frame *frame, enum frame_kind kind, const struct name *name,
                                const struct plan *plan, tmr_node *node) {
    if (frame_node(frame) != node)
        frame_forget_above(frame);
    frame_forget_bundle(frame);
    frame->name = name;
    store_release(&frame->plan, plan);
    store_release(&frame->node, node);
    store_release(&frame->kind, kind);
}

/* ---- A short lap: what wall_clock's hooks would do, with no call and in ticks ---- */

ALWAYS_INLINE tmr_status short_lap_begin(struct thread *thread, struct frame *frame) {
    tmr_node *node = frame_node(frame);
    INVARIANT(frame_kind(frame) == FRAME_SHORT_LAP && !load_relaxed(&node->running));
    INVARIANT(node->parent == frame_node(frame->below));
    INVARIANT(local.skips.count == 0 && !frame_is_muted(frame->below));
    store_release(&thread->top, frame);
    frame->began.tool_time = load_relaxed(&thread->tool_time);
    uint64_t now = frame->began.time = counter_read();
    store_release(&node->running, frame);
    return threads_are_followed() ? followers_tell(frame, fast_clock_at(now)) : TMR_OK;
}

/* For a lap with no tool time. `place` is that of ticks_are_usual(), or NEAR_BUCKETS if they are
 * not. */
ALWAYS_INLINE tmr_status short_lap_end(struct thread *thread, struct frame *frame, uint64_t ticks,
                                       uint64_t place) {
    tmr_node *node = frame_node(frame);
    struct tick_totals *totals = frame->totals;
    INVARIANT(frame_is_running(frame) && totals == node_ticks(node));
    uint32_t sequence = node_begin_stop(node);
    if (place < NEAR_BUCKETS)
        ticks_add_usual(totals, ticks, place);
    else
        ticks_add(totals, ticks);
    node_end_write(node, sequence);
    local.last_lap = frame;
    store_release(&thread->top, frame->below);
    return threads_are_followed()
               ? followers_tell(frame->below, fast_clock_at(frame->began.time + ticks))
               : TMR_OK;
}

/* Writes the scratch space as wall_clock's start hook would have. All that is rare about a short
 * lap is then left to its other hooks. */
ALWAYS_INLINE void short_lap_fill_scratch(const struct beginning *began, void *scratch) {
    uint64_t lap = fast_clock_at(began->time) - began->tool_time;
    memcpy(scratch, &lap, sizeof lap);
}

/* ---- Any lap ---- */

ALWAYS_INLINE void lap_call_start_hooks(struct frame *frame) {
    const struct step *whole = &load_relaxed(&frame->plan)->whole;
    tmr_node *node = frame_node(frame);
    load_acquire (&whole->start)(whole->context, frame->scratch, node);
    store_release(&node->running, frame);
}

ALWAYS_INLINE void lap_stop_being_short(struct frame *frame) {
    if (UNLIKELY(frame_kind(frame) == FRAME_SHORT_LAP)) {
        short_lap_fill_scratch(&frame->began, frame->scratch);
        frame_forget_bundle(frame);
        store_release(&frame->kind, FRAME_LAP);
    }
}

ALWAYS_INLINE void lap_call_stop_hooks(struct thread *thread, struct frame *frame) {
    INVARIANT(frame_is_running(frame));
    const struct step *whole = &load_relaxed(&frame->plan)->whole;
    tmr_node *node = frame_node(frame);
    lap_stop_being_short(frame);
    thread->stopping = node;
    thread->ending = load_relaxed(&frame->deductions) ? frame : NULL;
    thread->last_record_count = 0;
    uint32_t sequence = node_begin_stop(node);
    node->laps++;
    atomic_signal_fence(memory_order_seq_cst); /* see threads_wait_for_hooks() */
    load_acquire (&whole->stop)(whole->context, frame->scratch, node);
    if (UNLIKELY(load_relaxed(&frame->deductions)))
        deductions_settle(frame);
    node_end_write(node, sequence);
    thread->stopping = NULL;
    thread->ending = NULL;
    local.last_lap = frame;
}

ALWAYS_INLINE void lap_begin(struct thread *thread, struct frame *frame) {
    INVARIANT(frame_kind(frame) == FRAME_LAP && !load_relaxed(&frame_node(frame)->running));
    thread_set_top(thread, frame);
    atomic_signal_fence(memory_order_seq_cst); /* see threads_wait_for_hooks() */
    lap_call_start_hooks(frame);
}

ALWAYS_INLINE void lap_end(struct thread *thread, struct frame *frame) {
    lap_call_stop_hooks(thread, frame);
    thread_set_top(thread, frame->below);
}

#endif
