/* Tool time is time that tmr made a thread wait. Several threads may report waits for one thread,
 * and where those overlap, the overlap counts once. */
#ifndef TMR_MEASURE_TOOL_TIME_H
#define TMR_MEASURE_TOOL_TIME_H

#include "measure/types.h"

/* The calling thread has waited this long, up to now. Gives how much of that is new to `thread`. */
uint64_t tool_time_note_wait(struct thread *thread, uint64_t nanoseconds);

#endif
