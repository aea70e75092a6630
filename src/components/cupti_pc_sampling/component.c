/* Samples of the instructions in kernels, by source line and by what they wait for. */
#include "components/builtin.h"
#include "components/cupti_pc_sampling/recording.h"
#include "components/cupti_pc_sampling/shares.h"
#include "components/gpu_settings.h"
#include "formats/label.h"
#include "gpu/listeners.h"
#include "gpu/modules.h"
#include "gpu/vendors/vendors.h"
#include "paths/gpu_caller.h"
#include "support/locks.h"

#define PC_SAMPLING "cupti_pc_sampling"

static _Atomic bool is_ready, has_sampled, has_lost_samples;
static _Atomic(const char *) why_no_lines;

/* For places, shares and recording. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static const struct sampling_operations *sampling(void) {
    return gpu_backend()->sampling;
}

/* ---- Launches ---- */

struct note {
    tmr_node *region; /* NULL if the component is not asked for there */
    bool is_sampled;
};

static THREAD_LOCAL struct note this_call;

/* Before the tracer's turn, so that the set-up is no part of a launch's latency. */
static void on_enter(const struct gpu_call *call) {
    tmr_node *region =
        call->kind <= CALL_GRAPH && !call->own ? tmr_locate_work(PC_SAMPLING, NULL) : NULL;
    this_call = (struct note){region, region && sampling()->cover(call->context, region)};
    if (this_call.is_sampled && !has_sampled)
        has_sampled = true;
}

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    struct note *note = scratch;
    note->region = gpu_caller_in(this_call.region, call->correlation);
    note->is_sampled = this_call.is_sampled;
    return note->is_sampled ? note->region : NULL;
}

static void on_lost(const struct launch *launch, const void *scratch) {
    const struct note *note = scratch;
    if (note->region && has_sampled)
        record_missing_samples(note->region);
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    const struct note *note = scratch ? scratch : &(struct note){0};
    if (!record->kernel || !has_sampled)
        return;
    if (note->region && !note->is_sampled) {
        record_missing_samples(note->region);
        return;
    }
    HOLD_MUTEX(&lock);
    if (!shares_add_time(record->kernel, note->region ? record->node : NULL,
                         record->end - record->start))
        has_lost_samples = true;
}

/* ---- Samples ---- */

static void tell_of_missing_lines(const struct instruction_samples *samples) {
    static bool has_told;
    const char *why = why_no_lines       ? why_no_lines
                      : !samples->module ? "its code was loaded before " PC_SAMPLING
                                           " started; start that before any kernel is used"
                      : samples->module->image.has_lines
                          ? NULL
                          : "compile with nvcc's -lineinfo or clang's "
                            "-gline-tables-only";
    if (!why || has_told)
        return;
    has_told = true;
    struct buffer example = {0};
    label_add(&example, samples->function->readable, true, LABEL_IN_MESSAGE);
    tmr_diagnose(TMR_WARNING, "gpu_no_lines",
                 "some kernels show instructions' offsets in place of lines, such as %s: %s",
                 buffer_text(&example), why);
    buffer_release(&example);
}

static void on_samples(const struct instruction_samples *samples) {
    HOLD_MUTEX(&lock);
    tell_of_missing_lines(samples);
    if (!places_add(samples))
        has_lost_samples = true;
}

static void on_samples_lost(void) {
    has_lost_samples = true;
}

static void flag_loss(tmr_node *kernel) {
    record_missing_samples(kernel);
    tmr_node_warn(kernel, "lost_samples", "gpu_samples_lost", SAMPLES_LOST_MESSAGE);
}

/* Nothing says whose samples were lost, so all kernels that have run are flagged. */
static void settle(bool is_last_time) {
    HOLD_MUTEX(&lock);
    record_samples(is_last_time);
    if (has_lost_samples)
        shares_visit_nodes(flag_loss);
}

/* ---- The hooks ---- */

static const char *listen(void) {
    /* After the counters, which get the hardware if both are asked for. */
    static struct gpu_listener listener = {1, on_enter, .sampled = on_samples,
                                           .samples_lost = on_samples_lost};
    static struct trace_consumer consumer = {sizeof(struct note), .describe = describe,
                                             .completed = on_completed, .lost = on_lost,
                                             .doubtful = on_lost};
    const char *why_not = gpu_prepare_samples();
    if (why_not || (why_not = gpu_trace(&consumer)))
        return why_not;
    why_no_lines = modules_keep(gpu_backend(), MODULES_FOR_LINES);
    gpu_listen(&listener);
    is_ready = true;
    return NULL;
}

static tmr_status init(void *context, const char **why_not) {
    *why_not = recording_init() ? when_gpu_starts(PC_SAMPLING, listen)
                                : "the program has another metric of the name " GPU_SAMPLES_METRIC
                                  ", or of a name that begins with stall_";
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void flush(void *context) {
    if (!is_ready)
        return;
    sampling()->fetch();
    tracer_flush();
    settle(false);
}

/* Only stopping brings in the samples that are on their way, and which must be dropped too. */
static void reset(void *context) {
    if (!is_ready)
        return;
    sampling()->stop(false);
    tracer_reset();
    HOLD_MUTEX(&lock);
    places_forget();
    shares_forget();
    has_lost_samples = false;
}

static void finalize(void *context) {
    gpu_warn_if_never_started();
    if (!is_ready)
        return;
    sampling()->stop(true);
    tracer_finish();
    settle(true);
}

const tmr_component cupti_pc_sampling_component = {
    .size = sizeof(tmr_component),
    .name = PC_SAMPLING,
    .description = "the source lines in kernels, and what they wait for",
    .finalize_priority = -140,
    .init = init,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .settings = pc_sampling_settings,
    .survives_fork = gpu_survives_fork,
};
