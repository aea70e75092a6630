/* Samples of running threads. Each has a timer on its own CPU clock, which stands still while the
 * thread sleeps, so no sleep is cut short. The signal is SIGURG: programs seldom use it, and one
 * that arrives after an exec is ignored. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_INTERRUPTS_H
#define TMR_COMPONENTS_CPU_SAMPLING_INTERRUPTS_H

#include "components/cpu_sampling/threads.h"

/* Installs the handler, unless the program has one. */
void interrupts_begin(void);

/* While tmr names samples on one of the program's threads, that thread gives none. */
void interrupts_ignore(bool are_ignored);

/* False if the program has a handler of its own. */
bool interrupts_are_ours(void);

bool interrupts_are_blocked(pid_t thread);

/* For the watcher. A thread that blocks the signal gets no timer, since it may be waiting for any
 * signal with sigwait(). */
void interrupts_start(struct sampled_thread *thread, uint64_t interval);
void interrupts_stop(struct sampled_thread *thread);

#endif
