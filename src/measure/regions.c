/* Starting and stopping a region that this thread has been in before, with no lock. A start takes
 * the first of these ways that is open, each slower and more general than the one before:
 *
 *   1. the same bundle as last time at this place;
 *   2. a short lap of the bundle that came after that one last time;
 *   3. any region that has its node and its plan already;
 *   4. stack.c, for first visits, misuse, and a thread that is not in step.
 */
#include "core/diagnostics.h"
#include "measure/lap.h"
#include "measure/stack.h"

/* ---- Starting ---- */

/* NULL unless the node's next lap by this plan can be short. */
ALWAYS_INLINE struct tick_totals *totals_for(tmr_node *node, const struct plan *plan) {
    if (!plan->is_clock_alone)
        return NULL;
    struct tick_totals *totals = node_ticks(node);
    bool is_due = !totals && node->laps >= FEW_VALUES && fast_clock_is_calibrated();
    return UNLIKELY(is_due) ? node_add_ticks(node) : totals;
}

/* `node` is the top's child with the label, or NULL. */
ALWAYS_INLINE tmr_status start_node(tmr_node *node, const char *label, struct selection *selection,
                                    const tmr_bundle *bundle) {
    struct thread *thread = local.thread;
    struct frame *frame = thread_top(thread)->above;
    const struct plan *plan = load_acquire(&selection->plan);
    if (UNLIKELY(!node || !plan || frame->capacity < plan->lap_bytes ||
                 !coverage_includes(load_relaxed(&node->coverage), plan)))
        return stack_start(label, selection);
    struct tick_totals *totals = totals_for(node, plan);
    if (totals && frame->short_bundle != &NO_BUNDLE)
        frame->totals->successor = (struct successor){local.generation, bundle, plan, node, totals};
    frame_assign(frame, totals ? FRAME_SHORT_LAP : FRAME_LAP, node->name, plan, node);
    if (totals) {
        frame->totals = totals;
        frame->short_bundle = bundle;
        return short_lap_begin(thread, frame);
    }
    frame->hooked_bundle = plan->is_clock_alone ? &NO_BUNDLE : bundle; /* it may yet be short */
    lap_begin(thread, frame);
    return TMR_OK;
}

/* False unless the frame's last lap was short, and this bundle's came after it last time too. */
ALWAYS_INLINE bool frame_take_successor(struct frame *frame, const tmr_bundle *bundle) {
    if (frame->short_bundle == &NO_BUNDLE)
        return false;
    const struct successor *next = &frame->totals->successor;
    if (UNLIKELY(next->bundle != bundle || next->generation != local.generation))
        return false;
    frame_forget_above(frame);
    frame->short_bundle = bundle;
    frame->name = bundle->name;
    frame->totals = next->totals;
    store_release(&frame->plan, next->plan);
    store_release(&frame->node, next->node);
    return true;
}

static OUT_OF_LINE tmr_status start_with_hooks(struct frame *frame) {
    lap_begin(local.thread, frame);
    return TMR_OK;
}

static OUT_OF_LINE tmr_status start_bundle(const tmr_bundle *bundle) {
    if (UNLIKELY(!bundle))
        return refuse_null("tmr_bundle_start");
    if (!thread_is_in_step())
        return stack_start(bundle->name->text, bundle->selection);
    const struct frame *top = thread_top(local.thread);
    tmr_node *node = top->above->name == bundle->name
                         ? frame_node(top->above)
                         : node_find_name(frame_node(top), bundle->name);
    return start_node(node, bundle->name->text, bundle->selection, bundle);
}

tmr_status(tmr_bundle_start)(tmr_bundle *bundle) {
    if (SELDOM(!thread_is_in_step())) {
        if (UNLIKELY(load_relaxed(&process.phase) != PHASE_OFF) || UNLIKELY(!bundle))
            return start_bundle(bundle);
        skips_add(bundle->label_bits);
        return TMR_OK;
    }
    struct thread *thread = local.thread;
    struct frame *frame = thread_top(thread)->above;
    if (SELDOM(frame->short_bundle != bundle) && !frame_take_successor(frame, bundle))
        return frame->hooked_bundle == bundle ? start_with_hooks(frame) : start_bundle(bundle);
    return short_lap_begin(thread, frame);
}

ALWAYS_INLINE bool is_named(const struct frame *frame, const char *label) {
    return LIKELY(frame->name) && strcmp(frame->name->text, label) == 0;
}

static OUT_OF_LINE tmr_status start_label(const char *label, bool is_as_last_time) {
    const struct frame *top = thread_top(local.thread);
    tmr_node *node = is_as_last_time ? frame_node(top->above)
                                     : node_find_label(frame_node(top), KIND_REGION, label);
    return start_node(node, label, &default_selection, &BY_NAME);
}

tmr_status(tmr_push)(const char *label) {
    if (UNLIKELY(!label))
        return refuse_null(__func__);
    if (UNLIKELY(!thread_is_in_step()))
        return stack_start(label, &default_selection);
    struct frame *frame = thread_top(local.thread)->above;
    bool is_as_last_time = is_named(frame, label);
    if (UNLIKELY(!is_as_last_time || frame->short_bundle != &BY_NAME))
        return is_as_last_time && frame->hooked_bundle == &BY_NAME
                   ? start_with_hooks(frame)
                   : start_label(label, is_as_last_time);
    return short_lap_begin(local.thread, frame);
}

/* ---- Stopping ---- */

static OUT_OF_LINE tmr_status stop_unusual(struct frame *frame, uint64_t ticks) {
    struct thread *thread = local.thread;
    if (frame->began.tool_time == load_relaxed(&thread->tool_time) && ticks <= MOST_TICKS)
        return short_lap_end(thread, frame, ticks, NEAR_BUCKETS);
    lap_end(thread, frame);
    return TMR_OK;
}

ALWAYS_INLINE tmr_status stop_short(struct thread *thread, struct frame *frame, uint64_t now) {
    uint64_t ticks = now - frame->began.time;
    uint64_t place = near_place_of_latest(frame->totals);
    if (UNLIKELY(frame->began.tool_time != load_relaxed(&thread->tool_time)) ||
        !ticks_are_usual(frame->totals, ticks, place))
        return stop_unusual(frame, ticks);
    return short_lap_end(thread, frame, ticks, place);
}

static OUT_OF_LINE tmr_status stop_with_hooks(struct frame *frame) {
    if (UNLIKELY(frame->skips_below.count > 0 || !frame_is_running(frame)))
        return stack_stop(frame->name->text);
    lap_end(local.thread, frame);
    return TMR_OK;
}

/* The top frame has the right label. */
ALWAYS_INLINE tmr_status stop_top(void) {
    struct thread *thread = local.thread;
    struct frame *frame = thread_top(thread);
    return LIKELY(frame_kind(frame) == FRAME_SHORT_LAP) ? stop_short(thread, frame, counter_read())
                                                        : stop_with_hooks(frame);
}

static OUT_OF_LINE tmr_status stop_bundle(const tmr_bundle *bundle) {
    if (UNLIKELY(!bundle))
        return refuse_null("tmr_bundle_stop");
    bool is_top = thread_is_in_step() && thread_top(local.thread)->name == bundle->name;
    return is_top ? stop_top() : stack_stop(bundle->name->text);
}

tmr_status(tmr_bundle_stop)(tmr_bundle *bundle) {
    if (SELDOM(!thread_is_in_step())) {
        if (UNLIKELY(load_relaxed(&process.phase) != PHASE_OFF) || UNLIKELY(!bundle) ||
            !skips_include(bundle->label_bits))
            return stop_bundle(bundle);
        local.skips.count--;
        return TMR_OK;
    }
    struct thread *thread = local.thread;
    struct frame *frame = thread_top(thread);
    if (LIKELY(frame->short_bundle == bundle))
        return stop_short(thread, frame, counter_read());
    return frame->hooked_bundle == bundle ? stop_with_hooks(frame) : stop_bundle(bundle);
}

static OUT_OF_LINE tmr_status stop_label(const char *label) {
    const struct frame *frame = thread_top(local.thread);
    bool is_top = thread_is_in_step() && (label ? is_named(frame, label) : frame->name != NULL);
    return is_top ? stop_top() : stack_stop(label);
}

tmr_status(tmr_pop)(const char *label) {
    struct frame *frame = thread_top(local.thread);
    if (SELDOM(frame_kind(frame) != FRAME_SHORT_LAP) || UNLIKELY(!thread_is_in_step()))
        return stop_label(label);
    uint64_t now = counter_read(); /* first, so that the labels are compared outside the lap */
    if (label && UNLIKELY(strcmp(frame->name->text, label) != 0))
        return stack_stop(label);
    return stop_short(local.thread, frame, now);
}

/* ---- TMR_SCOPE ---- */

/* The caller's text may be gone by the end of the block, so the interned copy is given back. */
const void *(tmr_scope_enter_)(const char *label) {
    if ((tmr_push)(label) == TMR_INVALID)
        stack_skip(NULL);
    const struct name *name = thread_top(local.thread)->name;
    return name && local.skips.count == 0 ? name->text : NULL;
}

/* A goto past the scope's start leaves any bits here, so they are compared and never followed. */
tmr_status(tmr_scope_leave_)(const void *scope) {
    const struct frame *frame = thread_top(local.thread);
    if (thread_is_in_step() && frame->name && frame->name->text == scope)
        return stop_top();
    while (scope && frame && !(frame->name && frame->name->text == scope))
        frame = frame->below;
    return (tmr_pop)(frame ? scope : "TMR_SCOPE");
}
