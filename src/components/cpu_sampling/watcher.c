#include "components/cpu_sampling/watcher.h"

#include "components/cpu_sampling/blocked.h"
#include "components/cpu_sampling/interrupts.h"
#include "components/cpu_sampling/scope.h"
#include "support/clock.h"
#include "support/helper_thread.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/private_table.h"
#include "support/procfs.h"
#include "support/standing_helpers.h"
#include "symbols/loader.h"

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#define SHORTEST_ROUND (10 * MILLISECOND)

/* How much CPU time a thread may take with no sample, beyond a few intervals. */
#define PATIENCE (40 * MILLISECOND)

enum {
    ROUNDS_BETWEEN_CHECKS = 16 /* of whether the program has any threads left */
};

static uint64_t interval;

/* CPU time. What the process has taken beyond the rest belongs to threads that were never seen. */
static struct { uint64_t at_start, of_ended_threads, reported; } books;

/* ---- Finding threads ---- */

static bool is_tmrs(pid_t id) {
    char name[32];
    return id != getpid() && procfs_read_text(id, "comm", name, sizeof name) &&
           strcmp(name, HELPER_NAME "\n") == 0;
}

static struct sampled_thread *thread_with(pid_t id) {
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        if (thread->id == id)
            return thread;
    return NULL;
}

/* What it has run so far is left to the books, rather than given to its first sample. */
static void add_thread(pid_t id, bool is_helper, bool gets_timer) {
    HOLD(LOCK_SAMPLED_THREADS);
    struct sampled_thread *thread = thread_with(id) ? NULL : sampled_thread_find_vacant();
    if (!thread)
        return;
    uint64_t cpu_time = clock_read(cpu_clock_of(id));
    thread->counted = cpu_time;
    thread->advance = thread->rests_until = thread->stayed_until = thread->last_cost = 0;
    thread->least_weight = interval > kernel_tick() ? interval : kernel_tick();
    thread->watch = (struct watch){
        .is_tmrs = is_helper, .first_cpu_time = is_helper ? 0 : cpu_time, .cpu_time = cpu_time};
    if (gets_timer && interrupts_are_ours())
        interrupts_start(thread, id, interval);
    thread->id = id;
}

static void find_threads(void) {
    DIR *folder = opendir("/proc/self/task");
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        pid_t id = (pid_t)strtol(entry->d_name, NULL, 10);
        if (id <= 0 || thread_with(id))
            continue;
        bool is_helper = is_tmrs(id);
        add_thread(id, is_helper, !is_helper && !interrupts_are_blocked(id));
    }
    (void)closedir(folder);
}

void watcher_add_this_thread(void) {
    add_thread(gettid(), false, true);
}

/* ---- One thread ---- */

static void report_missed_time(struct sampled_thread *thread) {
    if (!sampled_thread_take(thread))
        return;
    uint64_t cpu_time = thread->watch.cpu_time;
    struct whereabouts where;
    bool is_wanted = scope_locate(position_of(thread->id), &where);
    if (cpu_time > thread->counted) {
        scope_begin_sample(thread, SAMPLE_MISSED, where, cpu_time - thread->counted);
        if (!is_wanted || sampled_thread_send(thread))
            thread->counted = cpu_time;
    }
    sampled_thread_release(thread);
}

/* For a thread that has run for long with no sample. If that is one system call, its sample comes
 * at the end. */
static void catch_up(struct sampled_thread *thread, bool signal_is_ours) {
    bool is_blocked = interrupts_are_blocked(thread->id);
    if (thread->watch.has_timer && !is_blocked)
        return;
    report_missed_time(thread);
    interrupts_stop(thread);
    if (signal_is_ours && !is_blocked)
        interrupts_start(thread, thread->id, interval);
}

static void retire(struct sampled_thread *thread) {
    interrupts_stop(thread);
    if (!thread->watch.is_tmrs)
        books.of_ended_threads += thread->counted + thread->advance - thread->watch.first_cpu_time;
    thread->id = 0;
}

/* False if it has ended. */
static bool visit(struct sampled_thread *thread, uint64_t elapsed, bool signal_is_ours) {
    struct watch *watch = &thread->watch;
    struct timespec clock;
    if (clock_gettime(cpu_clock_of(thread->id), &clock) != 0) {
        retire(thread);
        return false;
    }
    uint64_t cpu_time = clock_nanoseconds(clock);
    uint64_t ran = cpu_time - watch->cpu_time;
    watch->cpu_time = cpu_time;
    if (watch->is_tmrs)
        return true;
    if (!signal_is_ours)
        interrupts_stop(thread);
    if (cpu_time > thread->counted + (watch->has_timer ? PATIENCE + 2 * interval : interval))
        catch_up(thread, signal_is_ours);
    blocked_sample(thread, ran, elapsed);
    return true;
}

/* ---- Rounds ---- */

/* It goes to the main thread's region of this moment, through the watcher's own queue. */
static bool report_unseen_time(uint64_t nanoseconds) {
    struct whereabouts where;
    if (!scope_locate(NULL, &where))
        return true;
    struct sampled_thread *watcher = thread_with(gettid());
    if (watcher)
        scope_begin_sample(watcher, SAMPLE_MISSED, where, nanoseconds);
    return watcher && sampled_thread_send(watcher);
}

static void balance_books(uint64_t process_time) {
    uint64_t known =
        books.at_start + books.of_ended_threads + books.reported + helpers_ended_cpu_time();
    const struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        if (thread->id != 0)
            known += thread->watch.cpu_time - thread->watch.first_cpu_time;
    if (process_time > known && report_unseen_time(process_time - known))
        books.reported += process_time - known;
}

static void make_round(uint64_t elapsed) {
    uint64_t process_time = clock_read(CLOCK_PROCESS_CPUTIME_ID); /* first, so never too much */
    bool signal_is_ours = interrupts_are_ours();
    /* For the next round: a timer whose signal was ignored must be made anew. */
    if (!signal_is_ours)
        interrupts_claim_signal();
    loader_refresh();
    blocked_begin_round();
    size_t live = 0;
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        live += thread->id != 0 && visit(thread, elapsed, signal_is_ours);
    if (procfs_count_threads() != live)
        find_threads();
    balance_books(process_time);
}

void watcher_begin(uint64_t given_interval) {
    interval = given_interval;
    find_threads();
    books.at_start = clock_read(CLOCK_PROCESS_CPUTIME_ID) - helpers_ended_cpu_time();
    books.of_ended_threads = books.reported = 0;
}

void *watcher_run(void *unused) {
    helper_begin_standing();
    private_table_enter();
    uint64_t round = interval > SHORTEST_ROUND ? interval : SHORTEST_ROUND;
    uint64_t last = clock_now();
    for (unsigned count = 1; sampling_is_on; count++) {
        if (count % ROUNDS_BETWEEN_CHECKS == 0 && helpers_are_alone())
            break;
        clock_sleep(round / 2 + hash_mix(last) % round); /* never in step with the program */
        uint64_t now = clock_now();
        if (sampling_is_on)
            make_round(now - last);
        last = now;
    }
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        if (thread->id != 0)
            interrupts_stop(thread);
    helper_end_standing();
    return unused;
}
