/* Callbacks for tool builders. CUPTI takes only one subscriber in a process; through this header,
 * several tools share it with tmr.
 *
 * The rules of <tmr/tmr.h> hold here too. What a callback is given lasts until it returns, but
 * nodes and kernels' names last for ever. A NULL pointer in an event is something that it lacks.
 * A callback causes no events, and must not take a snapshot, reset or finalize.
 */
#ifndef TMR_TOOL_H
#define TMR_TOOL_H

#include <tmr/component.h>

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Start-up ---- */

/* A tool defines this, in the program or in one of TMR_PLUGINS, and subscribes in it. tmr calls it
 * once, as soon as it is loaded: that is before the program's own constructors have run. */
__attribute__((visibility("default"))) void tmr_configure(void);

/* For a tool that starts first, or that tmr cannot find: has `configure` called by the time this
 * returns, unless it has been already. */
TMR_API tmr_status tmr_force_configure(void (*configure)(void)) TMR_IF_DISABLED(TMR_OK);

/* ---- Events ---- */

typedef enum tmr_domain {
    TMR_DOMAIN_REGION = 1 << 0, /* a lap starts (enter) and stops (exit) */
    TMR_DOMAIN_LAUNCH = 1 << 1, /* around the driver call that launches a kernel or a graph */
    TMR_DOMAIN_MEMORY = 1 << 2, /* around one that copies, fills, allocates or frees */
    TMR_DOMAIN_MODULE = 1 << 3, /* a module has been loaded (enter) or is to be unloaded (exit) */
    TMR_DOMAIN_DIAGNOSTIC = 1 << 4 /* enter only: each time that a problem is counted */
} tmr_domain;

typedef enum tmr_phase {
    TMR_PHASE_ENTER,
    TMR_PHASE_EXIT
} tmr_phase;

typedef enum tmr_gpu_kind {
    TMR_GPU_KERNEL,
    TMR_GPU_GRAPH,
    TMR_GPU_COPY,
    TMR_GPU_FILL,
    TMR_GPU_ALLOCATE,
    TMR_GPU_FREE
} tmr_gpu_kind;

typedef struct tmr_kernel {
    size_t size;
    void *handle; /* a CUfunction or a CUkernel; NULL in a completion */
    const char *name, *mangled_name;
    uint32_t grid[3], block[3], dynamic_shared_bytes;
} tmr_kernel;

typedef struct tmr_gpu_call {
    size_t size;
    tmr_gpu_kind kind;
    const char *function; /* the driver's, such as "cuLaunchKernel" */
    uint32_t correlation; /* CUPTI's id, which the completions share; it wraps */
    const uint64_t *user_id;
    void *context, *stream;   /* a NULL stream is the default one, or a call that takes none */
    const tmr_kernel *kernel; /* a graph launch has none */
    const uint64_t *bytes;    /* only linear memory has them here; a completion always does */
    const uint64_t *address;  /* of an allocation, on exit, and of a free */
    int failed, captured;     /* on exit; either way no completion will come */
} tmr_gpu_call;

typedef struct tmr_module {
    size_t size;
    uint32_t id;
    void *context;
    const void *image; /* the cubin */
    size_t image_size;
} tmr_module;

typedef struct tmr_problem {
    size_t size;
    tmr_severity severity;
    const char *code, *message;
} tmr_problem;

typedef struct tmr_event {
    size_t size;
    tmr_domain domain;
    tmr_phase phase;
    tmr_node *node; /* the region, the one that work belongs to, or the one that a problem flags */
    const tmr_gpu_call *call;
    const tmr_module *module;
    const tmr_problem *problem;
} tmr_event;

/* One kernel, copy or fill that the GPU has run. A graph launch gives one for each of its nodes. */
typedef struct tmr_completion {
    size_t size;
    tmr_gpu_kind kind;
    uint32_t correlation;
    const uint64_t *user_id;
    tmr_node *node;        /* as in the launch's event */
    tmr_node *captured_in; /* the region that was open when a graph's node was captured */
    const tmr_kernel *kernel;
    const uint64_t *bytes;
    uint32_t device, stream_id;
    uint64_t start, end; /* nanoseconds of CLOCK_REALTIME; both 0 if they were not measured */
} tmr_completion;

/* How often warps were found at one instruction for one reason. The same instruction and reason may
 * come again, with a count to be added. A sample does not say which launch it belongs to. */
typedef struct tmr_gpu_sample {
    size_t size;
    uint32_t module_id;
    uint64_t offset;    /* in the module's image */
    const char *reason; /* as NVIDIA names it, such as "long_scoreboard"; it lasts for ever */
    uint64_t count;
} tmr_gpu_sample;

/* ---- Subscribing ---- */

/* Any callback may be NULL. */
typedef struct tmr_subscriber {
    size_t size; /* sizeof(tmr_subscriber) */
    void *context;
    unsigned enter_domains, exit_domains; /* sets of tmr_domain */

    /* On the thread that caused the event, which waits. */
    void (*on_event)(void *context, const tmr_event *event);

    /* Later, on any thread, in any order. It must not call CUDA. */
    void (*on_completion)(void *context, const tmr_completion *completion);

    /* Once, at finalization, after the last completion. Nothing is called afterwards. */
    void (*on_finish)(void *context);

    /* Before every snapshot, after the completions so far: write out what is buffered. */
    void (*on_flush)(void *context);

    int gpu_is_optional; /* no warning if the GPU's events cannot be had */

    /* Later, on any one thread at a time, and before `on_finish`. It must not call CUDA. Asking for
     * this has the instructions of all kernels sampled, in the modules that are loaded from now on.
     */
    void (*on_sample)(void *context, const tmr_gpu_sample *sample);
} tmr_subscriber;

typedef struct tmr_subscription tmr_subscription;

/* The struct is copied; `subscription` may be NULL. If the GPU's events are asked for and cannot be
 * had, one warning says why and the others still come. TMR_UNAVAILABLE if tmr is off, if there are
 * 32 subscribers already, and in a forked child of a process that had any. */
TMR_API tmr_status tmr_subscribe(const tmr_subscriber *subscriber, tmr_subscription **subscription)
    TMR_IF_DISABLED(TMR_UNAVAILABLE);

/* Safe at any time, and more than once. No callback begins afterwards. Unless it is called from a
 * callback, it also waits for those that are running, so that the context can be freed. */
TMR_API tmr_status tmr_unsubscribe(tmr_subscription *subscription) TMR_IF_DISABLED(TMR_OK);

/* ---- Inside and around callbacks ---- */

/* This thread's stack of the user's own ids. The top one is the `user_id` of its GPU calls and of
 * their completions. `id` may be NULL; popping an empty stack gives TMR_MISMATCH. */
TMR_API tmr_status tmr_user_id_push(uint64_t id) TMR_IF_DISABLED(TMR_OK);
TMR_API tmr_status tmr_user_id_pop(uint64_t *id) TMR_IF_DISABLED(TMR_OK);

/* The id of the loaded module that holds a launch's kernel. Ask on exit: a first launch may load
 * it. TMR_ABSENT for a graph, and for a module loaded before any tool had subscribed to the GPU. */
TMR_API tmr_status tmr_launch_module(const tmr_gpu_call *call, uint32_t *module_id)
    TMR_IF_DISABLED(TMR_ABSENT);

/* In the same way, where the kernel's code begins in that module's image. */
TMR_API tmr_status tmr_launch_offset(const tmr_gpu_call *call, uint64_t *offset)
    TMR_IF_DISABLED(TMR_ABSENT);

#ifdef __cplusplus
}
#endif
#endif
