#include "components/gpu_settings.h"

#include "gpu/bodies.h"
#include "gpu/kernel_filter.h"
#include "gpu/windows.h"
#include "support/clock.h"

#define METRICS_SETTING_DECLARATION                                                                \
    {                                                                                              \
        METRICS_SETTING, TMR_SETTING_TEXT,                                                         \
            "dram__bytes_read.sum, dram__bytes_write.sum, sm__inst_executed.sum",                  \
            "the GPU counters: Perfworks names and presets"                                        \
    }

#define INTERVAL_SETTING_DECLARATION                                                               \
    {                                                                                              \
        SAMPLE_INTERVAL_SETTING, TMR_SETTING_DURATION, "100us", "the time between GPU samples",    \
            10 * MICROSECOND, 10 * MILLISECOND                                                     \
    }

const tmr_setting activity_settings[] = {
    {TIMED_SHARE_SETTING, TMR_SETTING_SHARE, "100%",
     "for how much of the time the GPU's work is timed; the rest is estimated"},
    {BODY_LIMIT_SETTING, TMR_SETTING_COUNT, EXPANDED(USUAL_BODY_LIMIT),
     "how many kernels in graphs' conditional nodes are traced", 0, 100000000},
    {NULL}};

const tmr_setting perfworks_settings[] = {
    METRICS_SETTING_DECLARATION,
    {"TMR_GPU_REPLAY", TMR_SETTING_CHOICE, "laps", "how counters get their passes",
     .choices = "laps, kernel"},
    {"TMR_GPU_PASS_DEPTH", TMR_SETTING_COUNT, "1",
     "how many counter regions deep the laps that serve as passes are", 1, 400},
    {"TMR_GPU_RESTORE", TMR_SETTING_SWITCH, "on",
     "restore the GPU's memory before code is run again"},
    {"TMR_GPU_PER_KERNEL", TMR_SETTING_SWITCH, "off", "counters for each kernel, without replay"},
    {KERNELS_SETTING, TMR_SETTING_TEXT, "*",
     "parts of the names of the kernels that get counters of their own, or are swept"},
    {SKIP_KERNELS_SETTING, TMR_SETTING_TEXT, "nccl", "parts of the names of those that never do"},
    {"TMR_GPU_REPLAY_LIMIT", TMR_SETTING_COUNT, "10",
     "how many of a kernel node's launches are replayed", .least = 1},
    {NULL}};

const tmr_setting pm_sampling_settings[] = {
    METRICS_SETTING_DECLARATION, INTERVAL_SETTING_DECLARATION, {NULL}};

const tmr_setting pc_sampling_settings[] = {INTERVAL_SETTING_DECLARATION, {NULL}};
