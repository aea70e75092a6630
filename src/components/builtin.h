/* The components that come with tmr. */
#ifndef TMR_COMPONENTS_BUILTIN_H
#define TMR_COMPONENTS_BUILTIN_H

#include <tmr/component.h>

extern const tmr_component wall_clock_component, cpu_clock_component;
extern const tmr_component memory_component, rusage_component, io_component, perf_event_component,
    cpu_migration_component;
extern const tmr_component cupti_activity_component, cupti_perfworks_component,
    cupti_pm_sampling_component, cupti_pc_sampling_component;
extern const tmr_component cpu_sampling_component, gpu_call_paths_component;
extern const tmr_component cuda_event_component, nvtx_component;

#endif
