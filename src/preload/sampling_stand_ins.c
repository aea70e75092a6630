/* The stand-ins that CPU samples need. While none are taken, each only passes its call on. */
#include "preload/preload.h"
#include "preload/real.h"

#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>

typedef void *thread_function(void *argument);
typedef int create_function(pthread_t *, const pthread_attr_t *, thread_function *, void *);
typedef int mask_function(int how, const sigset_t *set, sigset_t *old);
typedef int unshare_function(int flags);
typedef int setns_function(int descriptor, int type);

// clang-format off
REAL(create_function, pthread_create)
REAL(mask_function, pthread_sigmask)
REAL(mask_function, sigprocmask)
REAL(unshare_function, unshare)
REAL(setns_function, setns)
// clang-format on

void sampling_stand_ins_prepare(void) {
    (void)real_pthread_create();
    (void)real_pthread_sigmask();
    (void)real_sigprocmask();
}

static bool is_sampling(void) {
    return sampling_hooks && sampling_hooks->is_sampling();
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

/* ---- A new thread is sampled from its first instruction ---- */

struct start {
    thread_function *function;
    void *argument;
};

/* A new thread inherits that. So does each of tmr's own, which may be started by a signal's
 * handler. */
static bool blocks_sampling_signal(void) {
    sigset_t mask;
    return real_pthread_sigmask()(SIG_BLOCK, NULL, &mask) != 0 ||
           sigismember(&mask, SAMPLING_SIGNAL);
}

static void *begin_thread(void *given) {
    struct start start = *(struct start *)given;
    free(given);
    sampling_hooks->thread_begins();
    return start.function(start.argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
                            thread_function *function, void *argument) {
    struct start *start = is_sampling() && !blocks_sampling_signal() ? malloc(sizeof *start) : NULL;
    if (!start)
        return real_pthread_create()(thread, attributes, function, argument);
    *start = (struct start){function, argument};
    int cause = real_pthread_create()(thread, attributes, begin_thread, start);
    if (cause)
        free(start);
    return cause;
}

/* ---- To block all signals does not stop the samples ---- */

/* Only a set of everything has SIGKILL. Any other set that has tmr's signal means it. */
static const sigset_t *sparing_samples(int how, const sigset_t *set, sigset_t *room) {
    if (how == SIG_UNBLOCK || !set || sigismember(set, SIGKILL) != 1 || !is_sampling())
        return set;
    *room = *set;
    sigdelset(room, SAMPLING_SIGNAL);
    return room;
}

EXPORTED int pthread_sigmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t room;
    return real_pthread_sigmask()(how, sparing_samples(how, set, &room), old);
}

EXPORTED int sigprocmask(int how, const sigset_t *set, sigset_t *old) {
    sigset_t room;
    return real_sigprocmask()(how, sparing_samples(how, set, &room), old);
}

/* ---- Only a process with one thread may enter some namespaces ---- */

static bool pause_sampling(void) {
    return sampling_hooks && sampling_hooks->pause();
}

static int resume_sampling(bool was_paused, int result) {
    int error_number = errno;
    if (was_paused)
        sampling_hooks->resume();
    errno = error_number;
    return result;
}

EXPORTED int unshare(int flags) {
    bool is_paused = pause_sampling();
    return resume_sampling(is_paused, real_unshare()(flags));
}

EXPORTED int setns(int descriptor, int type) {
    bool is_paused = pause_sampling();
    return resume_sampling(is_paused, real_setns()(descriptor, type));
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
