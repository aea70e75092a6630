/* The metrics of the GPU's work, which several of this component's files record. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_METRICS_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_METRICS_H

#include <stdbool.h>
#include <tmr/component.h>

#define IDLE_IN_DOUBT "idle_in_doubt" /* a flag */

enum work_metric {
    GPU_TIME,
    GPU_BYTES,
    GPU_BUSY,
    GPU_IDLE,
    GPU_LATENCY,
    WORK_METRICS
};

extern tmr_metric *work_metrics[WORK_METRICS];

/* False if another component has taken one of their names. */
bool work_metrics_get(void);

#endif
