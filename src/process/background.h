/* The thread that writes the profile on a timer, for a signal, or for an exit that cannot do so
 * itself. It stands ready for the whole run if a setting needs it. Under `tmr run` it is, where
 * possible, started for each request and leaves again, since a program may object to a thread that
 * it did not start. */
#ifndef TMR_PROCESS_BACKGROUND_H
#define TMR_PROCESS_BACKGROUND_H

#include <stdbool.h>

void background_init(void);
void background_follow_settings(void);
void background_after_fork(void);

/* ---- Async-signal-safe ---- */

enum outcome {
    OUTCOME_DONE,
    OUTCOME_BLOCKED, /* by a lock, which the code that the caller has interrupted may hold */
    OUTCOME_FAILED   /* and the user has been told */
};

/* Whether this process has the thread or may start it, and the caller is another. */
bool background_is_available(void);

/* Whether the code that a handler has interrupted must move on before the thread is asked. Takes
 * the handler's third argument. */
bool background_is_bad_moment(const void *context);

/* The thread may do it more often than it was asked to. */
typedef void background_job(void);

void background_wake(background_job *job);

/* Wakes it, and waits while `*state` is `busy` and the thread makes progress, however slowly. */
enum outcome background_wait(background_job *job, const _Atomic int *state, int busy);

/* Has it call tmr_finalize(), for a process that is ending, and waits. */
void background_finalize(void);

#endif
