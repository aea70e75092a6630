#include "components/cupti_perfworks/options.h"

#include "components/gpu_settings.h"
#include "gpu/kernel_filter.h"

#include <string.h>

struct options options;

void options_read(void) {
    options.replays_kernels = strcmp(tmr_setting_get("TMR_GPU_REPLAY"), "kernel") == 0;
    options.per_kernel = options.replays_kernels || tmr_setting_number("TMR_GPU_PER_KERNEL");
    options.restores = tmr_setting_number("TMR_GPU_RESTORE");
    options.replay_limit = tmr_setting_number("TMR_GPU_REPLAY_LIMIT");
    options.pass_depth = tmr_setting_number("TMR_GPU_PASS_DEPTH");
    options.kernels = tmr_setting_get(KERNELS_SETTING);
    options.skipped_kernels = tmr_setting_get(SKIP_KERNELS_SETTING);
    options.metric_list = tmr_setting_get(METRICS_SETTING);
    metric_set_parse(&options.metrics, options.metric_list,
                     options.replays_kernels ? PART_DURATION : 0);
}

bool options_choose_kernel(const tmr_kernel *kernel) {
    return kernel_is_listed(options.kernels, kernel) &&
           !kernel_is_listed(options.skipped_kernels, kernel);
}
