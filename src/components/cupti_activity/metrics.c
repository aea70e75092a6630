#include "components/cupti_activity/metrics.h"

tmr_metric *work_metrics[WORK_METRICS];

static bool get(enum work_metric which, const char *name, const char *unit, tmr_metric_kind kind) {
    return (work_metrics[which] = tmr_metric_get(name, unit, kind)) != NULL;
}

/* In the order of the report's columns. */
bool work_metrics_get(void) {
    if (!get(GPU_TIME, "gpu_time", "ns", TMR_EXCLUSIVE) ||
        !get(GPU_LATENCY, "gpu_latency", "ns", TMR_GAUGE) ||
        !get(GPU_BYTES, "gpu_bytes", "bytes", TMR_EXCLUSIVE) ||
        !get(GPU_BUSY, "gpu_busy", "ns", TMR_EXCLUSIVE) ||
        !get(GPU_IDLE, "gpu_idle", "ns", TMR_EXCLUSIVE))
        return false;
    tmr_metric_keep_histogram(work_metrics[GPU_TIME]);
    tmr_metric_keep_histogram(work_metrics[GPU_LATENCY]);
    tmr_metric_set_sporadic(work_metrics[GPU_IDLE]);
    return true;
}
