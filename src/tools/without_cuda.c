/* What gpu_events.c is in a build without the CUDA Toolkit. */
#include "core/diagnostics.h"
#include "tools/gpu_events.h"

#include <tmr/tool.h>

const char *gpu_events_start(bool with_completions) {
    return "this tmr was built without CUDA";
}

void gpu_events_flush(void) {}

void gpu_events_finish(void) {}

// NOLINTNEXTLINE(readability-non-const-parameter): the public signature
tmr_status tmr_launch_module(const tmr_gpu_call *call, uint32_t *module_id) {
    return call && module_id ? TMR_ABSENT : refuse_null(__func__);
}
