/* Samples of running threads. Each has a timer on its own CPU clock, which stands still while the
 * thread sleeps, so no sleep is cut short. The signal is SIGURG: programs seldom use it, and one
 * that arrives after an exec is ignored. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_INTERRUPTS_H
#define TMR_COMPONENTS_CPU_SAMPLING_INTERRUPTS_H

#include "components/cpu_sampling/threads.h"

/* Installs the handler, unless there is one. */
void interrupts_claim_signal(void);

/* False if the program has a handler of its own, or has taken this one away. */
bool interrupts_are_ours(void);

bool interrupts_are_blocked(pid_t thread);

/* Not for a thread that blocks the signal, since it may be waiting for any signal with sigwait().
 */
void interrupts_start(struct sampled_thread *thread, pid_t id, uint64_t interval);
void interrupts_stop(struct sampled_thread *thread);

#endif
