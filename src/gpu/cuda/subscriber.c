#include "gpu/cuda/subscriber.h"

#include "gpu/cuda/body_budget.h"
#include "gpu/cuda/calls.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/cubin.h"
#include "gpu/cuda/graphs.h"
#include "gpu/cuda/records.h"
#include "gpu/cuda/stopwatch.h"
#include "gpu/cuda/tracing.h"
#include "gpu/cuda_start.h"
#include "gpu/graph_nodes.h"
#include "gpu/ledger.h"
#include "gpu/listeners.h"
#include "gpu/modules.h"
#include "gpu/state.h"
#include "support/guard.h"
#include "support/procfs.h"
#include "symbols/demangle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <tmr/component.h>

static _Atomic bool started;
static _Atomic bool has_forked; /* so CUDA may well be left to another process */
static CUpti_SubscriberHandle subscriber;
static char why_not[256];

/* The call that this thread is in. One that makes a graph's node is being captured. */
static THREAD_LOCAL enum {
    OUTSIDE,
    GIVING_WORK,
    CAPTURED
} this_call;

static bool is_listening(void) {
    enum gpu_phase phase = load_acquire(&gpu_phase);
    return phase == GPU_USABLE || phase == GPU_ENDING;
}

/* ---- The end ---- */

static void on_exit_before_cuda(void) {
    GUARD_THREAD();
    if (gpu_is_usable())
        TELL_LISTENERS(before_driver_ends, ());
    (void)atomic_compare_exchange_strong(&gpu_phase, &(enum gpu_phase){GPU_USABLE}, GPU_ENDING);
}

/* CUPTI tells nothing of a failed cuInit, and to try it here would start CUDA. */
void subscriber_warn_if_never_started(void) {
    if (!atomic_exchange(&started, true) && is_listening() && !has_forked)
        tmr_diagnose(TMR_WARNING, "no_gpu",
                     "nothing was measured on the GPU, because CUDA never started; if the program "
                     "uses it, check nvidia-smi and CUDA_VISIBLE_DEVICES");
}

void subscriber_precede_exit_handlers(void) {
    (void)atexit(on_exit_before_cuda);
}

/* ---- Callbacks ---- */

static CUresult result_of(const CUpti_CallbackData *data) {
    return *(const CUresult *)data->functionReturnValue;
}

static HOT void on_work(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    if (data->callbackSite == CUPTI_API_ENTER && data->context && gpu_is_usable() &&
        contexts_add(data->context))
        PRECEDE_EXIT_HANDLERS_ONCE();
    struct gpu_call call = call_from_callback(id, data);
    if (!call.has_returned) {
        TELL_LISTENERS(enter, (&call));
        this_call = call.kind == CALL_GRAPH && !gpu_is_capturing() ? OUTSIDE : GIVING_WORK;
    } else {
        call.captured = this_call == CAPTURED;
        this_call = OUTSIDE;
        TELL_LISTENERS(exit, (&call));
    }
}

static void begin_capture(void) {
    TELL_LISTENERS(before_any_capture, ());
    if (atomic_fetch_add(&gpu_open_captures, 1) > 0)
        return;
    TELL_LISTENERS(before_capture, ());
    body_budget_before_capture();
}

/* One that began before we subscribed was not counted. */
static void end_capture(void) {
    int open = load_relaxed(&gpu_open_captures);
    while (open > 0 && !atomic_compare_exchange_weak(&gpu_open_captures, &open, open - 1))
        ;
}

/* Here, since no flush is allowed once the context's destruction has begun. */
static void before_teardown(enum gpu_call_kind kind, const void *params) {
    size_t cursor = 0;
    for (CUcontext context; (context = contexts_next(&cursor));) {
        uint32_t device = 0;
        bool ends =
            kind == CALL_DESTROY_CONTEXT
                ? context == ((const cuCtxDestroy_v2_params *)params)->ctx
                : context_device(context, &device) &&
                      (CUdevice)device == ((const cuDevicePrimaryCtxReset_v2_params *)params)->dev;
        if (ends) {
            context_wait(context);
            records_flush();
            tracing_end_context(context);
            TELL_LISTENERS(before_context_ends, (context));
            records_flush();
        }
    }
}

static void dispatch_call(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    bool entering = data->callbackSite == CUPTI_API_ENTER;
    switch (call_kind(id)) {
    case CALL_KERNEL:
    case CALL_GRAPH:
    case CALL_COPY:
    case CALL_FILL:
    case CALL_ALLOCATE:
    case CALL_FREE:
        on_work(id, data);
        break;
    case CALL_BEGIN_CAPTURE:
        if (entering)
            begin_capture();
        else if (result_of(data) != CUDA_SUCCESS)
            end_capture();
        break;
    case CALL_END_CAPTURE:
        if (!entering && result_of(data) != CUDA_ERROR_ILLEGAL_STATE)
            end_capture();
        break;
    case CALL_CHANGE_GRAPH:
        if (gpu_is_usable())
            graphs_on_change(data);
        if (gpu_is_usable() && !records_are_on())
            graph_nodes_forget_old(); /* no record can need them */
        break;
    case CALL_DESTROY_CONTEXT:
    case CALL_RESET_DEVICE:
        if (entering && gpu_is_usable() && !gpu_is_capturing())
            before_teardown(call_kind(id), data->functionParams);
        break;
    case CALL_RELEASE:
        if (entering && !gpu_calls_are_own)
            TELL_LISTENERS(before_release, ());
        break;
    case CALL_IGNORED:
        break;
    }
}

static void on_driver_call(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    bool is_watched = stopwatch_takes(id);
    if (is_watched && data->callbackSite == CUPTI_API_EXIT)
        stopwatch_stop(id, data, this_call == CAPTURED);
    dispatch_call(id, data);
    if (is_watched && data->callbackSite == CUPTI_API_ENTER)
        stopwatch_start();
}

static void on_module(const CUpti_ResourceData *data, bool loaded) {
    const CUpti_ModuleResourceData *raw = data->resourceDescriptor;
    tmr_module module = {sizeof module, raw->moduleId, data->context, raw->pCubin, raw->cubinSize};
    if (loaded)
        modules_add(&module);
    TELL_LISTENERS(module, (&module, loaded));
    if (loaded)
        tracing_on_module_loaded(&module);
    else
        modules_remove(&module);
}

static void on_resource(CUpti_CallbackId id, const CUpti_ResourceData *data) {
    const CUpti_GraphData *graph = data->resourceDescriptor;
    if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED && this_call != OUTSIDE) {
        this_call = CAPTURED;
        graphs_on_node_captured(graph->node);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED) {
        graphs_on_node_cloned(graph->node, graph->originalNode);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING) {
        graphs_on_node_destroyed(graph->node);
    } else if (id == CUPTI_CBID_RESOURCE_GRAPHEXEC_DESTROY_STARTING) {
        graphs_on_executable_destroyed(graph->graphExec);
    } else if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED ||
               id == CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING) {
        on_module(data, id == CUPTI_CBID_RESOURCE_MODULE_LOADED);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_CREATED) {
        store_relaxed(&started, true);
    } else if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) {
        TELL_LISTENERS(before_context_ends, (data->context));
        ledger_end_context(data->context);
        body_budget_close(data->context);
        contexts_remove(data->context);
    }
}

/* CUPTI has finalized itself. */
static void on_fatal_error(const CUpti_StateData *data) {
    const char *message = data->notification.message;
    tmr_diagnose(TMR_CRITICAL, "cupti_failed",
                 "GPU measurement has stopped, because CUPTI failed: %s",
                 message ? message : cupti_error_text(data->notification.result));
    gpu_phase = GPU_FAILED;
}

static HOT void CUPTIAPI on_callback(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void *data) {
    if (!is_listening())
        return;
    GUARD_THREAD();
    if (domain == CUPTI_CB_DOMAIN_DRIVER_API)
        on_driver_call(id, data);
    else if (domain == CUPTI_CB_DOMAIN_RESOURCE && gpu_is_usable())
        on_resource(id, data);
    else if (domain == CUPTI_CB_DOMAIN_STATE && id == CUPTI_CBID_STATE_FATAL_ERROR)
        on_fatal_error(data);
}

/* ---- Subscribing ---- */

static CUptiResult take_slot(char *holder, size_t size) {
    /* An injected tool subscribes only when CUDA starts, and must find the slot free then. */
    const char *injected = secure_getenv("CUDA_INJECTION64_PATH");
    if (injected && *injected && !injection_is_ours("CUDA_INJECTION64_PATH")) {
        (void)snprintf(holder, size, "%s", basename(injected));
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    }
#if CUPTI_API_VERSION >= CUPTI_13_0
    CUpti_SubscriberParams *names =
        CUPTI_PARAMS(CUpti_SubscriberParams, oldSubscriberSize, .subscriberName = "tmr",
                     .oldSubscriberName = holder, .oldSubscriberSize = size);
    if (cuda.cuptiSubscribe_v2)
        return cuda.cuptiSubscribe_v2(&subscriber, on_callback, NULL, names);
#endif
    return cuda.cuptiSubscribe(&subscriber, on_callback, NULL);
}

static CUptiResult enable_callbacks(void) {
    static const CUpti_CallbackId resource_events[] = {
        CUPTI_CBID_RESOURCE_CONTEXT_CREATED,
        CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED,
        CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_GRAPHEXEC_DESTROY_STARTING,
        CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING};
    CUptiResult result = calls_enable(subscriber);
    if (result == CUPTI_SUCCESS)
        result = stopwatch_enable(subscriber);
    for (size_t i = 0; i < COUNT_OF(resource_events) && result == CUPTI_SUCCESS; i++)
        result =
            cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, resource_events[i]);
    if (result == CUPTI_SUCCESS)
        result = cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_STATE,
                                          CUPTI_CBID_STATE_FATAL_ERROR);
    return result;
}

static bool subscribe(void) {
    char holder[128] = "";
    CUptiResult result = take_slot(holder, sizeof holder - 1);
    if (result == CUPTI_SUCCESS)
        result = enable_callbacks();
    if (result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED)
        (void)snprintf(why_not, sizeof why_not, "%s is using CUPTI; run without that tool",
                       *holder ? holder : "another profiler");
    else if (result != CUPTI_SUCCESS)
        (void)snprintf(why_not, sizeof why_not,
                       "CUPTI did not start (%s); check that nvidia-smi shows a GPU, and a CUDA "
                       "version no older than the toolkit's",
                       cupti_error_text(result));
    return result == CUPTI_SUCCESS;
}

/* No callback tells of cuInit. */
static void ask_if_started(void) {
    int devices = 0;
    if (!started && (cuda_start_was_announced() ||
                     (cuda.cuDeviceGetCount(&devices) == CUDA_SUCCESS && devices > 0)))
        started = true;
}

/* ---- Forks ---- */

static _Atomic bool can_start_again;

bool subscriber_survives_fork(void) {
    return !started && !cuda_start_was_announced() && (!gpu_is_usable() || can_start_again);
}

/* Any thread but this one and CUPTI's own might be starting CUDA, and leave the child its locks. */
static bool has_other_threads(void) {
    size_t threads = procfs_count_threads();
    return threads == 0 || threads > 2;
}

static void before_fork(void) {
    GUARD_THREAD();
    has_forked = true;
    can_start_again =
        gpu_is_usable() && cuda.cuptiUnsubscribe && cuda.cuptiFinalize && !has_other_threads();
    if (can_start_again)
        ask_if_started();
}

/* CUPTI's own thread is gone, and a flush would wait for it for ever. */
static const char *start_again(void) {
    (void)cuda.cuptiUnsubscribe(subscriber);
    (void)cuda.cuptiFinalize();
    if (!subscribe())
        return why_not;
    return records_are_on() ? tracing_start() : NULL;
}

static void begin_child(void) {
    GUARD_THREAD();
    bool goes_on = gpu_is_usable() && subscriber_survives_fork();
    const char *objection = goes_on ? start_again() : NULL;
    if (objection)
        tmr_diagnose(TMR_WARNING, "gpu_unavailable", "the GPU is not measured after a fork: %s",
                     objection);
    if ((!goes_on || objection) && is_listening())
        gpu_phase = GPU_DETACHED;
}

/* ---- Attaching ---- */

static void attach(void) {
    (void)cubin_load_reader();
    demangle_init_usual(); /* or its milliseconds would count as the first launch's */
    bool subscribed = subscribe();
    ask_if_started();
    (void)pthread_atfork(before_fork, NULL, begin_child);
    if (subscribed)
        gpu_phase = GPU_USABLE;
}

const char *subscriber_attach(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (cuda_load())
        return cuda_load();
    (void)pthread_once(&once, attach);
    if (*why_not)
        return why_not;
    return gpu_is_usable() ? NULL : "CUPTI has shut down, or belongs to the parent process";
}
