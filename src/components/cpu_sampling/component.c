/* Samples of all threads' stacks, as functions below their regions.
 *
 * A running thread samples itself (interrupts.h), and the watcher samples those that wait. Naming
 * can take long, so a second thread does that (scribe.h). */
#include "components/builtin.h"
#include "components/cpu_sampling/interrupts.h"
#include "components/cpu_sampling/scope.h"
#include "components/cpu_sampling/scribe.h"
#include "components/cpu_sampling/watcher.h"
#include "paths/call_tree.h"
#include "paths/sightings.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/helper_thread.h"
#include "support/locks.h"
#include "support/private_table.h"
#include "support/procfs.h"

#define INTERVAL_SETTING "TMR_CPU_SAMPLE_INTERVAL"

/* Each waking costs about as much as many samples. But a gap in the GPU's work may be shared out at
 * any moment. */
#define TIME_BETWEEN_RECORDINGS (200 * MILLISECOND)
#define TIME_BETWEEN_SIGHTINGS (20 * MILLISECOND)

static _Atomic bool has_started;

static void warn_of_no_thread(int cause) {
    sampling_is_on = false;
    tmr_diagnose(TMR_CRITICAL, "no_sampling_thread", "no CPU samples: cannot start a thread: %s",
                 strerror(cause));
}

static void record_if_on(void) {
    HOLD(LOCK_SAMPLES);
    if (sampling_is_on)
        scribe_record_queued();
}

static void record_until_ended(pthread_t watcher) {
    while (pthread_tryjoin_np(watcher, NULL) != 0) {
        clock_sleep(sightings_are_wanted() ? TIME_BETWEEN_SIGHTINGS : TIME_BETWEEN_RECORDINGS);
        scope_read_settings();
        record_if_on();
    }
}

/* The process's last thread runs its exit handlers, which must not be the watcher: that has none of
 * the program's descriptors. */
static void *run_helpers(void *unused) {
    helper_begin_standing();
    private_table_want(true);
    pthread_t watcher;
    int cause = helper_thread_start(&watcher, watcher_run);
    if (cause)
        warn_of_no_thread(cause);
    else
        record_until_ended(watcher);
    private_table_want(false);
    helper_end_standing();
    return unused;
}

static OUT_OF_LINE void start_sampling(void) {
    GUARD_THREAD();
    scope_read_settings();
    interrupts_begin();
    sampling_is_on = true;
    watcher_begin(tmr_setting_number(INTERVAL_SETTING));
    pthread_t scribe;
    int cause = helper_thread_start(&scribe, run_helpers);
    if (cause)
        warn_of_no_thread(cause);
    else
        (void)pthread_detach(scribe);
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

static void flush(void *context) {
    HOLD(LOCK_SAMPLES);
    interrupts_ignore(true);
    scribe_record_queued();
    interrupts_ignore(false);
    scribe_publish();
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
