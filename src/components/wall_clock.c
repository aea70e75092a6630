/* Elapsed time, less the time that tmr itself made the thread wait.
 *
 * The core has a copy of these hooks for laps with no other component, and relies on what `lap`
 * holds: see measure/lap.h. */
#include "components/builtin.h"
#include "support/fast_clock.h"

#include <limits.h>

/* How far two cores' counters may differ, in nanoseconds. */
enum {
    SKEW = 10000
};

static tmr_metric *metric;

static tmr_status init(void *context, const char **why_not) {
    fast_clock_init();
    metric = tmr_metric_get("wall_clock", "ns", TMR_INCLUSIVE);
    return metric ? TMR_OK : TMR_NO_MEMORY;
}

static void start(void *context, void *lap, tmr_node *node) {
    uint64_t *began = lap;
    uint64_t tool_time = tmr_tool_time(node);
    *began = fast_clock_now() - tool_time;
}

static void stop(void *context, void *lap, tmr_node *node) {
    const uint64_t *began = lap;
    uint64_t now = fast_clock_now();
    int64_t elapsed = (int64_t)(now - tmr_tool_time(node) - *began);
    tmr_node_record(node, metric, (double)(elapsed > 0 ? elapsed : 0));
    if (elapsed < -SKEW) /* more tool time was reported than the lap took */
        tmr_node_flag(node, "distorted");
}

const tmr_component wall_clock_component = {
    .size = sizeof(tmr_component),
    .name = "wall_clock",
    .description = "elapsed time",
    .lap_size = sizeof(uint64_t),
    .start_priority = INT_MAX,
    .init = init,
    .start = start,
    .stop = stop,
    .peek = stop,
};
