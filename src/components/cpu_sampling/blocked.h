/* Samples of threads that are off the CPU. They are read from outside, with no signal. Only the
 * thread of watcher.h calls these. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_BLOCKED_H
#define TMR_COMPONENTS_CPU_SAMPLING_BLOCKED_H

#include "components/cpu_sampling/threads.h"

/* Before each round of the threads. */
void blocked_begin_round(void);

/* If the thread waits, it is taken to have done so for all of the time since the last round, in
 * which it ran for so long. */
void blocked_sample(struct sampled_thread *thread, uint64_t ran, uint64_t elapsed);

#endif
