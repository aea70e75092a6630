/* In a build without the CUDA Toolkit, the components that need it are stubs that say why they are
 * unavailable. */
#include "components/builtin.h"
#include "components/gpu_settings.h"
#include "gpu/vendors/vendors.h"

static tmr_status init(void *context, const char **why_not) {
    *why_not = NO_BACKEND;
    return TMR_UNAVAILABLE;
}

const tmr_component cupti_perfworks_component = {.size = sizeof(tmr_component),
                                                 .name = "cupti_perfworks",
                                                 .init = init,
                                                 .settings = perfworks_settings};

const tmr_component cupti_pm_sampling_component = {.size = sizeof(tmr_component),
                                                   .name = "cupti_pm_sampling",
                                                   .init = init,
                                                   .settings = pm_sampling_settings};

const tmr_component cuda_event_component = {
    .size = sizeof(tmr_component), .name = "cuda_event", .init = init};

const tmr_component nvtx_component = {.size = sizeof(tmr_component), .name = "nvtx", .init = init};
