/* Names samples and records them in the tree. All functions here but the first need
 * LOCK_SAMPLES. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_SCRIBE_H
#define TMR_COMPONENTS_CPU_SAMPLING_SCRIBE_H

#include <stdbool.h>

/* False if another component has taken their names. */
bool scribe_get_metrics(void);

void scribe_record_queued(void);

/* Before a snapshot: the tallies, and what there is to warn of. */
void scribe_publish(void);

void scribe_reset(void);

#endif
