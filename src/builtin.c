#include "builtin.h"

#include "adapters/logs.h"
#include "components/builtin.h"
#include "core/registry.h"
#include "core/settings.h"
#include "support/compiler.h"
#include "sweep/component.h"
#include "sweep/settings.h"

#include <stdlib.h>

static const tmr_component *const components[] = {
    &wall_clock_component,
    &cpu_clock_component,
    &memory_component,
    &rusage_component,
    &io_component,
    &perf_event_component,
    &cpu_migration_component,
    &cpu_sampling_component,
    &cupti_activity_component,
    &cupti_perfworks_component,
    &cupti_pm_sampling_component,
    &cupti_pc_sampling_component,
    &gpu_call_paths_component,
    &gpu_sweep_component,
    &cuda_event_component,
    &nvtx_component,
};

static const struct log *const logs[] = {&kernel_log, &library_log, &timeline, &image_files};

/* Only libtmr-mpi reads it, but `tmr list settings` must show it. */
static const tmr_setting mpi_reduce = {"TMR_MPI_REDUCE", TMR_SETTING_SWITCH, "off",
                                       "with libtmr-mpi, MPI_Finalize merges the ranks"};

void builtin_register(void) {
    (void)settings_declare(&mpi_reduce);
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        (void)settings_declare(&logs[i]->setting);
    for (const tmr_setting *setting = sweep_settings; setting->name; setting++)
        (void)settings_declare(setting);
    for (size_t i = 0; i < COUNT_OF(components); i++)
        (void)registry_add(components[i]);
}

bool builtin_tools_are_asked_for(void) {
    bool asked_for = secure_getenv("TMR_PLUGINS") != NULL;
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        asked_for |= secure_getenv(logs[i]->setting.name) != NULL;
    return asked_for;
}

void builtin_tools_configure(void) {
    static _Atomic bool done[COUNT_OF(logs)];
    for (size_t i = 0; i < COUNT_OF(logs); i++)
        if (setting_names_file(logs[i]->setting.name) && !atomic_exchange(&done[i], true))
            logs[i]->configure();
}
