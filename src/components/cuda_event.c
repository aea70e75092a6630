/* GPU time between two CUDA events on the default stream, for when another tool has CUPTI. */
#include "components/builtin.h"
#include "gpu/cuda/event_pairs.h"

static tmr_status init(void *context, const char **why_not) {
    tmr_metric *metric = tmr_metric_get("cuda_event_time", "ns", TMR_INCLUSIVE);
    *why_not = event_pairs_prepare(metric);
    return *why_not || !metric ? TMR_UNAVAILABLE : TMR_OK;
}

static void start(void *context, void *lap, tmr_node *node) {
    *(struct event_pair **)lap = event_pair_start();
}

static void stop(void *context, void *lap, tmr_node *node) {
    struct event_pair *pair = *(struct event_pair **)lap;
    if (pair)
        event_pair_stop(pair, node);
}

static void flush(void *context) {
    event_pairs_collect();
}

static void reset(void *context) {
    event_pairs_forget();
}

static void finalize(void *context) {
    event_pairs_close();
}

static int survives_fork(void *context) {
    return event_pairs_survive_fork();
}

const tmr_component cuda_event_component = {
    .size = sizeof(tmr_component),
    .name = "cuda_event",
    .description = "GPU time on the default stream, without CUPTI",
    .lap_size = sizeof(struct event_pair *),
    .init = init,
    .start = start,
    .stop = stop,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .survives_fork = survives_fork,
};
