/* Kernels, copies and memsets, as children of the region that launched them. A region itself costs
 * no CUPTI call.
 *
 * This file follows launches to their records. From those, settling.h finds busy and idle time,
 * and estimates.h makes up for the launches that were not timed. */
#include "components/builtin.h"
#include "components/cupti_activity/allocations.h"
#include "components/cupti_activity/forecast.h"
#include "components/cupti_activity/settling.h"
#include "components/cupti_activity/traced_region.h"
#include "components/cupti_activity/untimed.h"
#include "components/cupti_activity/waits.h"
#include "components/gpu_settings.h"
#include "gpu/state.h"
#include "gpu/vendors/vendors.h"
#include "gpu/windows.h"
#include "paths/gpu_caller.h"
#include "paths/sightings.h"
#include "support/fast_clock.h"
#include "support/parse.h"

static _Atomic bool tracing;
static uint64_t timed_share;

/* A kernel launch is traced when it is made. Other calls have any number of records, so each of
 * those is traced when it comes. */
static struct {
    _Atomic uint64_t traced, timed, invalid, lost;
    _Atomic uint64_t dropped_by_cupti, kernels_lost; /* of all launches, traced or not */
} tally;

/* ---- Launches ---- */

/* A launch's scratch bytes. Another consumer may be the one that has given it a region. */
struct request {
    struct site *site;
    bool is_described; /* false after a reset */
    bool is_traced, is_adopted, is_witness, is_sampled;

    /* These say nothing of where its records belong. */
    struct trail *trail;
    uint64_t unseen_until;
};

static bool is_traced(const struct request *request) {
    return request && request->is_traced;
}

static bool is_traced_kernel(const struct launch *launch, const struct request *request) {
    return is_traced(request) && launch->kind == CALL_KERNEL;
}

static HOT tmr_node *describe(const struct gpu_call *call, void *scratch) {
    if (trails_take_flush_request() || settling_take_flush_request()) {
        tracer_flush();
        settling_advance();
    }
    struct request *request = scratch;
    request->is_described = true;
    request->trail = trail_note_launch();
    request->unseen_until = timed_share < WHOLE_SHARE ? forecast_others_unseen_until() : 0;
    struct timing timing = windows_timing_of_call();
    request->is_sampled = timing.is_sampled;
    request->is_witness = timing.role == WITNESS;
    if (request->is_witness)
        return NULL;
    tmr_node *requester = NULL;
    tmr_node *region = gpu_caller_in(tmr_locate_work(ACTIVITY, &requester), call->correlation);
    request->site = untimed_site_of_call();
    request->is_traced = region != NULL;
    request->is_adopted = requester && !tmr_here();
    tally.traced += region && call->kind == CALL_KERNEL;
    return region;
}

/* The device ran work of which tmr may never hear. */
static void doubt_idle_time(const struct launch *launch, const struct request *request) {
    if (launch && request && request->is_described && launch->entered > 0)
        settling_doubt(launch->entered);
}

static void on_withdrawn(const struct launch *launch, const void *request) {
    tally.traced -= is_traced_kernel(launch, request);
}

/* A copy may rightly have no record: one of no bytes, or within the host. */
static void on_lost(const struct launch *launch, const void *request) {
    tally.kernels_lost += launch->kind == CALL_KERNEL;
    tally.lost += is_traced_kernel(launch, request);
    if (launch->kind != CALL_KERNEL && launch->kind != CALL_GRAPH)
        return;
    doubt_idle_time(launch, request);
    if (is_traced(request))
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
    doubt_idle_time(launch, request);
    if (is_traced(request))
        tmr_node_flag(launch->region, "partial");
}

/* ---- Records ---- */

static void record_latency(tmr_node *node, const struct launch *launch,
                           const struct gpu_record *record) {
    if (launch->entered > 0 && record->start >= launch->entered)
        tmr_node_record(node, work_metrics[GPU_LATENCY], (double)(record->start - launch->entered));
    else
        tmr_node_warn(node, "bad_latency", "gpu_bad_latency",
                      "%.80s (CUDA context %u) started before its launch by CUPTI's clocks; such "
                      "latencies are left out",
                      tmr_node_label(node), record->context_id);
}

static void record_lap(tmr_node *node, const struct launch *launch,
                       const struct gpu_record *record) {
    if (record->kind != CALL_KERNEL)
        tmr_node_record(node, work_metrics[GPU_BYTES], (double)record->bytes);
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
    tmr_node_record(node, work_metrics[GPU_TIME], (double)(record->end - record->start));
    if (record->serialized)
        tmr_node_flag(node, "distorted");
    if (record->replayed)
        tmr_node_flag(node, "replayed");
    else if (launch && record->kind == CALL_KERNEL && !record->in_body)
        record_latency(node, launch, record);
}

static void record_traced(const struct launch *launch, const struct request *request,
                          const struct gpu_record *record) {
    tally.traced += !launch || launch->kind != CALL_KERNEL || launch->has_records;
    if (!record->node) {
        tally.lost++;
        return;
    }
    if (launch && request->is_adopted)
        tmr_node_flag(record->node, "adopted");
    record_lap(record->node, launch, record);
}

static void add_to_sample(const struct request *request, tmr_node *node,
                          const struct launch *launch, const struct gpu_record *record) {
    struct site *site = request->site;
    if (!launch->has_records)
        estimates_count_timed(site, request->is_sampled);
    estimates_count_record(site, node);
    if (record->kind != CALL_KERNEL)
        estimates_add(site, node, GPU_BYTES, (double)record->bytes);
    if (record->start > 0)
        estimates_add(site, node, GPU_TIME, (double)(record->end - record->start));
}

/* The two clocks drift apart, so each launch compares them anew. A body's may be long past. */
static uint64_t regions_ahead(const struct launch *launch, const struct gpu_record *record) {
    return launch && launch->entered > 0 && !record->in_body
               ? launch->entered_by_regions - launch->entered
               : fast_clock_now() - gpu_backend()->now();
}

/* Work that nobody asked for keeps the device busy too. */
static void add_to_device(tmr_node *node, const struct launch *launch,
                          const struct request *request, const struct gpu_record *record) {
    if (record->start == 0) {
        doubt_idle_time(launch, request);
        return;
    }
    tmr_node *region = launch ? launch->region : tmr_node_unplaced();
    settling_add(&(struct device_work){
        .start = record->start,
        .end = record->end,
        .node = node,
        .region = request->is_traced ? region : NULL,
        .trail = request->trail,
        .site = request->site,
        .regions_ahead = regions_ahead(launch, record),
        .unseen_until = request->unseen_until,
        .window = launch && !record->in_body ? launch->window : ANY_WINDOW,
        .device = (uint16_t)record->shape.device,
        .is_witness = request->is_witness,
        .is_sampled = request->is_sampled,
    });
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    static const struct request stray = {.is_traced = true};
    static const struct request none;
    if (!launch && !record->node)
        return;
    const struct request *request = !launch ? &stray : scratch ? scratch : &none;
    tmr_node *node = request->is_traced ? record->node : NULL;
    if (request->is_traced)
        record_traced(launch, request, record);
    if (launch && request->site)
        add_to_sample(request, node, launch, record);
    add_to_device(node, launch, request, record);
}

/* ---- Regions ---- */

static void flag_as_partial(tmr_node *region) {
    if (region)
        tmr_node_flag(region, "partial");
}

/* The thread's trail has ended in the region that was open at the failure. */
static OUT_OF_LINE void flag_after_failure(void) {
    flag_as_partial(trail_last_region());
    flag_as_partial(traced_region());
}

static void on_region_changed(void *unused, tmr_node *region, int is_left_out, uint64_t time) {
    enum gpu_phase phase = load_relaxed(&gpu_phase);
    if (LIKELY(phase == GPU_USABLE))
        trail_add_stay(is_left_out ? LEFT_OUT : region, time);
    else if (phase == GPU_FAILED)
        flag_after_failure();
}

/* ---- Before a snapshot ---- */

/* Of the records that CUPTI dropped, those of kernel launches are missed in the end anyway. */
static void publish_tally(bool final) {
    uint64_t missed_anyway = tally.kernels_lost;
    uint64_t unseen = final && tally.dropped_by_cupti > missed_anyway
                          ? tally.dropped_by_cupti - missed_anyway
                          : 0;
    tmr_tally("gpu_timed", tally.timed);
    tmr_tally("gpu_invalid", tally.invalid);
    tmr_tally("gpu_dropped", tally.lost + unseen);
    tmr_tally("gpu_traced", tally.traced + unseen);
}

static void publish(bool final) {
    if (!tracing)
        return;
    if (gpu_phase == GPU_FAILED)
        flag_after_failure();
    settling_advance();
    if (timed_share < WHOLE_SHARE)
        tmr_tally("gpu_estimated", estimates_record(forecast_device_time(), final));
    publish_tally(final);
    allocations_publish_peaks();
}

/* ---- The hooks ---- */

static const char *start_tracing(void) {
    static struct trace_consumer consumer = {
        .scratch_size = sizeof(struct request),
        .incidental_size = sizeof(struct request) - offsetof(struct request, trail),
        .wants_strays = true,
        .takes_windows = true,
        .describe = describe,
        .withdrawn = on_withdrawn,
        .completed = on_completed,
        .dropped = on_dropped,
        .lost = on_lost,
        .doubtful = on_doubtful,
    };
    const char *why_not = gpu_trace(&consumer);
    if (why_not)
        return why_not;
    tmr_follow_threads(on_region_changed, NULL);
    sightings_want();
    waits_listen();
    allocations_listen();
    if (timed_share < WHOLE_SHARE) {
        untimed_listen();
        windows_begin(gpu_backend(), timed_share);
    }
    tracing = true;
    return NULL;
}

static tmr_status init(void *context, const char **why_not) {
    if (!work_metrics_get() || !waits_get_metrics() || !allocations_get_metrics()) {
        *why_not = "another component has taken the names of its metrics";
        return TMR_UNAVAILABLE;
    }
    timed_share = tmr_setting_number(TIMED_SHARE_SETTING);
    *why_not = when_gpu_starts(ACTIVITY, start_tracing);
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void flush(void *context) {
    tracer_flush();
    publish(false);
}

static void reset(void *context) {
    tracer_reset();
    settling_reset(tracing && gpu_is_usable() ? gpu_backend()->now() : 0);
    estimates_reset();
    forecast_reset();
    allocations_reset();
    tally.traced = tally.timed = tally.invalid = tally.lost = 0;
    tally.dropped_by_cupti = tally.kernels_lost = 0;
}

static void finalize(void *context) {
    gpu_warn_if_never_started();
    tracer_finish();
    publish(true);
}

const tmr_component cupti_activity_component = {
    .size = sizeof(tmr_component),
    .name = ACTIVITY,
    .description = "GPU work, idle time, waits and memory",
    .finalize_priority = -100,
    .init = init,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .settings = activity_settings,
    .survives_fork = gpu_survives_fork,
};
