/* Sweeps the program's own launches: once for each kernel and shape, before the driver gets its
 * first launch. */
#include "sweep/component.h"

#include "formats/label.h"
#include "gpu/kernel_filter.h"
#include "gpu/listeners.h"
#include "gpu/state.h"
#include "paths/gpu_caller.h"
#include "support/arena.h"
#include "support/index.h"
#include "sweep/advice.h"
#include "sweep/choice.h"
#include "sweep/solitude.h"
#include "sweep/space.h"

#define SWEEP "gpu_sweep"

enum {
    MOST_SHAPES = 8
};

/* Never freed. Only `shape_count` and what it counts may be read outside solitude. */
struct known_kernel {
    const void *handle, *context;
    const char *name;
    bool is_chosen;
    _Atomic size_t shape_count;
    struct known_shape {
        uint32_t grid[3], block[3];
        struct advice advice;
    } shapes[MOST_SHAPES + 1]; /* the last only says that there are more */
};

static struct arena arena;
static struct index kernels;
static _Atomic bool has_chosen, has_finished;
static _Atomic(const char *) passed_over; /* a kernel, for an example */
static tmr_metric *saving;

/* ---- Kernels and shapes that have been seen ---- */

static uint32_t hash_of(const void *kernel) {
    return hash_pointer(((const struct known_kernel *)kernel)->handle);
}

/* The driver gives a handle out again once its module has gone. */
static bool is_same_kernel(const void *item, const void *wanted) {
    const struct known_kernel *kernel = item;
    const tmr_gpu_call *call = wanted;
    return kernel->handle == call->kernel->handle && kernel->context == call->context &&
           kernel->name == call->kernel->name;
}

static struct known_kernel *find_kernel(const tmr_gpu_call *call) {
    return index_find(&kernels, hash_pointer(call->kernel->handle), is_same_kernel, call);
}

static const struct known_shape *find_shape(const struct known_kernel *known,
                                            const tmr_kernel *kernel) {
    for (size_t i = 0, count = known ? known->shape_count : 0; i < count; i++) {
        const struct known_shape *shape = &known->shapes[i];
        if (i == MOST_SHAPES || (memcmp(shape->grid, kernel->grid, sizeof shape->grid) == 0 &&
                                 memcmp(shape->block, kernel->block, sizeof shape->block) == 0))
            return shape;
    }
    return NULL;
}

/* ---- In solitude ---- */

static struct known_kernel *add_kernel(const tmr_gpu_call *call, bool is_chosen) {
    const tmr_kernel *kernel = call->kernel;
    struct known_kernel *known = ARENA_NEW(&arena, struct known_kernel);
    if (!known)
        return NULL;
    *known = (struct known_kernel){kernel->handle, call->context, kernel->name, is_chosen};
    if (known->is_chosen)
        has_chosen = true;
    else if (!passed_over)
        passed_over = kernel->name;
    return index_add(&kernels, known, hash_of) ? known : NULL;
}

static const struct known_shape *sweep_new(const struct gpu_call *call, const tmr_gpu_call *decoded,
                                           bool is_chosen, tmr_node *region) {
    const tmr_kernel *kernel = decoded->kernel;
    struct known_kernel *known = find_kernel(decoded);
    if (!known)
        known = add_kernel(decoded, is_chosen);
    if (!known || !known->is_chosen || find_shape(known, kernel))
        return find_shape(known, kernel);
    struct known_shape *shape = &known->shapes[known->shape_count];
    memcpy(shape->grid, kernel->grid, sizeof shape->grid);
    memcpy(shape->block, kernel->block, sizeof shape->block);
    shape->advice = advise(
        call, kernel, gpu_caller_in(region, call->correlation),
        known->shape_count < MOST_SHAPES ? NULL : "its kernel has had too many shapes already");
    known->shape_count++;
    return shape;
}

/* ---- Calls ---- */

static THREAD_LOCAL const struct known_shape *shape_of_call;

static const struct known_shape *sweep_if_new(const struct gpu_call *call, tmr_node *region) {
    struct decoded_call decoded;
    call_decode(call, &decoded);
    const struct known_kernel *known = decoded.call.kernel ? find_kernel(&decoded.call) : NULL;
    const struct known_shape *shape = find_shape(known, decoded.call.kernel);
    if (shape || !decoded.call.kernel || (known && !known->is_chosen) || !gpu_is_usable() ||
        !repeats()->is_plain(call))
        return shape;

    /* These take the dynamic loader's lock, which a thread that waits for the search may hold. */
    bool is_chosen = known || kernel_is_chosen(call, decoded.call.kernel);
    if (is_chosen)
        repeats()->load_libraries();
    solitude_begin();
    shape = sweep_new(call, &decoded.call, is_chosen, region);
    solitude_end();
    return shape;
}

static void on_enter(const struct gpu_call *call) {
    if (call->own || has_finished)
        return;
    solitude_note_call(call->context);
    tmr_node *region = call->kind == CALL_KERNEL ? tmr_locate_work(SWEEP, NULL) : NULL;
    shape_of_call = region ? sweep_if_new(call, region) : NULL;
}

static void before_release(void) {
    solitude_note_call(NULL);
}

/* ---- What the advice would have saved. A launch's scratch bytes hold its advice. ---- */

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    if (shape_of_call)
        *(struct advice *)scratch = shape_of_call->advice;
    return NULL;
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    const struct advice *advice = scratch;
    if (advice && advice->saved_share > 0)
        tmr_node_record_total(advice->node, saving,
                              advice->saved_share * (double)(record->end - record->start), 1);
}

/* ---- The hooks ---- */

static const char *listen(void) {
    /* Before all that measure, so that they see the program's launch alone. */
    static struct gpu_listener listener = {-2, on_enter, .before_release = before_release,
                                           .before_any_capture = solitude_note_capture};
    static struct trace_consumer consumer = {sizeof(struct advice), .describe = describe,
                                             .completed = on_completed};
    const char *why_not = gpu_attach();
    if (why_not || (why_not = modules_keep(gpu_backend(), MODULES_FOR_LAUNCHES)) ||
        (why_not = gpu_trace(&consumer)))
        return why_not;
    repeats()->expect_own_records();
    gpu_listen(&listener);
    return NULL;
}

static tmr_status init(void *context, const char **why_not) {
    saving = tmr_metric_get("gpu_saving", "ns", TMR_EXCLUSIVE);
    *why_not = saving && tmr_metric_set_sporadic(saving) == TMR_OK
                   ? when_gpu_starts(SWEEP, listen)
                   : "the program has another metric of the name gpu_saving";
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void flush(void *context) {
    tracer_flush();
}

/* A reset takes the trials out of the tree, so they are made again. */
static void reset(void *context) {
    tracer_reset();
    solitude_begin();
    size_t cursor = 0;
    for (struct known_kernel *known; (known = index_next(&kernels, &cursor));)
        known->shape_count = 0;
    solitude_end();
}

static void tell_that_none_was_chosen(void) {
    struct buffer example = {0};
    label_add(&example, passed_over, true, LABEL_IN_MESSAGE);
    tmr_diagnose(TMR_WARNING, "nothing_swept",
                 "no kernel was swept, such as %s. By default only OpenMP regions from Clang are, "
                 "if they have no num_teams. " KERNELS_SETTING " names others, but for libraries' "
                 "kernels; they may fault with another shape",
                 buffer_text(&example));
    buffer_release(&example);
}

static void finalize(void *context) {
    has_finished = true;
    gpu_warn_if_never_started();
    if (gpu_is_usable())
        tracer_finish();
    if (!has_chosen && passed_over)
        tell_that_none_was_chosen();
}

const tmr_component gpu_sweep_component = {
    .size = sizeof(tmr_component),
    .name = SWEEP,
    .description = "the best numbers of blocks and threads for the program's own launches",
    .finalize_priority = -90,
    .init = init,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .survives_fork = gpu_survives_fork,
};
