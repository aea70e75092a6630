#include "support/late_thread.h"

#include "support/all_signals.h"
#include "support/clock.h"
#include "support/compiler.h"
#include "support/helper_thread.h"
#include "support/malloc_code.h"

#include <errno.h>
#include <setjmp.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A timer sends this signal to the thread that is starting another, to see whether it is stuck.
 * Linux itself never sends it, so it can be borrowed for that long. */
#define TICK_SIGNAL SIGSTKFLT
#define TICK (2 * MILLISECOND)

#define DEPARTURE_PATIENCE (100 * MILLISECOND)

enum {
    STACK_BYTES = 8 << 20,
    GUARD_BYTES = 1 << 16,
    MOST_BAD_MOMENTS = 100 /* in a row: code that merely lies near malloc's may loop for ever */
};

static _Atomic pid_t thread_id; /* 0 once it is known to be gone */
static void (*_Atomic work)(void);
static _Atomic bool is_prepared;

/* ---- Abandoning a start ---- */

static struct {
    sigjmp_buf way_out;
    int timer;        /* the kernel's, since glibc before 2.34 allocates for one of its own */
    mcontext_t place; /* the thread's registers at the last tick */
    long sleeps;      /* and how often it had slept by then */
} watch;

static void schedule_tick(void) {
    (void)syscall(SYS_timer_settime, watch.timer, 0,
                  &(struct itimerspec){.it_value = clock_timespec(TICK)}, NULL);
}

/* Equal registers show that the thread has not moved since the last tick, and a sleep that this is
 * not for want of a CPU. */
static void on_tick(int number, siginfo_t *info, void *context) {
    const void *place = &((const ucontext_t *)context)->uc_mcontext;
    struct rusage usage;
    if (info->si_code != SI_TIMER || getrusage(RUSAGE_THREAD, &usage) != 0)
        return;
    if (usage.ru_nvcsw != watch.sleeps &&
        memcmp(place, (const void *)&watch.place, sizeof watch.place) == 0)
        siglongjmp(watch.way_out, 1);
    memcpy(&watch.place, place, sizeof watch.place);
    watch.sleeps = usage.ru_nvcsw;
    schedule_tick();
}

static void *begin(void *unused) {
    sigset_t all;
    fill_with_blockable_signals(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, NULL);
    thread_id = gettid();
    work();
    return unused;
}

static int create_unless_stuck(const pthread_attr_t *attributes) {
    pthread_t thread;
    memset(&watch.place, 0, sizeof watch.place);
    if (sigsetjmp(watch.way_out, 0))
        return EDEADLK;
    schedule_tick();
    return pthread_create(&thread, attributes, begin, NULL);
}

static int create_under_watch(const pthread_attr_t *attributes) {
    struct sigevent tick = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = TICK_SIGNAL};
    tick._sigev_un._tid = gettid();
    if (syscall(SYS_timer_create, CLOCK_MONOTONIC, &tick, &watch.timer) != 0)
        return errno;
    struct sigaction action = {.sa_sigaction = on_tick, .sa_flags = SA_SIGINFO};
    struct sigaction old_action;
    sigset_t all_but_tick;
    sigset_t old_mask;
    fill_with_blockable_signals(&all_but_tick);
    sigdelset(&all_but_tick, TICK_SIGNAL);
    (void)sigaction(TICK_SIGNAL, &action, &old_action);
    (void)pthread_sigmask(SIG_SETMASK, &all_but_tick, &old_mask);
    int cause = create_unless_stuck(attributes);
    (void)syscall(SYS_timer_delete, watch.timer);
    (void)sigaction(TICK_SIGNAL, &old_action, NULL);
    (void)pthread_sigmask(SIG_SETMASK, &old_mask, NULL);
    return cause;
}

/* ---- Starting ---- */

bool late_thread_is_bad_moment(const void *context) {
    static _Atomic unsigned in_a_row;
    if (context && malloc_code_was_interrupted(context) && ++in_a_row <= MOST_BAD_MOMENTS)
        return true;
    in_a_row = 0;
    return false;
}

static bool use_own_stack(pthread_attr_t *attributes) {
    static char *stack;
    if (!stack) {
        char *memory = mmap(NULL, GUARD_BYTES + STACK_BYTES, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
        if (memory == MAP_FAILED)
            return false;
        (void)mprotect(memory, GUARD_BYTES, PROT_NONE);
        stack = memory + GUARD_BYTES;
    }
    return pthread_attr_setstack(attributes, stack, STACK_BYTES) == 0;
}

/* Left to choose the stack, glibc reuses that of a finished thread, and then mostly calls no
 * malloc. That is the best chance for a process that ends while it holds malloc's lock. But if
 * glibc does call malloc then, it holds the loader's lock, and an abandoned start would leave that
 * taken. So a program that goes on gets a stack of ours, with which malloc comes before any other
 * lock. */
int late_thread_start(void (*run)(void), bool process_is_ending) {
    if (!late_thread_is_gone())
        return EDEADLK;
    pthread_attr_t attributes;
    (void)pthread_attr_init(&attributes);
    (void)pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    work = run;
    return process_is_ending || use_own_stack(&attributes) ? create_under_watch(&attributes)
                                                           : ENOMEM;
}

static bool has_left(pid_t id) {
    uint64_t deadline = clock_now() + DEPARTURE_PATIENCE;
    while (tgkill(getpid(), id, 0) == 0) {
        if (clock_now() > deadline)
            return false;
        clock_sleep(20 * MICROSECOND);
    }
    return true;
}

bool late_thread_is_gone(void) {
    pid_t id = thread_id;
    if (id && !has_left(id))
        return false;
    (void)atomic_compare_exchange_strong(&thread_id, &id, 0);
    return true;
}

/* ---- Preparing ---- */

static void *tell_id(void *id) {
    *(pid_t *)id = gettid();
    return NULL;
}

/* Until a process has had a second thread, malloc takes no lock, and entering it twice would spoil
 * the heap unnoticed. */
static bool make_malloc_lock(void) {
    pthread_t thread;
    pid_t id = 0;
    if (helper_thread_start_with(&thread, tell_id, &id) != 0)
        return false;
    (void)pthread_join(thread, NULL);
    (void)has_left(id);
    return true;
}

bool late_thread_prepare(void) {
    if (!is_prepared)
        is_prepared = malloc_code_find() && make_malloc_lock();
    return is_prepared;
}

void late_thread_after_fork(void) {
    thread_id = 0;
    is_prepared = false;
}
