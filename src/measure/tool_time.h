/* A thread's running total of tool time. Several threads may report waits for the same one, and
 * an instant that they share counts once. */
#ifndef TMR_MEASURE_TOOL_TIME_H
#define TMR_MEASURE_TOOL_TIME_H

#include "measure/types.h"

/* The calling thread has waited this long, up to now. */
void tool_time_report(struct thread *thread, uint64_t nanoseconds);

#endif
