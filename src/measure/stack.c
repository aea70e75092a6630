#include "measure/stack.h"

#include "core/diagnostics.h"
#include "measure/fold.h"
#include "measure/lap.h"
#include "measure/nodes.h"
#include "support/clock.h"
#include "support/guard.h"

/* Set-up that is quicker than this is not worth a column of tool time. */
#define NOTICEABLE_SET_UP (2 * MILLISECOND)

static const char *label_of(const struct frame *frame) {
    return tmr_node_label(frame_node(frame));
}

static struct frame *bottom_frame(void) {
    struct frame *frame = thread_top(local.thread);
    while (frame->below)
        frame = frame->below;
    return frame;
}

/* ---- Getting in step ---- */

static void fall_out_of_step(void) {
    local.generation = 0;
}

static void clear_after_reset(struct thread *thread) {
    process_take_on(DUTY_WRITE);
    tree_clear(&thread->tree, load_relaxed(&thread->abandoned));
    store_release(&thread->abandoned, false);
    local.last_lap = NULL;
    if (thread->resumed_epoch != load_relaxed(&thread->tree.cleared_epoch))
        for (const struct frame *frame = thread_top(thread); frame; frame = frame->below)
            if (frame_is_running(frame))
                (void)node_add_flag(frame_node(frame), FLAG_BEFORE_RESET);
}

void stack_catch_up(void) {
    struct thread *thread = local.thread;
    if (!thread_is_attached())
        return;
    uint64_t generation = load_acquire(&process.generation);
    if (tree_needs_clearing(&thread->tree))
        clear_after_reset(thread);
    if (thread->generation != generation) /* a bundle may have another plan by now */
        for (struct frame *frame = bottom_frame()->above; frame->below; frame = frame->above)
            frame_forget_bundle(frame);
    thread->generation = generation;
    bool may_be_in_step = load_acquire(&process.phase) == PHASE_ON && local.skips.count == 0 &&
                          !frame_is_muted(thread_top(thread));
    local.generation = may_be_in_step ? generation : 0;
}

struct thread *stack_enter(tmr_status *status) {
    struct thread *thread = NULL;
    if (!process_start())
        *status = process_stopped_status();
    else if (!(thread = thread_attach()))
        *status = report_no_memory();
    stack_catch_up();
    return thread;
}

/* ---- Starting ---- */

static bool is_dormant(void) {
    return __atomic_load_n(&tmr_is_dormant_, __ATOMIC_RELAXED);
}

void stack_skip(const char *label) {
    fall_out_of_step();
    if (!is_dormant())
        skips_add(label ? label_bits(hash_text(label)) : UINT64_MAX);
}

static void set_skips_aside(struct frame *frame) {
    frame->skips_below = local.skips;
    local.skips.count = 0;
}

static const struct plan *plan_of(struct selection *selection, uint64_t *set_up_time) {
    const struct plan *plan = load_acquire(&selection->plan);
    if (plan)
        return plan;
    uint64_t began = clock_now();
    plan = selection_resolve(selection);
    *set_up_time = clock_now() - began;
    return plan;
}

/* False if memory runs out. */
static bool push_lap(struct thread *thread, const char *label, struct selection *selection) {
    uint64_t set_up_time = 0;
    const struct plan *plan = plan_of(selection, &set_up_time);
    tmr_node *node = node_for_label(frame_node(thread_top(thread)), KIND_REGION, label);
    if (!plan || !node)
        return false;
    if (set_up_time >= NOTICEABLE_SET_UP)
        (void)tmr_tool_time_add(node, set_up_time);
    bool muted = frame_is_muted(thread_top(thread));
    bool overflows = node->name == &NAME_OVERFLOW;
    if (overflows && (muted || load_relaxed(&node->running))) {
        if (!muted) /* the lap around this one is timed on the same node */
            node_add_own_lap(node);
        stack_skip(label);
        return true;
    }
    const struct coverage *coverage = coverage_with(load_relaxed(&node->coverage), plan);
    struct frame *frame = thread_next_frame(thread, plan->lap_bytes);
    if (!coverage || !frame)
        return false;
    frame_assign(frame, muted ? FRAME_MUTED_LAP : FRAME_LAP, overflows ? NULL : node->name, plan,
                 node);
    frame->label_hash = hash_text(label);
    set_skips_aside(frame);
    if (muted) {
        thread_set_top(thread, frame);
    } else {
        store_release(&node->coverage, coverage);
        lap_begin(thread, frame);
    }
    return true;
}

tmr_status stack_start(const char *label, struct selection *selection) {
    FOLD_ROOM(room);
    if (process_is_off()) { /* with no frame, no stop can close anything: the label is no matter */
        stack_skip(thread_top(local.thread)->below ? fold_at_start(&room, label) : NULL);
        return TMR_OK;
    }
    GUARD_THREAD();
    tmr_status status = TMR_OK;
    struct thread *thread = stack_enter(&status);
    label = fold_at_start(&room, label);
    if (thread && push_lap(thread, label, selection))
        return TMR_OK;
    if (status == TMR_FINALIZED)
        warn("after_finalize", "\"%.80s\" began after finalization, and is not measured", label);
    stack_skip(label);
    return thread ? report_no_memory() : status;
}

void stack_push_barrier(struct frame *frame, enum frame_kind kind, tmr_node *node) {
    frame_assign(frame, kind, NULL, NULL, node);
    if (frame != thread_top(local.thread))
        set_skips_aside(frame);
    if (frame_is_muted(frame))
        fall_out_of_step();
    local.last_lap = NULL;
    thread_set_top(local.thread, frame);
}

/* ---- Stopping ---- */

void stack_pop(void) {
    struct frame *frame = thread_top(local.thread);
    INVARIANT(frame->below);
    local.skips = frame->skips_below;
    frame->skips_below.count = 0; /* as the quick ways take it to be */
    if (local.skips.count > 0)
        fall_out_of_step();
    if (frame_is_running(frame))
        lap_end(local.thread, frame);
    else
        thread_set_top(local.thread, frame->below);
}

bool stack_unwind_to(const struct frame *frame, const char *closer) {
    bool any = thread_top(local.thread) != frame;
    for (const struct frame *top; (top = thread_top(local.thread)) != frame;) {
        bool is_lap = frame_is_running(top);
        stack_pop();
        if (is_lap)
            (void)tmr_node_warn(frame_node(top), FLAG_UNCLOSED, "unclosed_region",
                                "\"%.80s\" was never stopped; it ended with %.80s", label_of(top),
                                closer);
    }
    return any;
}

static tmr_status refuse_stop(const char *label) {
    const struct frame *top = thread_top(local.thread);
    if (frame_is_barrier(top) && process_has_been(PHASE_DORMANT))
        return TMR_OK; /* its start may have gone unseen */
    if (!label)
        warn("stop_without_start", "tmr_pop(NULL) was called with no region open");
    else if (frame_is_barrier(top))
        warn("stop_without_start", "\"%.80s\" was stopped, but no region is open", label);
    else
        warn("stop_without_start",
             "\"%.80s\" was stopped but is not open; the innermost is \"%.80s\"", label,
             label_of(top));
    return TMR_MISMATCH;
}

static tmr_status stop_frame(const char *label, const char *folded) {
    GUARD_THREAD();
    bool measuring = process_start();
    stack_catch_up();
    const struct frame *frame = thread_top(local.thread);
    while (label && !frame_is_barrier(frame) && !frame_has_either_label(frame, label, folded))
        frame = frame->below;
    if (frame_is_barrier(frame))
        return measuring ? refuse_stop(label) : process_stopped_status();
    bool left_open = stack_unwind_to(frame, "a region around it");
    left_open |= local.skips.count > 0;
    stack_pop();
    return left_open ? TMR_MISMATCH : TMR_OK;
}

static bool may_have_been_skipped(const char *label) {
    bool needs_hash = label && local.skips.count > 0 && local.skips.labels != UINT64_MAX;
    return skips_include(needs_hash ? label_bits(hash_text(label)) : 0);
}

static tmr_status end_skip(void) {
    local.skips.count--;
    return process_stopped_status();
}

static OUT_OF_LINE tmr_status stop_with_folding(const char *label) {
    FOLD_ROOM(room);
    const char *folded = fold_at_stop(&room, label);
    return folded != label && may_have_been_skipped(folded) ? end_skip()
                                                            : stop_frame(label, folded);
}

tmr_status stack_stop(const char *label) {
    if (is_dormant())
        return TMR_OK;
    return may_have_been_skipped(label) ? end_skip() : stop_with_folding(label);
}

/* ---- The whole stack ---- */

void stack_close_at_thread_exit(void) {
    stack_catch_up();
    (void)stack_unwind_to(bottom_frame(), "its thread");
}

void stack_close_for_good(void) {
    if (thread_is_stopping())
        return; /* the lap cannot be stopped twice */
    stack_catch_up();
    size_t stops_to_come = 0;
    for (const struct frame *top; (top = thread_top(local.thread))->below;) {
        bool is_barrier = frame_is_barrier(top);
        stops_to_come += local.skips.count + !is_barrier;
        local.skipped_adoptions += is_barrier;
        stack_pop();
        if (!is_barrier && frame_node(top) != process.run_root)
            (void)tmr_node_warn(frame_node(top), FLAG_OPEN, "open_at_exit",
                                "\"%.80s\" was still open at the end, and is timed up to then",
                                label_of(top));
    }
    local.skips = (struct skips){local.skips.count + stops_to_come, UINT64_MAX};
    fall_out_of_step();
}

void stack_stop_components(uint64_t components) {
    stack_catch_up();
    for (struct frame *frame = thread_top(local.thread); frame->below; frame = frame->below) {
        const struct plan *plan = load_relaxed(&frame->plan);
        if (!frame_is_running(frame))
            continue;
        local.thread->ending = frame;
        for (const struct step *step = plan->end; step-- != plan->steps;)
            if (step->component->bit & components)
                load_acquire (&step->stop)(step->context, frame->scratch + step->lap_offset,
                                           frame_node(frame));
        local.thread->ending = NULL;
    }
}

void stack_suspend(void) {
    for (struct frame *frame = thread_top(local.thread); frame; frame = frame->below)
        if (frame_is_running(frame))
            lap_call_stop_hooks(local.thread, frame);
}

void stack_resume(void) {
    if (!thread_is_attached())
        return;
    local.thread->resumed_epoch = load_relaxed(&local.thread->tree.epoch);
    local.last_lap = NULL;
    for (struct frame *frame = bottom_frame(); frame != thread_top(local.thread);) {
        frame = frame->above;
        if (frame_kind(frame) == FRAME_MUTE)
            frame->began = (struct beginning){clock_now(), local.thread->tool_time};
        if (frame_kind(frame) < FRAME_LAP)
            continue;
        lap_stop_being_short(frame);
        deductions_drop(frame);
        lap_call_start_hooks(frame);
    }
}
