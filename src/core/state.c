#include "core/state.h"

#include "support/locks.h"

#define FROM(phase) (1U << PHASE_##phase)

static const struct {
    unsigned from;
    enum phase to;
} transitions[] = {
    [EVENT_TURNED_ON] = {FROM(UNSTARTED) | FROM(OFF) | FROM(DORMANT), PHASE_STARTING},
    [EVENT_SET_UP] = {FROM(STARTING), PHASE_ON},
    [EVENT_FORKED] = {FROM(ON), PHASE_STARTING},
    [EVENT_TURNED_OFF] = {FROM(UNSTARTED) | FROM(STARTING) | FROM(ON), PHASE_OFF},
    [EVENT_ALL_IDLE] = {FROM(OFF), PHASE_DORMANT},
    [EVENT_THREAD_JOINED] = {FROM(DORMANT), PHASE_OFF},
    [EVENT_FINALIZED] = {FROM(ENDING) - 1, PHASE_ENDING}, /* from all before it */
    [EVENT_WRITTEN] = {FROM(ENDING), PHASE_ENDED},
};

struct process process = {.generation = 1};

/* For <tmr/tmr.h>. A process that ends while dormant keeps it set. */
int tmr_is_dormant_;

void process_handle(enum process_event event) {
    HOLD(LOCK_PHASE);
    if (!(transitions[event].from & 1U << process.phase))
        return;
    enum phase phase = transitions[event].to;
    process.phases_seen |= 1U << phase;
    if (phase < PHASE_ENDING)
        __atomic_store_n(&tmr_is_dormant_, phase == PHASE_DORMANT, __ATOMIC_RELAXED);
    process.phase = phase;
    process_advance_generation();
}

/* Weak, so that the linker puts the filled one in its place. Unlike a table that a constructor
 * fills, that works for calls from other constructors too. */
__attribute__((weak)) struct process_hooks process_hooks;

void process_prepare(void) {
    process_hooks.prepare();
}

bool process_load_tools(void) {
    process_hooks.load_tools();
    return !process_is_stopped();
}

bool process_start(void) {
    if (load_acquire(&process.phase) < PHASE_ON)
        process_hooks.start();
    if (process_is_stopped())
        return false;
    process_take_on(DUTY_WRITE);
    return true;
}

void process_take_on(enum duty duty) {
    if (duty == DUTY_FINALIZE || load_relaxed(&process.duty) < duty)
        process_hooks.take_on(duty);
}
