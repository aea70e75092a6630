#include "process/background.h"

#include "core/diagnostics.h"
#include "core/settings.h"
#include "core/state.h"
#include "output/output.h"
#include "process/whole_run.h"
#include "support/all_signals.h"
#include "support/clock.h"
#include "support/helper_thread.h"
#include "support/late_thread.h"
#include "support/stall.h"
#include "support/standing_helpers.h"
#include "support/streams.h"

#include <errno.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

/* How often a standing thread checks whether it is all that keeps the process alive. */
#define LONGEST_SLEEP (500 * MILLISECOND)

/* How long the thread may wait for a lock. A handler can return and try again, but an exit has only
 * the one chance. */
#define LOCK_PATIENCE_OF_HANDLER (200 * MILLISECOND)
#define LOCK_PATIENCE_OF_EXIT (2 * SECOND)

/* A standing thread waits for requests. A late one serves those that there are, and leaves. */
enum presence {
    ABSENT,
    STARTING,
    PRESENT
};

static _Atomic(enum presence) presence;
static _Atomic bool stands, may_start_late;
static _Atomic int finalizing;
static _Atomic(background_job *) requested_job;
static sem_t requests;
static THREAD_LOCAL bool is_this_thread;

void background_init(void) {
    (void)sem_init(&requests, 0, 0);
}

static bool move(enum presence from, enum presence to) {
    return atomic_compare_exchange_strong(&presence, &from, to);
}

/* ---- On the thread ---- */

static void serve_requests(void) {
    background_job *job = load_acquire(&requested_job);
    if (job)
        job();
    if (finalizing) {
        (void)tmr_finalize();
        finalizing = 0;
    }
}

static void stand_by(void) {
    helper_begin_standing();
    for (uint64_t written = clock_now(); !helpers_are_alone();) {
        uint64_t interval = setting_number(SETTING_SNAPSHOT_INTERVAL);
        uint64_t elapsed = clock_now() - written;
        if (interval > 0 && elapsed >= interval) {
            output_snapshot(false);
            written = clock_now();
            elapsed = 0;
        }
        bool due_soon = interval > 0 && interval - elapsed < LONGEST_SLEEP;
        struct timespec until = clock_timespec(clock_read(CLOCK_REALTIME) +
                                               (due_soon ? interval - elapsed : LONGEST_SLEEP));
        (void)sem_timedwait(&requests, &until);
        serve_requests();
    }
    helper_end_standing();
    stands = false;
}

static void run(void) {
    (void)pthread_setname_np(pthread_self(), HELPER_NAME);
    is_this_thread = true;
    stall_watch_this_thread();
    presence = PRESENT;
    do {
        if (stands)
            stand_by();
        while (sem_trywait(&requests) == 0)
            serve_requests();
        presence = ABSENT;
    } while (stands && move(ABSENT, PRESENT)); /* a setting has changed just now */
}

/* ---- Starting it ---- */

static void *run_standing(void *unused) {
    run();
    return unused;
}

/* Gives 0 or an errno value. */
static int start_standing(void) {
    stands = true;
    if (!move(ABSENT, STARTING))
        return 0;
    pthread_t thread;
    int cause = helper_thread_start(&thread, run_standing);
    if (cause) {
        stands = false;
        presence = ABSENT;
        return cause;
    }
    return pthread_detach(thread);
}

/* Gives 0 or an errno value. */
static int start_late(bool process_is_ending) {
    sigset_t all; /* a handler that interrupted the start would wait for the thread in vain */
    sigset_t mask;
    fill_with_blockable_signals(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &mask);
    int cause = move(ABSENT, STARTING) ? late_thread_start(run, process_is_ending) : 0;
    if (cause)
        presence = ABSENT;
    (void)pthread_sigmask(SIG_SETMASK, &mask, NULL);
    return cause;
}

void background_follow_settings(void) {
    may_start_late = process.run_stage != NOT_IN_RUN;
    bool late_is_safe = may_start_late && late_thread_prepare();
    bool must_stand = setting_is_on(SETTING_SNAPSHOT_INTERVAL) ||
                      (setting_is_on(SETTING_SIGNALS) && !late_is_safe);
    int cause = must_stand ? start_standing() : 0;
    if (cause)
        warn("no_background_thread",
             "no snapshots on a timer or a signal: cannot start a thread: %s", strerror(cause));
    if (stands)
        (void)sem_post(&requests);
}

void background_after_fork(void) {
    presence = ABSENT;
    stands = may_start_late = false;
    finalizing = 0;
    background_init();
    helpers_after_fork();
    late_thread_after_fork();
}

/* ---- Asking it ---- */

bool background_is_available(void) {
    return (stands || may_start_late) && !is_this_thread;
}

bool background_is_bad_moment(const void *context) {
    return !stands && late_thread_is_bad_moment(context);
}

void background_wake(background_job *job) {
    store_release(&requested_job, job);
    (void)sem_post(&requests);
    (void)start_late(false);
}

static enum outcome fail(const char *line) {
    stream_say_at_once(line);
    return OUTCOME_FAILED;
}

static enum outcome wait_while(const _Atomic int *state, int busy, bool process_is_ending) {
    struct stall_watch watch = {process_is_ending ? LOCK_PATIENCE_OF_EXIT
                                                  : LOCK_PATIENCE_OF_HANDLER};
    uint64_t last_start = process_is_ending ? clock_now() + watch.lock_patience : 0;
    for ((void)sem_post(&requests); *state == busy; clock_sleep(MILLISECOND)) {
        int cause = start_late(process_is_ending);
        if (cause && cause != EDEADLK)
            return fail("tmr: error: no profile was written: cannot start a thread to write it\n");
        enum stall stall = stall_check(&watch);
        if (stall == STALL_ON_LOCK || (cause && clock_now() >= last_start))
            return OUTCOME_BLOCKED;
        if (stall == STALL_HUNG)
            return fail("tmr: error: the profile may be missing, because writing it has hung\n");
    }
    return OUTCOME_DONE;
}

enum outcome background_wait(background_job *job, const _Atomic int *state, int busy) {
    store_release(&requested_job, job);
    enum outcome outcome = wait_while(state, busy, false);
    if (outcome == OUTCOME_DONE && !stands)
        (void)late_thread_is_gone(); /* the program may fork next */
    return outcome;
}

void background_finalize(void) {
    finalizing = 1;
    if (wait_while(&finalizing, 1, true) == OUTCOME_BLOCKED)
        stream_say_at_once("tmr: error: the final profile may be missing, because the program "
                           "ended while it held a lock that writing needs, such as malloc's\n");
}
