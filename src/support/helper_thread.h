#ifndef TMR_SUPPORT_HELPER_THREAD_H
#define TMR_SUPPORT_HELPER_THREAD_H

#include "support/all_signals.h"

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

#define HELPER_NAME "tmr"

/* Starts a thread that takes none of the program's signals. Gives 0 or an errno value. */
static inline int helper_thread_start_with(pthread_t *thread, void *(*run)(void *),
                                           void *argument) {
    sigset_t all;
    sigset_t before;
    fill_with_blockable_signals(&all);
    (void)pthread_sigmask(SIG_SETMASK, &all, &before);
    int cause = pthread_create(thread, NULL, run, argument);
    (void)pthread_sigmask(SIG_SETMASK, &before, NULL);
    return cause;
}

static inline int helper_thread_start(pthread_t *thread, void *(*run)(void *)) {
    return helper_thread_start_with(thread, run, NULL);
}

/* A standing helper would keep the process alive when the program's own threads have all ended. So
 * each counts itself, and leaves once the helpers are alone. The first also names the thread. */
void helper_begin_standing(void);
void helper_end_standing(void);
bool helpers_are_alone(void);
void helpers_after_fork(void);

/* As a helper's last act, which helper_end_standing() includes. The second gives the CPU time of
 * all that have. */
void helper_note_end(void);
uint64_t helpers_ended_cpu_time(void);

#endif
