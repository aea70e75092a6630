#include "components/cpu_sampling/helpers.h"

#include "components/cpu_sampling/scope.h"
#include "components/cpu_sampling/scribe.h"
#include "components/cpu_sampling/watcher.h"
#include "paths/sightings.h"
#include "support/clock.h"
#include "support/helper_thread.h"
#include "support/locks.h"
#include "support/private_table.h"
#include "support/procfs.h"
#include "support/standing_helpers.h"

/* Each waking costs about as much as many samples. But a gap in the GPU's work may be shared out at
 * any moment. */
#define TIME_BETWEEN_RECORDINGS (200 * MILLISECOND)
#define TIME_BETWEEN_SIGHTINGS (20 * MILLISECOND)

#define DEPARTURE_PATIENCE (100 * MILLISECOND)

enum {
    MOST_THREADS_TO_PAUSE = 4 /* the program's, these two, and one that reads a file */
};

static _Atomic bool are_present;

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

static bool ends_within(pthread_t thread, uint64_t nanoseconds) {
    struct timespec until = clock_timespec(clock_read(CLOCK_REALTIME) + nanoseconds);
    return pthread_timedjoin_np(thread, NULL, &until) == 0;
}

static void record_until_ended(pthread_t watcher) {
    while (!ends_within(watcher, sightings_are_wanted() ? TIME_BETWEEN_SIGHTINGS
                                                        : TIME_BETWEEN_RECORDINGS)) {
        scope_read_settings();
        record_if_on();
    }
}

/* No thread can be started while the program calls exec(), as most children of a fork soon do. */
static int start_watcher(pthread_t *watcher) {
    if (helper_thread_start(watcher, watcher_run) == 0)
        return 0;
    clock_sleep(TIME_BETWEEN_RECORDINGS);
    return helper_thread_start(watcher, watcher_run);
}

/* The process's last thread runs its exit handlers, which must not be the watcher: that has none of
 * the program's descriptors. */
static void *run_helpers(void *unused) {
    helper_begin_standing();
    private_table_want(true);
    pthread_t watcher;
    int cause = start_watcher(&watcher);
    if (cause)
        warn_of_no_thread(cause);
    else
        record_until_ended(watcher);
    private_table_want(false);
    helper_end_standing();
    are_present = false;
    return unused;
}

void sampling_helpers_start(void) {
    sampling_is_on = are_present = true;
    pthread_t scribe;
    int cause = helper_thread_start(&scribe, run_helpers);
    if (cause) {
        are_present = false;
        warn_of_no_thread(cause);
    } else {
        (void)pthread_detach(scribe);
    }
}

/* The kernel counts a thread for a while after it can be joined, so its count is what is asked. */
bool sampling_helpers_pause(void) {
    if (!sampling_is_on || procfs_count_threads() > MOST_THREADS_TO_PAUSE)
        return false;
    sampling_is_on = false;
    while (are_present)
        clock_sleep(MILLISECOND);
    uint64_t deadline = clock_now() + DEPARTURE_PATIENCE;
    while (procfs_count_threads() > 1 && clock_now() < deadline)
        clock_sleep(MILLISECOND);
    return true;
}
