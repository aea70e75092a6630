/* The device memory and pinned memory that regions allocate, and the peaks of what is in use. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_ALLOCATIONS_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_ALLOCATIONS_H

#include <stdbool.h>

/* For the component's `init`. False if a metric's name is taken. */
bool allocations_get_metrics(void);

void allocations_listen(void);

/* For its `flush`, and its `reset`. */
void allocations_publish_peaks(void);
void allocations_reset(void);

#endif
