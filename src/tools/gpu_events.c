#include "tools/gpu_events.h"

#include "gpu/cuda/demangle.h"
#include "gpu/cuda/modules.h"
#include "gpu/cuda/subscriber.h"
#include "gpu/cuda/tracer.h"
#include "runtime/diagnostics.h"
#include "runtime/lifecycle.h"
#include "support/cuda_start.h"
#include "tools/subscriptions.h"
#include "tools/user_ids.h"

static _Atomic bool tracing;

static void on_call(const struct gpu_call *call) {
    bool launches = call->kind == CALL_KERNEL || call->kind == CALL_GRAPH;
    tmr_domain domain = launches ? TMR_DOMAIN_LAUNCH : TMR_DOMAIN_MEMORY;
    if (call->own || !subscribers_want(domain) || runtime_is_stopped())
        return;
    struct decoded_call decoded;
    call_decode(call, &decoded);
    uint64_t user_id = user_id_top() ? *user_id_top() : 0; /* a callback may change the stack */
    decoded.call.user_id = user_id_top() ? &user_id : NULL;
    tmr_phase phase =
        call->data->callbackSite == CUPTI_API_ENTER ? TMR_PHASE_ENTER : TMR_PHASE_EXIT;
    publish_event(&(tmr_event){sizeof(tmr_event), domain, phase, tmr_locate_work(NULL, NULL),
                               .call = &decoded.call});
}

static void on_module(const tmr_module *module, bool loaded) {
    if (loaded)
        modules_add(module);
    publish_event(&(tmr_event){sizeof(tmr_event), TMR_DOMAIN_MODULE,
                               loaded ? TMR_PHASE_ENTER : TMR_PHASE_EXIT,
                               tmr_locate_work(NULL, NULL), .module = module});
    if (!loaded)
        modules_remove(module);
}

tmr_status tmr_launch_module(const tmr_gpu_call *call, uint32_t *module_id) {
    if (!call || !module_id)
        return refuse_null(__func__);
    uint32_t id = 0;
    if (!call->kernel || !modules_find(call->context, call->kernel->mangled_name, &id))
        return TMR_ABSENT;
    *module_id = id;
    return TMR_OK;
}

static void describe(struct launch *launch) {
    const uint64_t *user_id = user_id_top();
    launch->has_user_id = user_id != NULL;
    launch->user_id = user_id ? *user_id : 0;
    launch->node = tmr_locate_work(NULL, NULL);
}

static void on_completed(const struct launch *launch, const struct gpu_record *record) {
    if (!subscribers_want(COMPLETIONS))
        return;
    const struct gpu_shape *shape = &record->shape;
    const struct kernel_name *name =
        record->kind == CALL_KERNEL ? kernel_name_of(record->name) : NULL;
    tmr_kernel kernel = {sizeof kernel, NULL, name ? name->readable : "", name ? name->mangled : "",
                         .dynamic_shared_bytes = shape->dynamic_shared};
    memcpy(kernel.grid, shape->grid, sizeof kernel.grid);
    memcpy(kernel.block, shape->block, sizeof kernel.block);
    publish_completion(&(tmr_completion){
        .size = sizeof(tmr_completion),
        .kind = (tmr_gpu_kind)record->kind,
        .correlation = record->correlation,
        .user_id = launch && launch->has_user_id ? &launch->user_id : NULL,
        .node = launch ? launch->node : NULL,
        .captured_in = record->captured_in,
        .kernel = record->kind == CALL_KERNEL ? &kernel : NULL,
        .bytes = record->kind == CALL_KERNEL ? NULL : &record->bytes,
        .device = shape->device,
        .stream_id = shape->stream,
        .start = record->start,
        .end = record->end,
    });
}

static const char *listen(void) {
    static const struct gpu_listener listener = {
        .enter = on_call, .exit = on_call, .module = on_module};
    if (!gpu_attach())
        gpu_listen(LISTENER_TOOLS, &listener);
    return gpu_attach();
}

static const char *listen_and_trace(void) {
    static const struct trace_consumer consumer = {.describe = describe, .completed = on_completed};
    tracing = !listen();
    return tracer_start(CONSUMER_TOOLS, &consumer);
}

const char *gpu_events_start(bool with_completions) {
    return when_cuda_starts("the tools' view of the GPU",
                            with_completions ? listen_and_trace : listen);
}

void gpu_events_flush(void) {
    records_flush();
}

void gpu_events_finish(void) {
    if (tracing && gpu_is_usable())
        tracer_finish();
}
