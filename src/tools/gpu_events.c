#include "tools/gpu_events.h"

#include "core/diagnostics.h"
#include "core/state.h"
#include "gpu/listeners.h"
#include "gpu/modules.h"
#include "gpu/state.h"
#include "gpu/vendors/vendors.h"
#include "tools/user_ids.h"

#include <limits.h>
#include <string.h>

/* What a launch's completions repeat of it. */
struct origin {
    tmr_node *node;
    uint64_t user_id;
    bool has_user_id;
};

static _Atomic(const struct publisher *) publisher;
static _Atomic bool tracing, sampling;

/* ---- Calls and modules ---- */

static void on_call(const struct gpu_call *call) {
    bool launches = call->kind == CALL_KERNEL || call->kind == CALL_GRAPH;
    tmr_domain domain = launches ? TMR_DOMAIN_LAUNCH : TMR_DOMAIN_MEMORY;
    if (call->own || !publisher->is_wanted(domain) || process_is_stopped())
        return;
    struct decoded_call decoded;
    call_decode(call, &decoded);
    uint64_t user_id = user_id_top() ? *user_id_top() : 0; /* a callback may change the stack */
    decoded.call.user_id = user_id_top() ? &user_id : NULL;
    tmr_phase phase = call->has_returned ? TMR_PHASE_EXIT : TMR_PHASE_ENTER;
    publisher->event(&(tmr_event){sizeof(tmr_event), domain, phase, tmr_locate_work(NULL, NULL),
                                  .call = &decoded.call});
}

static void on_module(const tmr_module *module, bool loaded) {
    publisher->event(&(tmr_event){sizeof(tmr_event), TMR_DOMAIN_MODULE,
                                  loaded ? TMR_PHASE_ENTER : TMR_PHASE_EXIT,
                                  tmr_locate_work(NULL, NULL), .module = module});
}

/* ---- A launch's code ---- */

tmr_status tmr_launch_module(const tmr_gpu_call *call, uint32_t *module_id) {
    if (!call || !module_id)
        return refuse_null(__func__);
    HOLD_MODULE(module, module_of_launch(call));
    if (module)
        *module_id = module->id;
    return module ? TMR_OK : TMR_ABSENT;
}

tmr_status tmr_launch_offset(const tmr_gpu_call *call, uint64_t *offset) {
    if (!call || !offset)
        return refuse_null(__func__);
    HOLD_MODULE(module, module_of_launch(call));
    if (module)
        *offset = image_find_function(&module->image, call->kernel->mangled_name)->offset;
    return module ? TMR_OK : TMR_ABSENT;
}

/* ---- Samples ---- */

static void cover_launch(const struct gpu_call *call) {
    if (call->kind <= CALL_GRAPH && !call->own && publisher->is_wanted(SAMPLES))
        (void)gpu_backend()->sampling->cover(call->context, tmr_locate_work(NULL, NULL));
}

static void on_samples(const struct instruction_samples *samples) {
    for (size_t i = 0; i < samples->count && samples->module; i++)
        publisher->sample(&(tmr_gpu_sample){sizeof(tmr_gpu_sample), samples->module->id,
                                            samples->offset_in_image, samples->counts[i].cause,
                                            samples->counts[i].samples});
}

static void on_samples_lost(void) {
    warn("gpu_samples_lost", SAMPLES_LOST_MESSAGE);
}

/* ---- Completions ---- */

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    struct origin *origin = scratch;
    const uint64_t *user_id = user_id_top();
    origin->node = tmr_locate_work(NULL, NULL);
    origin->user_id = user_id ? *user_id : 0;
    origin->has_user_id = user_id != NULL;
    return NULL;
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    if (!publisher->is_wanted(COMPLETIONS))
        return;
    const struct gpu_shape *shape = &record->shape;
    const struct origin *origin = scratch;
    tmr_kernel kernel = {sizeof kernel, NULL, record->name,
                         record->kernel ? record->kernel->mangled : NULL,
                         .dynamic_shared_bytes = shape->dynamic_shared};
    memcpy(kernel.grid, shape->grid, sizeof kernel.grid);
    memcpy(kernel.block, shape->block, sizeof kernel.block);
    publisher->completion(&(tmr_completion){
        .size = sizeof(tmr_completion),
        .kind = (tmr_gpu_kind)record->kind,
        .correlation = record->correlation,
        .user_id = origin && origin->has_user_id ? &origin->user_id : NULL,
        .node = origin ? origin->node : NULL,
        .captured_in = record->captured_in,
        .kernel = record->kernel ? &kernel : NULL,
        .bytes = record->kernel ? NULL : &record->bytes,
        .device = shape->device,
        .stream_id = shape->stream,
        .start = record->start,
        .end = record->end,
    });
}

/* ---- Start and finish ---- */

static const char *listen(void) {
    /* First, so that a tool's callback is no part of what the others measure. */
    static struct gpu_listener listener = {INT_MIN, on_call, on_call, .module = on_module};
    if (gpu_attach())
        return gpu_attach();
    (void)modules_keep(gpu_backend(), MODULES_FOR_LAUNCHES);
    gpu_listen(&listener);
    return NULL;
}

static const char *listen_and_trace(void) {
    static struct trace_consumer consumer = {sizeof(struct origin), .outlasts_reset = true,
                                             .describe = describe, .completed = on_completed};
    tracing = !listen();
    return gpu_trace(&consumer);
}

static const char *listen_for_samples(void) {
    /* After the counters, which get the hardware if both are asked for. */
    static struct gpu_listener listener = {1, cover_launch, .sampled = on_samples,
                                           .samples_lost = on_samples_lost};
    const char *why_not = gpu_prepare_samples();
    if (why_not || (why_not = modules_keep(gpu_backend(), MODULES_FOR_SAMPLES)))
        return why_not;
    gpu_listen(&listener);
    sampling = true;
    return NULL;
}

const char *gpu_events_start(const struct publisher *to, unsigned wanted) {
    publisher = to;
    const char *why_not = when_gpu_starts("the tools' view of the GPU",
                                          wanted & COMPLETIONS ? listen_and_trace : listen);
    return !why_not && (wanted & SAMPLES)
               ? when_gpu_starts("the tools' view of GPU samples", listen_for_samples)
               : why_not;
}

void gpu_events_flush(void) {
    if (sampling)
        gpu_backend()->sampling->fetch();
    if (tracing && publisher->is_wanted(COMPLETIONS))
        tracer_flush();
}

void gpu_events_finish(void) {
    if (sampling)
        gpu_backend()->sampling->stop(true);
    if (tracing && gpu_is_usable())
        tracer_finish();
}
