/* Numbers that the program records on its own regions. */
#include "core/diagnostics.h"
#include "measure/thread.h"

static tmr_status record(const char *name, tmr_metric_kind kind, double number) {
    if (process_is_stopped() || frame_is_muted(thread_top(local.thread)))
        return process_stopped_status();
    tmr_node *node = tmr_here();
    if (!node) {
        warn("number_without_region", "\"%.80s\" was recorded with no region open", name);
        return TMR_MISMATCH;
    }
    if (!*name) {
        warn("metric_conflict", "a number needs a name");
        return TMR_INVALID;
    }
    tmr_metric *metric = metric_find(name);
    if (!metric || metric->kind != kind || *metric->unit)
        metric = tmr_metric_get(name, "", kind);
    if (!metric)
        return TMR_INVALID;
    (void)tmr_metric_set_sporadic(metric);
    return tmr_node_record(node, metric, number);
}

tmr_status tmr_count(const char *metric, double amount) {
    return metric ? record(metric, TMR_EXCLUSIVE, amount) : refuse_null(__func__);
}

tmr_status tmr_gauge(const char *metric, double value) {
    return metric ? record(metric, TMR_GAUGE, value) : refuse_null(__func__);
}
