/* A thread that finds the program's threads, gives them timers, samples those that wait, and keeps
 * count of the CPU time that no sample stands for. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_WATCHER_H
#define TMR_COMPONENTS_CPU_SAMPLING_WATCHER_H

#include <stdint.h>

/* Makes the first round, on a thread of the program. Earlier CPU time is not counted. */
void watcher_begin(uint64_t interval);

/* For a new thread of the program, which need not wait to be found. It must not block the signal.
 */
void watcher_add_this_thread(void);

/* The thread's function. It returns when sampling ends, or the program has no threads left. */
void *watcher_run(void *unused);

#endif
