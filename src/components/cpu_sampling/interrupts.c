#include "components/cpu_sampling/interrupts.h"

#include "components/cpu_sampling/scope.h"
#include "preload/protocol.h"
#include "support/clock.h"
#include "support/index.h"
#include "support/procfs.h"
#include "symbols/native_walk.h"
#include "symbols/python.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A path that cannot be read gives its time to the next, but not for ever. */
#define LONGEST_CARRY (100 * MILLISECOND)

enum {
    RUNNING_PER_SAMPLING = 32 /* a stack that is slow to walk is sampled less often */
};

/* ---- In the handler ---- */

static bool read_path(struct sampled_thread *thread, const struct position *position,
                      const struct halted_thread *halted) {
    struct sample *sample = &thread->sample;
    if ((sample->lent_node = scope_lent_node(position)))
        return call_path_from_leaf(&sample->path, halted, &thread->reader);
    if (!call_path_of_sample(&sample->path, halted, &thread->reader))
        return false;
    sample->can_explain_gaps = scope_can_explain_gaps(position, &sample->path);
    return true;
}

/* False if the time is to go to the next sample. */
static bool take_sample(struct sampled_thread *thread, uint64_t nanoseconds, uintptr_t context) {
    const struct position *position = position_own();
    struct whereabouts where;
    if (flushing_thread == thread->id || !scope_locate(position, &where))
        return true;
    memory_begin(&thread->reader, (struct address_range){context, context + sizeof(ucontext_t)});
    struct halted_thread halted = {registers_in_context(&thread->reader, context),
                                   python_own_thread(), where.opener, HALT_BY_SIGNAL,
                                   .is_main = thread->id == getpid()};
    memory_begin(&thread->reader, position_live_stack(position, halted.registers.stack));
    scope_begin_sample(thread, SAMPLE_RUNNING, where, nanoseconds);
    if (!read_path(thread, position, &halted)) {
        if (nanoseconds < LONGEST_CARRY)
            return false;
        scope_begin_sample(thread, SAMPLE_MISSED, where, nanoseconds);
    }
    return sampled_thread_send(thread);
}

static bool is_in_region_of_last_sample(const struct sampled_thread *thread) {
    struct whereabouts where;
    return scope_locate(position_own(), &where) && where.region == thread->sample.region;
}

/* The time of a rest goes to the next sample, but must not follow the thread into another region.
 * The watcher may have used the sample's room since. */
static void settle_rest(struct sampled_thread *thread) {
    if (!thread->can_repeat_sample || thread->sample.kind != SAMPLE_RUNNING ||
        thread->stayed_until <= thread->counted || is_in_region_of_last_sample(thread))
        return;
    thread->sample.nanoseconds = thread->stayed_until - thread->counted;
    thread->sample.can_explain_gaps = false;
    if (sampled_thread_send(thread))
        thread->counted = thread->stayed_until;
}

/* The kernel looks at timers only at its ticks, so a sample weighs what the clock says. The first
 * comes at a random moment and weighs a whole period, which makes up for the time after the last.
 */
static void on_timer(struct sampled_thread *thread, uintptr_t context) {
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (now <= thread->counted)
        return;
    if (now < thread->rests_until) {
        if (is_in_region_of_last_sample(thread))
            thread->stayed_until = now;
        return;
    }
    settle_rest(thread);
    uint64_t elapsed = now - thread->counted;
    uint64_t weight = elapsed > thread->least_weight ? elapsed : thread->least_weight;
    bool is_taken = take_sample(thread, weight, context);
    uint64_t after = clock_read(CLOCK_THREAD_CPUTIME_ID);
    uint64_t cost = after - now;
    thread->rests_until =
        after + RUNNING_PER_SAMPLING * (cost < thread->last_cost ? cost : thread->last_cost);
    thread->last_cost = cost;
    thread->can_repeat_sample = is_taken;
    if (is_taken) {
        thread->advance += weight - elapsed;
        thread->least_weight = 0;
        thread->counted = after;
    }
}

static void on_signal(int signal, siginfo_t *details, void *context) {
    struct sampled_thread *thread =
        details->si_code == SI_TIMER ? sampled_thread_at(details->si_value.sival_int) : NULL;
    if (!thread || !sampling_is_on || thread->id != gettid() || !sampled_thread_take(thread))
        return;
    int error_number = errno;
    on_timer(thread, (uintptr_t)context);
    errno = error_number;
    sampled_thread_release(thread);
}

/* ---- The signal ---- */

static bool has_handler(const struct sigaction *action) {
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

void interrupts_claim_signal(void) {
    struct sigaction old;
    if (sigaction(SAMPLING_SIGNAL, NULL, &old) != 0 || has_handler(&old))
        return;
    struct sigaction action = {.sa_sigaction = on_signal,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask); /* a handler of the program's might jump out of this one */
    if (sigaction(SAMPLING_SIGNAL, &action, &old) == 0 && has_handler(&old))
        (void)sigaction(SAMPLING_SIGNAL, &old, NULL); /* the program has set it just now */
}

bool interrupts_are_ours(void) {
    struct sigaction action;
    return sigaction(SAMPLING_SIGNAL, NULL, &action) == 0 && action.sa_sigaction == on_signal;
}

bool interrupts_are_blocked(pid_t thread) {
    char status[4096];
    const char *line = procfs_read_text(thread, "status", status, sizeof status)
                           ? strstr(status, "\nSigBlk:")
                           : NULL;
    return line && strtoull(line + strlen("\nSigBlk:"), NULL, 16) >> (SAMPLING_SIGNAL - 1) & 1;
}

/* ---- Timers, by system calls, since older C libraries keep theirs on the heap ---- */

/* To wait for a tick is random already. */
static uint64_t first_delay(uint64_t interval) {
    return 1 + (interval > kernel_tick() ? hash_mix(clock_now()) % (interval - kernel_tick()) : 0);
}

void interrupts_start(struct sampled_thread *thread, pid_t id, uint64_t interval) {
    struct watch *watch = &thread->watch;
    struct sigevent event = {.sigev_value.sival_int = thread->number,
                             .sigev_signo = SAMPLING_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = id;
    struct itimerspec period = {clock_timespec(interval), clock_timespec(first_delay(interval))};
    watch->has_timer = syscall(SYS_timer_create, cpu_clock_of(id), &event, &watch->timer) == 0;
    if (watch->has_timer)
        (void)syscall(SYS_timer_settime, watch->timer, 0, &period, NULL);
}

void interrupts_stop(struct sampled_thread *thread) {
    if (thread->watch.has_timer)
        (void)syscall(SYS_timer_delete, thread->watch.timer);
    thread->watch.has_timer = false;
}
