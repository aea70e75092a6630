/* Kernels, copies and memsets, as children of the region that launched them. A region itself costs
 * no CUPTI call. */
#include "components/builtin.h"
#include "components/cupti_activity/allocations.h"
#include "components/cupti_activity/waits.h"
#include "components/gpu_settings.h"
#include "gpu/state.h"
#include "gpu/vendors/vendors.h"

static tmr_metric *gpu_time, *gpu_latency, *gpu_bytes;
static _Atomic bool tracing;

/* A kernel launch is traced when it is made. Other calls have any number of records, so each of
 * those is traced when it comes. */
static struct {
    _Atomic uint64_t traced, timed, invalid, lost;
    _Atomic uint64_t dropped_by_cupti, kernels_lost; /* of all launches, traced or not */
} tally;

/* ---- Launches ---- */

/* A launch's scratch bytes. Another consumer may be the one that has given it a region. */
struct request {
    bool is_traced, is_adopted;
};

static bool is_traced(const struct request *request) {
    return request && request->is_traced;
}

static bool is_traced_kernel(const struct launch *launch, const struct request *request) {
    return is_traced(request) && launch->kind == CALL_KERNEL;
}

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    struct request *request = scratch;
    tmr_node *requester = NULL;
    tmr_node *region = tmr_locate_work(ACTIVITY, &requester);
    request->is_traced = region != NULL;
    request->is_adopted = requester && !tmr_here();
    tally.traced += region && call->kind == CALL_KERNEL;
    return region;
}

static void on_withdrawn(const struct launch *launch, const void *request) {
    tally.traced -= is_traced_kernel(launch, request);
}

/* A copy may rightly have no record: one of no bytes, or within the host. */
static void on_lost(const struct launch *launch, const void *request) {
    tally.kernels_lost += launch->kind == CALL_KERNEL;
    tally.lost += is_traced_kernel(launch, request);
    if (is_traced(request) && (launch->kind == CALL_KERNEL || launch->kind == CALL_GRAPH))
        tmr_node_warn(launch->region, "partial", "gpu_launch_lost",
                      "a launch in \"%.80s\" (CUDA context %u) left no record: it faulted, was "
                      "dropped, or came too near the exit",
                      tmr_node_label(launch->region), launch->context_id);
}

static void on_dropped(size_t count) {
    tally.dropped_by_cupti += count;
    tmr_diagnose(TMR_WARNING, "gpu_records_dropped",
                 "CUPTI dropped %zu records; the regions that may lack some are flagged partial",
                 count);
}

static void on_doubtful(const struct launch *launch, const void *request) {
    if (is_traced(request))
        tmr_node_flag(launch->region, "partial");
}

/* ---- Records ---- */

static void record_latency(tmr_node *node, const struct launch *launch,
                           const struct gpu_record *record) {
    if (launch->entered > 0 && record->start >= launch->entered)
        tmr_node_record(node, gpu_latency, (double)(record->start - launch->entered));
    else
        tmr_node_warn(node, "bad_latency", "gpu_bad_latency",
                      "%.80s (CUDA context %u) started before its launch by CUPTI's clocks; such "
                      "latencies are left out",
                      tmr_node_label(node), record->context_id);
}

static void record_lap(tmr_node *node, const struct launch *launch,
                       const struct gpu_record *record) {
    if (record->kind != CALL_KERNEL)
        tmr_node_record(node, gpu_bytes, (double)record->bytes);
    if (record->start == 0) {
        tally.invalid++;
        tmr_node_flag(node, "partial");
        tmr_node_warn(node, "untimed", "gpu_untimed",
                      "%.80s (CUDA context %u) has no time: it had not ended, or a kernel of that "
                      "context faulted",
                      tmr_node_label(node), record->context_id);
        return;
    }
    tally.timed++;
    tmr_node_record(node, gpu_time, (double)(record->end - record->start));
    if (record->serialized)
        tmr_node_flag(node, "distorted");
    if (record->replayed)
        tmr_node_flag(node, "replayed");
    else if (launch && record->kind == CALL_KERNEL && !record->in_body)
        record_latency(node, launch, record);
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    const struct request *request = scratch;
    if (launch ? !is_traced(request) : !record->node)
        return;
    tally.traced += !launch || launch->kind != CALL_KERNEL || launch->has_records;
    if (!record->node) {
        tally.lost++;
        return;
    }
    if (launch && request->is_adopted)
        tmr_node_flag(record->node, "adopted");
    record_lap(record->node, launch, record);
}

/* Of the records that CUPTI dropped, those of kernel launches are missed in the end anyway. */
static void publish_tally(bool final) {
    if (!tracing)
        return;
    uint64_t missed_anyway = tally.kernels_lost;
    uint64_t unseen = final && tally.dropped_by_cupti > missed_anyway
                          ? tally.dropped_by_cupti - missed_anyway
                          : 0;
    tmr_tally("gpu_timed", tally.timed);
    tmr_tally("gpu_invalid", tally.invalid);
    tmr_tally("gpu_dropped", tally.lost + unseen);
    tmr_tally("gpu_traced", tally.traced + unseen);
    allocations_publish_peaks();
}

/* ---- The hooks ---- */

static const char *start_tracing(void) {
    static struct trace_consumer consumer = {
        .scratch_size = sizeof(struct request),
        .wants_strays = true,
        .describe = describe,
        .withdrawn = on_withdrawn,
        .completed = on_completed,
        .dropped = on_dropped,
        .lost = on_lost,
        .doubtful = on_doubtful,
    };
    const char *why_not = gpu_trace(&consumer);
    tracing = !why_not;
    if (tracing) {
        waits_listen();
        allocations_listen();
    }
    return why_not;
}

static tmr_status init(void *context, const char **why_not) {
    gpu_time = tmr_metric_get("gpu_time", "ns", TMR_EXCLUSIVE);
    gpu_latency = tmr_metric_get("gpu_latency", "ns", TMR_GAUGE);
    gpu_bytes = tmr_metric_get("gpu_bytes", "bytes", TMR_EXCLUSIVE);
    if (!gpu_time || !gpu_latency || !gpu_bytes || !waits_get_metrics() ||
        !allocations_get_metrics()) {
        *why_not = "another component has taken the names of its metrics";
        return TMR_UNAVAILABLE;
    }
    tmr_metric_keep_histogram(gpu_time);
    tmr_metric_keep_histogram(gpu_latency);
    *why_not = when_gpu_starts(ACTIVITY, start_tracing);
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void stop(void *context, void *lap, tmr_node *node) {
    if (load_relaxed(&gpu_phase) == GPU_FAILED)
        tmr_node_flag(node, "partial");
}

static void flush(void *context) {
    tracer_flush();
    publish_tally(false);
}

static void reset(void *context) {
    tracer_reset();
    allocations_reset();
    tally.traced = tally.timed = tally.invalid = tally.lost = 0;
    tally.dropped_by_cupti = tally.kernels_lost = 0;
}

static void finalize(void *context) {
    gpu_warn_if_never_started();
    tracer_finish();
    publish_tally(true);
}

const tmr_component cupti_activity_component = {
    .size = sizeof(tmr_component),
    .name = ACTIVITY,
    .description = "GPU time of kernels, copies and memsets",
    .finalize_priority = -100,
    .init = init,
    .stop = stop,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .settings = activity_settings,
    .survives_fork = gpu_survives_fork,
};
