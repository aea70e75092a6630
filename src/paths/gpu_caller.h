/* Finds the node of the function and line that is making a GPU call. */
#ifndef TMR_PATHS_GPU_CALLER_H
#define TMR_PATHS_GPU_CALLER_H

#include "support/compiler.h"

#include <stdbool.h>
#include <tmr/component.h>

enum {
    NO_CALL_ID = 0
};

extern HIDDEN _Atomic bool gpu_callers_are_wanted;

tmr_node *gpu_caller_find(tmr_node *region, uint32_t call_id);

/* Within a GPU call, given the region that tmr_locate_work() has for it: the function or the line
 * below that region, where gpu_call_paths is asked for, and else the region, which may be NULL. All
 * who ask with the call's id share one walk over the stack. */
ALWAYS_INLINE tmr_node *gpu_caller_in(tmr_node *region, uint32_t call_id) {
    return region && load_relaxed(&gpu_callers_are_wanted) ? gpu_caller_find(region, call_id)
                                                           : region;
}

#endif
