/* Where the calling thread's waits and allocations are recorded. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_TRACED_REGION_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_TRACED_REGION_H

#include "components/gpu_settings.h"
#include "paths/gpu_caller.h"

/* The innermost open region, if it or one around it has the component; otherwise NULL. */
static inline tmr_node *traced_region(void) {
    if (!tmr_locate_work(NULL, NULL)) /* to name the component now would make "(unplaced)" */
        return NULL;
    tmr_node *requester = NULL;
    tmr_node *region = tmr_locate_work(ACTIVITY, &requester);
    return requester ? region : NULL;
}

/* Within a GPU call: the code in that region that makes it, or else the region. */
static inline tmr_node *traced_caller(void) {
    return gpu_caller_in(traced_region(), NO_CALL_ID);
}

#endif
