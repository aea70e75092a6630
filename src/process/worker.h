/* Workers of Python's multiprocessing, which the Python module announces through tmr_set(). */
#ifndef TMR_PROCESS_WORKER_H
#define TMR_PROCESS_WORKER_H

#include <stdbool.h>

/* No setting, and not for programs. Its value is "daemon" if SIGTERM is the worker's usual end. */
#define WORKER_ANNOUNCEMENT "_TMR_WORKER"

void worker_begin(const char *kind);

/* Whether this is a daemon worker in which SIGTERM would cut no region short. */
bool worker_is_between_tasks(void);

#endif
