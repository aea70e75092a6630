#ifndef TMR_SUPPORT_HELPER_THREAD_H
#define TMR_SUPPORT_HELPER_THREAD_H

#include "support/all_signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdint.h>

#define HELPER_NAME "tmr"

/* Starts a thread that takes none of the program's signals. Gives 0 or an errno value. */
static inline int helper_thread_create(pthread_t *thread, const pthread_attr_t *attributes,
                                       void *(*run)(void *), void *argument) {
    sigset_t all;
    sigset_t before;
    fill_with_blockable_signals(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(thread, attributes, run, argument);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

static inline int helper_thread_start_with(pthread_t *thread, void *(*run)(void *),
                                           void *argument) {
    return helper_thread_create(thread, NULL, run, argument);
}

static inline int helper_thread_start(pthread_t *thread, void *(*run)(void *)) {
    return helper_thread_start_with(thread, run, NULL);
}

/* As a helper's last act. The second gives the CPU time of all that have ended. */
void helper_note_end(void);
uint64_t helpers_ended_cpu_time(void);

#endif
