/* Writing is not async-signal-safe, so the handler has the background thread do it, and waits. If
 * the interrupted code holds something that the writer needs, such as malloc's lock, the signal is
 * postponed: the handler returns, and a timer soon sends the signal again. */
#include "process/signals.h"

#include "core/settings.h"
#include "measure/thread.h"
#include "output/output.h"
#include "process/background.h"
#include "process/whole_run.h"
#include "process/worker.h"
#include "support/all_signals.h"
#include "support/clock.h"
#include "support/streams.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

/* The longest that a signal is postponed. */
#define PATIENCE (10 * SECOND)

/* The least time that the program gets to release a lock, before the signal comes again. */
#define SHORTEST_DELAY (2 * MILLISECOND)

enum progress {
    IDLE,
    WAITING,     /* a handler waits for the profile */
    WRITTEN,     /* and may go on now */
    POSTPONED,   /* the handler has returned */
    WRITTEN_LATE /* and the signal takes effect when it comes again */
};

static struct hook {
    int number;
    _Atomic int progress;
    struct sigaction previous;
    timer_t reminder; /* sends a postponed signal again */
    _Atomic bool has_reminder;

    /* These belong to the handler that has moved `progress` to WAITING. */
    siginfo_t info; /* as the signal first came */
    uint64_t deadline;
} hooks[] = {{.number = SIGTERM}, {.number = SIGINT}, {.number = SIGHUP}, {.number = SIGXCPU}};

static struct hook *end_of_hooks = hooks + 2; /* the others are for `tmr run` */

static THREAD_LOCAL volatile int signal_in_handler;

static sigaction_function *change_action = sigaction;
static _Atomic pid_t installed_in; /* a vfork child has its own handlers, but our memory */

static void on_signal(int number, siginfo_t *info, void *context);

static struct hook *hook_for(int number) {
    struct hook *hook = hooks;
    while (hook + 1 < end_of_hooks && hook->number != number)
        hook++;
    return hook;
}

static bool move(struct hook *hook, int from, int to) {
    return atomic_compare_exchange_strong(&hook->progress, &from, to);
}

/* Otherwise the program has put its own handler over ours, and may be calling ours from it. */
static bool is_outermost(const struct hook *hook) {
    struct sigaction current;
    return change_action(hook->number, NULL, &current) == 0 && current.sa_sigaction == on_signal;
}

/* 0 cancels. */
static void remind_in(struct hook *hook, uint64_t nanoseconds) {
    if (load_acquire(&hook->has_reminder))
        (void)timer_settime(hook->reminder, 0,
                            &(struct itimerspec){.it_value = clock_timespec(nanoseconds)}, NULL);
}

static void restore_default(int number) {
    (void)change_action(number, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
}

static void call_handler(const struct sigaction *action, int number, siginfo_t *info,
                         void *context) {
    signal_in_handler = number;
    if (action->sa_flags & SA_SIGINFO)
        action->sa_sigaction(number, info, context);
    else
        action->sa_handler(number);
    signal_in_handler = 0;
}

static bool is_fatal(const struct hook *hook) {
    return hook->previous.sa_handler == SIG_DFL;
}

static bool awaits_profile(const struct hook *hook) {
    int progress = hook->progress;
    return progress == WAITING || progress == POSTPONED;
}

/* On the background thread. */
static void write_profiles(void) {
    for (struct hook *hook = hooks; hook < end_of_hooks; hook++) {
        if (!awaits_profile(hook))
            continue;
        if (is_fatal(hook) && !process_is_finalized())
            whole_run_before_end();
        if (is_fatal(hook) && hook->number == SIGTERM && worker_is_between_tasks())
            (void)tmr_finalize();
        else
            output_snapshot(is_fatal(hook));
        while (awaits_profile(hook) && !move(hook, WAITING, WRITTEN))
            (void)move(hook, POSTPONED, WRITTEN_LATE);
    }
}

/* Waiting is of no use while this thread holds a lock of tmr's, or is writing a node. */
static enum outcome ask_for_profile(struct hook *hook, const void *context) {
    if (background_is_bad_moment(context))
        return OUTCOME_BLOCKED;
    if (locks_held == 0 && long_locks_held == 0 && !thread_is_stopping())
        return background_wait(write_profiles, &hook->progress, WAITING);
    background_wake(write_profiles);
    return OUTCOME_BLOCKED;
}

/* False if the signal has been postponed. */
static bool wait_for_profile(struct hook *hook, const void *context) {
    uint64_t began = clock_now();
    if (ask_for_profile(hook, context) != OUTCOME_BLOCKED)
        return true;
    hook->deadline = hook->deadline ? hook->deadline : clock_now() + PATIENCE;
    if (clock_now() >= hook->deadline || !load_acquire(&hook->has_reminder)) {
        stream_say_at_once("tmr: error: the profile may be missing, because a lock that writing "
                           "needs did not come free\n");
        return true;
    }
    if (!move(hook, WAITING, POSTPONED))
        return true;
    /* However long the tries take, the program gets a third of the time. */
    remind_in(hook, SHORTEST_DELAY + (clock_now() - began) / 2);
    return false;
}

static bool has_profile_to_write(const struct hook *hook) {
    return setting_is_on(SETTING_SIGNALS) && background_is_available() &&
           installed_in == getpid() && whole_run_would_write(is_fatal(hook));
}

/* Launchers often signal both the process and its group, so a signal that comes while another is
 * being dealt with counts as the same one. If true, `info` is what the first came with. */
static bool takes_effect_now(struct hook *hook, siginfo_t *info, const void *context) {
    bool is_reminder = info && info->si_code == SI_TIMER && info->si_value.sival_ptr == hook;
    if (!is_reminder && !has_profile_to_write(hook))
        return true;
    if (!is_reminder && move(hook, IDLE, WAITING)) {
        hook->info = info ? *info : (siginfo_t){0};
        hook->deadline = 0;
    } else if (!move(hook, POSTPONED, WAITING) && !move(hook, WRITTEN_LATE, WRITTEN)) {
        return false;
    }
    if (hook->progress == WAITING && !wait_for_profile(hook, context))
        return false;
    remind_in(hook, 0);
    if (info)
        *info = hook->info;
    hook->progress = IDLE;
    return true;
}

static void on_signal(int number, siginfo_t *info, void *context) {
    int error_number = errno;
    struct hook *hook = hook_for(number);
    bool outermost = is_outermost(hook);
    sigset_t all; /* another signal's handler might jump out of the wait, and leave it unfinished */
    sigset_t mask;
    fill_with_blockable_signals(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &mask);
    bool now = !outermost || takes_effect_now(hook, info, context);
    (void)pthread_sigmask(SIG_SETMASK, &mask, NULL);
    struct sigaction action = hook->previous;
    if (now && outermost && action.sa_handler == SIG_DFL) {
        restore_default(number);
        (void)raise(number); /* it arrives as this handler returns */
    } else if (now && outermost && (action.sa_flags & (int)SA_RESETHAND)) {
        hook->previous.sa_handler = SIG_DFL; /* ours stays: such a handler often raises it again */
    }
    errno = error_number;
    if (now && action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
        call_handler(&action, number, info, context);
}

bool signals_in_program_handler(void) {
    sigset_t blocked; /* a handler that was left by siglongjmp has its signal unblocked again */
    return signal_in_handler && pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 &&
           sigismember(&blocked, signal_in_handler);
}

static void make_reminders(void) {
    for (struct hook *hook = hooks; hook < end_of_hooks; hook++) {
        struct sigevent event = {.sigev_notify = SIGEV_SIGNAL,
                                 .sigev_signo = hook->number,
                                 .sigev_value.sival_ptr = hook};
        if (!load_relaxed(&hook->has_reminder))
            store_release(&hook->has_reminder,
                          timer_create(CLOCK_MONOTONIC, &event, &hook->reminder) == 0);
    }
}

/* Puts ours over the program's, unless that ignores the signal. */
static int install(const struct hook *hook) {
    struct sigaction ours = hook->previous;
    if (ours.sa_handler != SIG_IGN) {
        ours.sa_flags |= ours.sa_handler == SIG_DFL ? SA_RESTART : 0;
        ours.sa_flags = (ours.sa_flags & ~(int)SA_RESETHAND) | SA_SIGINFO;
        ours.sa_sigaction = on_signal;
    }
    return change_action(hook->number, &ours, NULL);
}

void signals_follow_setting(void) {
    HOLD(LOCK_SETTINGS);
    if (!setting_is_on(SETTING_SIGNALS))
        return;
    make_reminders();
    if (installed_in) /* a handler that the program has put over ours may well call ours */
        return;
    for (struct hook *hook = hooks; hook < end_of_hooks; hook++)
        if (change_action(hook->number, NULL, &hook->previous) == 0)
            (void)install(hook);
    installed_in = getpid();
}

void signals_hide_from_program(sigaction_function *real_sigaction) {
    change_action = real_sigaction;
    if (!installed_in)
        end_of_hooks = hooks + COUNT_OF(hooks);
}

int signals_stand_in(int number, const struct sigaction *action, struct sigaction *old) {
    struct hook *hook = hook_for(number);
    struct sigaction before;
    if (hook->number != number || !installed_in)
        return change_action(number, action, old);
    if (change_action(number, NULL, &before) != 0)
        return -1;
    if (before.sa_sigaction == on_signal)
        before = hook->previous;
    int result = 0;
    if (action && installed_in == getpid()) {
        hook->previous = *action;
        result = install(hook);
    } else if (action) {
        result = change_action(number, action, NULL);
    }
    if (old)
        *old = before;
    return result;
}

void signals_deliver_postponed(void) {
    for (struct hook *hook = hooks; hook < end_of_hooks; hook++) {
        if (load_acquire(&hook->progress) != IDLE && is_fatal(hook) && is_outermost(hook)) {
            restore_default(hook->number);
            (void)raise(hook->number);
        }
    }
}

void signals_after_fork(void) {
    installed_in = installed_in ? getpid() : 0;
    for (struct hook *hook = hooks; hook < end_of_hooks; hook++) {
        store_relaxed(&hook->progress, IDLE);
        store_relaxed(&hook->has_reminder, false);
    }
}
