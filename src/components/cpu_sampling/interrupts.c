#include "components/cpu_sampling/interrupts.h"

#include "components/cpu_sampling/scope.h"
#include "support/clock.h"
#include "support/procfs.h"
#include "symbols/native_walk.h"
#include "symbols/python.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SAMPLING_SIGNAL SIGURG

static THREAD_LOCAL volatile bool is_ignored;

void interrupts_ignore(bool are_ignored) {
    is_ignored = are_ignored;
}

/* ---- In the handler ---- */

/* False if the time is to go to the next sample. */
static bool take_sample(struct sampled_thread *thread, uint64_t nanoseconds, uintptr_t context) {
    const struct position *position = position_own();
    struct whereabouts where;
    if (is_ignored || !scope_locate(position, &where))
        return true;
    memory_begin(&thread->reader, (struct address_range){context, context + sizeof(ucontext_t)});
    struct halted_thread halted = {registers_in_context(&thread->reader, context),
                                   python_own_thread(), where.opener};
    memory_begin(&thread->reader, position_live_stack(position, halted.registers.stack));
    scope_begin_sample(thread, SAMPLE_RUNNING, where.region, nanoseconds);
    thread->sample.can_explain_gaps = scope_has_waits(position, halted.python_state);
    return call_path_of_sample(&thread->sample.path, &halted, &thread->reader) &&
           sampled_thread_send(thread);
}

/* The kernel looks at timers only at its ticks, so a sample weighs what the clock says. */
static void on_signal(int signal, siginfo_t *details, void *context) {
    struct sampled_thread *thread =
        details->si_code == SI_TIMER ? sampled_thread_at(details->si_value.sival_int) : NULL;
    if (!thread || !sampling_is_on || thread->id != gettid() || !sampled_thread_take(thread))
        return;
    int error_number = errno;
    uint64_t now = clock_read(CLOCK_THREAD_CPUTIME_ID);
    if (now > thread->counted && take_sample(thread, now - thread->counted, (uintptr_t)context))
        thread->counted = now;
    errno = error_number;
    sampled_thread_release(thread);
}

/* ---- The signal ---- */

void interrupts_begin(void) {
    struct sigaction action;
    if (sigaction(SAMPLING_SIGNAL, NULL, &action) != 0 ||
        (action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN))
        return;
    action = (struct sigaction){.sa_sigaction = on_signal,
                                .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    sigfillset(&action.sa_mask); /* a handler of the program's might jump out of this one */
    (void)sigaction(SAMPLING_SIGNAL, &action, NULL);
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

void interrupts_start(struct sampled_thread *thread, uint64_t interval) {
    struct watch *watch = &thread->watch;
    struct sigevent event = {.sigev_value.sival_int = thread->number,
                             .sigev_signo = SAMPLING_SIGNAL,
                             .sigev_notify = SIGEV_THREAD_ID};
    event._sigev_un._tid = thread->id;
    struct itimerspec period = {clock_timespec(interval), clock_timespec(interval)};
    watch->has_timer =
        !interrupts_are_blocked(thread->id) &&
        syscall(SYS_timer_create, cpu_clock_of(thread->id), &event, &watch->timer) == 0;
    if (watch->has_timer)
        (void)syscall(SYS_timer_settime, watch->timer, 0, &period, NULL);
}

void interrupts_stop(struct sampled_thread *thread) {
    if (thread->watch.has_timer)
        (void)syscall(SYS_timer_delete, thread->watch.timer);
    thread->watch.has_timer = false;
}
