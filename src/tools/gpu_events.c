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
static _Atomic bool tracing;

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
    if (loaded)
        modules_add(gpu_backend(), module);
    publisher->event(&(tmr_event){sizeof(tmr_event), TMR_DOMAIN_MODULE,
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

static const char *listen(void) {
    /* First, so that a tool's callback is no part of what the others measure. */
    static struct gpu_listener listener = {INT_MIN, on_call, on_call, .module = on_module};
    if (!gpu_attach())
        gpu_listen(&listener);
    return gpu_attach();
}

static const char *listen_and_trace(void) {
    static struct trace_consumer consumer = {sizeof(struct origin), .outlasts_reset = true,
                                             .describe = describe, .completed = on_completed};
    tracing = !listen();
    return gpu_trace(&consumer);
}

const char *gpu_events_start(const struct publisher *to, bool with_completions) {
    publisher = to;
    return when_gpu_starts("the tools' view of the GPU",
                           with_completions ? listen_and_trace : listen);
}

void gpu_events_flush(void) {
    tracer_flush();
}

void gpu_events_finish(void) {
    if (tracing && gpu_is_usable())
        tracer_finish();
}
