/* Follows every launch where only some are timed, to count the others. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_UNTIMED_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_UNTIMED_H

#include "components/cupti_activity/estimates.h"

void untimed_listen(void);

/* Of the launch that this thread is entering. NULL if nobody listens, or if memory runs out. */
struct site *untimed_site_of_call(void);

/* Since the first launch, for this many devices. */
struct device_time untimed_device_time(size_t devices);

void untimed_reset(void);

#endif
