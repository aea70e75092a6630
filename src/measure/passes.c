/* Runs code again for components that must see the same work several times. The first run is the
 * measured lap, and the others are left out of the profile. */
#include "core/diagnostics.h"
#include "measure/lap.h"
#include "measure/stack.h"
#include "support/guard.h"

enum {
    MOST_RUNS = 256
};

/* In the caller's tmr_passes_state_, which begins as zeros. */
struct __attribute__((may_alias)) passes {
    tmr_node *node;
    const struct plan *plan;
    uint64_t listeners; /* the components that hear of the passes */
    bool running, muted;
    tmr_status status;
};

_Static_assert(sizeof(struct passes) <= sizeof(((tmr_passes_state_ *)0)->state), "it must fit");

/* Gives the components that said yes. */
static uint64_t ask(const struct passes *state, uint64_t components, tmr_pass_event event) {
    uint64_t yes = 0;
    for (const struct step *step = state->plan->steps; step != state->plan->end; step++) {
        const struct component *component = step->component;
        if (!component->hooks.pass || !(component->bit & components) ||
            load_acquire(&component->state) != COMPONENT_READY)
            continue;
        GUARD_THREAD();
        yes |= component->hooks.pass(step->context, state->node, event) ? component->bit : 0;
    }
    return yes;
}

static void note(struct passes *state, tmr_status status) {
    if (state->status == TMR_OK)
        state->status = status;
}

static void begin(tmr_bundle *bundle, struct passes *state) {
    const struct frame *before = thread_top(local.thread);
    note(state, tmr_bundle_start(bundle));
    state->running = bundle != NULL;
    const struct frame *frame = thread_top(local.thread);
    if (frame == before || !frame_is_running(frame))
        return;
    state->node = frame_node(frame);
    state->plan = load_relaxed(&frame->plan);
    state->listeners = ask(state, UINT64_MAX, TMR_PASSES_BEGIN);
}

static void end_run(tmr_bundle *bundle, struct passes *state) {
    if (state->running)
        note(state, tmr_bundle_stop(bundle));
    state->running = false;
}

int tmr_passes_next_(tmr_passes_state_ *passes) {
    struct passes *state = (void *)passes->state;
    if (passes->runs++ == 0) {
        begin(passes->bundle, state);
        return 1;
    }
    end_run(passes->bundle, state);
    if (!state->listeners || passes->runs > MOST_RUNS ||
        !ask(state, state->listeners, TMR_PASSES_NEXT))
        return 0;
    if (!state->muted && !(state->muted = tmr_mute() == TMR_OK))
        return 0;
    note(state, tmr_bundle_start(passes->bundle));
    return state->running = true;
}

/* The mute has taken the frame in which tmr_bundle_last() looks for the measured lap. */
static void recall_lap(const tmr_bundle *bundle, const struct passes *state) {
    struct frame *frame = thread_top(local.thread)->above;
    if (frame->below && state->node->name == bundle->name &&
        state->node->parent == frame_node(frame->below)) {
        frame_assign(frame, FRAME_LAP, bundle->name, state->plan, state->node);
        local.last_lap = frame;
    }
}

void tmr_passes_end_(tmr_passes_state_ *passes) {
    struct passes *state = (void *)passes->state;
    end_run(passes->bundle, state);
    if (state->listeners)
        (void)ask(state, state->listeners, TMR_PASSES_END);
    if (state->muted && mute_end(state->node) == TMR_OK)
        recall_lap(passes->bundle, state);
}

tmr_status tmr_bundle_execute(tmr_bundle *bundle, void (*body)(void *), void *arg) {
    if (!body)
        return refuse_null(__func__);
    tmr_passes_state_ passes = {.bundle = bundle};
    while (tmr_passes_next_(&passes))
        body(arg);
    tmr_passes_end_(&passes);
    return ((const struct passes *)(const void *)passes.state)->status;
}
