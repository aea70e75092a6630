/* Passes regions on as NVTX ranges, for Nsight Systems and Nsight Compute. */
#include "components/builtin.h"
#include "gpu/cuda_start.h"
#include "support/guard.h"

#include <nvtx3/nvToolsExt.h>

static tmr_status init(void *context, const char **why_not) {
    *why_not =
        "under tmr run its ranges would come back as regions; run the program under Nsight instead";
    return injection_is_ours("NVTX_INJECTION64_PATH") ? TMR_UNAVAILABLE : TMR_OK;
}

static void start(void *context, void *lap, tmr_node *node) {
    GUARD_THREAD();
    (void)nvtxRangePushA(tmr_node_label(node));
}

static void stop(void *context, void *lap, tmr_node *node) {
    GUARD_THREAD();
    (void)nvtxRangePop();
}

const tmr_component nvtx_component = {
    .size = sizeof(tmr_component),
    .name = "nvtx",
    .description = "passes regions on to Nsight",
    .start_priority = -1000,
    .init = init,
    .start = start,
    .stop = stop,
};
