/* The two threads that sampling runs beside the program: one samples the threads that wait
 * (watcher.h), and one names and records samples (scribe.h). */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_HELPERS_H
#define TMR_COMPONENTS_CPU_SAMPLING_HELPERS_H

#include <stdbool.h>

/* Turns sampling on. They leave when it is turned off. */
void sampling_helpers_start(void);

/* If the program may have just one thread, ends both and waits until they are gone. False if it did
 * not.
 */
bool sampling_helpers_pause(void);

#endif
