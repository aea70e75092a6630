/* The GPU components' settings. A build without CUDA has them too, so that one job script suits
 * both.
 */
#ifndef TMR_COMPONENTS_GPU_SETTINGS_H
#define TMR_COMPONENTS_GPU_SETTINGS_H

#include "gpu/samples.h"

#include <tmr/component.h>

#define ACTIVITY "cupti_activity"

#define METRICS_SETTING "TMR_GPU_METRICS"

extern const tmr_setting activity_settings[], perfworks_settings[], pm_sampling_settings[],
    pc_sampling_settings[];

#endif
