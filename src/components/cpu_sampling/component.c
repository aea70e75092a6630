/* Samples of all threads' stacks, as functions below their regions.
 *
 * A running thread samples itself (interrupts.h), and a helper thread samples those that wait
 * (watcher.h). Finding the functions' names can take long, so a second helper does that
 * (scribe.h). */
#include "components/builtin.h"
#include "components/cpu_sampling/helpers.h"
#include "components/cpu_sampling/interrupts.h"
#include "components/cpu_sampling/scope.h"
#include "components/cpu_sampling/scribe.h"
#include "components/cpu_sampling/watcher.h"
#include "paths/call_tree.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/locks.h"
#include "support/procfs.h"

#include <unistd.h>

#define INTERVAL_SETTING "TMR_CPU_SAMPLE_INTERVAL"
#define LEAST_TOOL_TIME (2 * MILLISECOND)

static _Atomic bool has_started;

static OUT_OF_LINE void start_sampling(void) {
    GUARD_THREAD();
    scope_read_settings();
    interrupts_claim_signal();
    watcher_begin(tmr_setting_number(INTERVAL_SETTING));
    sampling_helpers_start();
}

/* ---- The hooks ---- */

static tmr_status init(void *context, const char **why_not) {
    if (!scribe_get_metrics())
        *why_not = "another component has taken the names of its metrics";
    else if (procfs_count_threads() == 0)
        *why_not = "it finds threads in /proc, which is not mounted";
    else
        *why_not = positions_follow(WANTS_SAMPLES);
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void start(void *context, void *lap, tmr_node *node) {
    if (!load_relaxed(&has_started) && !atomic_exchange(&has_started, true))
        start_sampling();
}

static void record_now(void) {
    HOLD(LOCK_SAMPLES);
    scribe_record_queued();
    scribe_publish();
}

/* The first names can take long enough to show in the open regions. */
static void flush(void *context) {
    uint64_t began = clock_now();
    flushing_thread = gettid();
    record_now();
    flushing_thread = 0;
    uint64_t elapsed = clock_now() - began;
    if (elapsed >= LEAST_TOOL_TIME && tmr_here())
        tmr_tool_time_add(tmr_here(), elapsed);
}

static void reset(void *context) {
    HOLD(LOCK_SAMPLES);
    scribe_reset();
    call_tree_forget();
}

static void finalize(void *context) {
    HOLD(LOCK_SAMPLES);
    has_started = true;
    sampling_is_on = false;
}

/* The child has neither the timers nor the two threads. */
static void after_fork(void *context) {
    has_started = sampling_is_on = false;
    flushing_thread = 0;
    positions_after_fork();
    sampled_threads_after_fork();
    reset(context);
}

static const tmr_setting settings[] = {{INTERVAL_SETTING, TMR_SETTING_DURATION, "4ms",
                                        "a thread's CPU time between two samples", MILLISECOND,
                                        SECOND},
                                       {NULL}};

const tmr_component cpu_sampling_component = {
    .size = sizeof(tmr_component),
    .name = CPU_SAMPLING,
    .description = "the functions in which all threads run and wait",
    .finalize_priority = -200, /* before cupti_activity, which shares idle time out by samples */
    .init = init,
    .start = start,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .after_fork = after_fork,
    .settings = settings,
};
