/* Makes the other GPU components record each call below the code that made it. It measures nothing
 * itself: see paths/gpu_caller.h. */
#include "components/builtin.h"
#include "gpu/vendors/vendors.h"
#include "paths/call_tree.h"
#include "paths/gpu_caller.h"
#include "paths/position.h"

static tmr_status init(void *context, const char **why_not) {
    *why_not = gpu_backend() ? positions_follow(WANTS_GPU_PATHS) : NO_BACKEND;
    gpu_callers_are_wanted = !*why_not;
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void reset(void *context) {
    call_tree_forget();
}

static void after_fork(void *context) {
    positions_after_fork();
    call_tree_forget();
}

const tmr_component gpu_call_paths_component = {
    .size = sizeof(tmr_component),
    .name = GPU_CALL_PATHS,
    .description = "the functions and the line that make each GPU call",
    .init = init,
    .reset = reset,
    .after_fork = after_fork,
};
