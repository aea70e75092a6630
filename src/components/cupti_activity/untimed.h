/* Follows all launches while only a share of them is timed. It counts those that get no record, and
 * finds the long pauses that no record tells of. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_UNTIMED_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_UNTIMED_H

#include "components/cupti_activity/estimates.h"

void untimed_listen(void);

/* Of the call that this thread is making; NULL while all launches are timed. */
struct site *untimed_site_of_call(void);

#endif
