/* GPU counters sampled at fixed times, and split over the kernels and copies that ran meanwhile.
 * Nothing waits for the GPU and nothing runs twice, so the values are estimates. */
#include "components/builtin.h"
#include "components/cupti_pm_sampling/devices.h"
#include "components/gpu_settings.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/sampler.h"
#include "gpu/listeners.h"
#include "gpu/state.h"
#include "gpu/vendors/vendors.h"
#include "paths/gpu_caller.h"
#include "support/clock.h"
#include "support/helper_thread.h"
#include "support/locks.h"

enum {
    READS_PER_FETCH = 16
};

static struct metric_set metrics;
static uint64_t interval;
static _Atomic bool finished;

/* ---- The thread that reads the samples before they overflow ---- */

/* Held while the thread works, so that it is not inside CUPTI when CUDA ends. */
static pthread_mutex_t reader_lock = PTHREAD_MUTEX_INITIALIZER;

/* Records are fetched now and then, because the samples that they need do not last. */
static void *read_samples(void *unused) {
    (void)pthread_setname_np(pthread_self(), "tmr sampler");
    for (unsigned reads = 1;; reads++) {
        clock_sleep(SAMPLES_PER_READ * interval);
        HOLD_MUTEX(&reader_lock);
        if (finished)
            return unused;
        if (reads % READS_PER_FETCH == 0)
            tracer_flush();
        devices_settle(false);
    }
}

/* At the first launch, since a thread would not carry over to the child of an earlier fork. */
static void start_reader(void) {
    pthread_t thread;
    if (helper_thread_start(&thread, read_samples) == 0)
        (void)pthread_detach(thread);
    else
        tmr_diagnose(TMR_CRITICAL, "gpu_counters_unavailable",
                     SAMPLING " will lose samples: no thread could be started to read them");
}

/* ---- What CUDA does ---- */

static void on_enter(const struct gpu_call *call) {
    uint32_t device = 0;
    tmr_node *node =
        call_gives_work(call) && !call->own && !finished ? tmr_locate_work(SAMPLING, NULL) : NULL;
    if (!node || !call->context || gpu_is_capturing() || !context_device(call->context, &device))
        return;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start_reader);
    uint64_t waited = device_start(device);
    if (waited > 0)
        tmr_tool_time_add(node, waited);
}

static void before_context_ends(void *context) {
    uint32_t device = 0;
    if (context_device(context, &device))
        device_stop(device);
}

static void stop_sampling(void) {
    if (!finished && gpu_is_usable() && !gpu_is_capturing())
        contexts_wait();
    HOLD_MUTEX(&reader_lock);
    finished = true;
    for (uint32_t device = 0; device < MOST_DEVICES; device++)
        device_stop(device);
}

/* ---- Traced work, whose scratch bytes hold the region if it is to be sampled ---- */

static tmr_node *region_in(const void *scratch) {
    return scratch ? *(tmr_node *const *)scratch : NULL;
}

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    *(tmr_node **)scratch = gpu_caller_in(tmr_locate_work(SAMPLING, NULL), call->correlation);
    return any_device_has_sampled() ? region_in(scratch) : NULL;
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    tmr_node *region = region_in(scratch);
    tmr_node *node = region && device_has_sampled(record->shape.device) ? record->node : NULL;
    if (region && !node)
        metric_set_record_gap(&metrics, region);
    device_add_work(record->shape.device, node, record->start, record->end);
}

static void on_lost(const struct launch *launch, const void *scratch) {
    if (region_in(scratch) && launch->kind <= CALL_GRAPH)
        metric_set_record_gap(&metrics, region_in(scratch));
}

/* ---- The hooks ---- */

static const char *listen(void) {
    static struct gpu_listener listener = {.enter = on_enter,
                                           .before_context_ends = before_context_ends,
                                           .before_driver_ends = stop_sampling};
    static struct trace_consumer consumer = {sizeof(tmr_node *), .describe = describe,
                                             .completed = on_completed, .lost = on_lost,
                                             .doubtful = on_lost};
    if (gpu_attach())
        return gpu_attach();
    if (!cuda.has_sampling)
        return "this libcupti cannot sample; use one from CUDA 12.6 Update 2 or later";
    const char *why_not = gpu_trace(&consumer);
    if (!why_not)
        gpu_listen(&listener);
    return why_not;
}

static tmr_status init(void *context, const char **why_not) {
    metric_set_parse(&metrics, tmr_setting_get(METRICS_SETTING), 0);
    devices_configure(&metrics, interval = tmr_setting_number(SAMPLE_INTERVAL_SETTING));
    if (metrics.count == 0)
        *why_not = METRICS_SETTING " names no metric";
    else if (metrics.parts & PART_FLOPS)
        *why_not = "flops cannot be sampled; use cupti_perfworks";
    else
        *why_not = when_gpu_starts(SAMPLING, listen);
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void flush(void *context) {
    tracer_flush();
    devices_settle(false);
}

static void reset(void *context) {
    tracer_reset();
    devices_forget_work();
}

static void finalize(void *context) {
    gpu_warn_if_never_started();
    stop_sampling();
    tracer_finish();
    devices_settle(true);
}

const tmr_component cupti_pm_sampling_component = {
    .size = sizeof(tmr_component),
    .name = SAMPLING,
    .description = "GPU hardware counters, estimated from samples",
    .finalize_priority = -150,
    .init = init,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .settings = pm_sampling_settings,
    .survives_fork = gpu_survives_fork,
};
