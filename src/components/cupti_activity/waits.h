/* gpu_wait: the time for which a region's thread was blocked in the GPU's driver. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_WAITS_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_WAITS_H

#include <stdbool.h>

/* For the component's `init`. False if the metric's name is taken. */
bool waits_get_metrics(void);

void waits_listen(void);

#endif
