#include "gpu/cuda/pc_sampling.h"

#include "gpu/cuda/contexts.h"
#include "gpu/cuda/counter_config.h"
#include "gpu/cuda/pc_sampler.h"
#include "gpu/cuda/subscriber.h"
#include "gpu/hardware.h"
#include "gpu/listeners.h"
#include "gpu/modules.h"
#include "gpu/state.h"
#include "support/clock.h"
#include "support/helper_thread.h"
#include "support/locks.h"
#include "support/standing_helpers.h"

#define FETCH_INTERVAL (250 * MILLISECOND)
#define NOT_SAMPLED "kernels' instructions are not sampled"

enum {
    MOST_CONTEXTS = 64
};

/* Launches read the slots with no lock, so that they never wait for a fetch. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slot {
    _Atomic(CUcontext) context;           /* NULL if the slot is free */
    _Atomic(struct pc_sampler *) sampler; /* NULL if it could not be started */
} slots[MOST_CONTEXTS];
static _Atomic bool has_finished;

static struct slot *slot_of(CUcontext context) {
    for (struct slot *slot = slots; slot < slots + MOST_CONTEXTS; slot++)
        if (load_acquire(&slot->context) == context)
            return slot;
    return NULL;
}

/* Needs the lock. The context's next launch starts anew. */
static void vacate(struct slot *slot) {
    struct pc_sampler *sampler = atomic_exchange(&slot->sampler, NULL);
    if (sampler)
        pc_sampler_stop(sampler);
    slot->context = NULL;
}

/* ---- Fetching ---- */

static void fetch(void) {
    GPU_OWN_CALLS();
    HOLD_MUTEX(&lock);
    for (struct slot *slot = slots; slot < slots + MOST_CONTEXTS && gpu_is_usable(); slot++)
        if (slot->sampler && !pc_sampler_fetch(slot->sampler) && !gpu_is_capturing())
            vacate(slot);
}

static void *keep_fetching(void *unused) {
    helper_begin_standing();
    while (!has_finished && !helpers_are_alone()) {
        clock_sleep(FETCH_INTERVAL);
        fetch();
    }
    helper_end_standing();
    return unused;
}

/* If it cannot start, CUPTI's buffers fill up, and that is reported. */
static void start_fetching(void) {
    pthread_t thread;
    if (helper_thread_start(&thread, keep_fetching) == 0)
        (void)pthread_detach(thread);
}

/* ---- Starting ---- */

static struct pc_sampler *start_sampler(CUcontext context) {
    static pthread_once_t fetcher = PTHREAD_ONCE_INIT;
    struct pc_sampler *sampler = NULL;
    CUptiResult result =
        hardware_claim(HARDWARE_FOR_INSTRUCTIONS)
            ? pc_sampler_start(context, tmr_setting_number(SAMPLE_INTERVAL_SETTING), &sampler)
            : CUPTI_ERROR_HARDWARE_BUSY;
    if (result != CUPTI_SUCCESS) {
        tmr_diagnose(TMR_CRITICAL, "gpu_lines_unavailable", NOT_SAMPLED ": %s (%s)",
                     counters_advice(result), cupti_error_text(result));
        return NULL;
    }
    (void)pthread_once(&fetcher, start_fetching);
    PRECEDE_EXIT_HANDLERS_ONCE();
    return sampler;
}

static const struct slot *fill_slot(CUcontext context) {
    GPU_OWN_CALLS();
    HOLD_MUTEX(&lock);
    struct slot *slot = slot_of(context);
    if (!slot && !has_finished && (slot = slot_of(NULL))) {
        slot->sampler = start_sampler(context);
        slot->context = context;
    }
    return slot;
}

static bool cover(void *context, tmr_node *region) {
    const struct slot *slot = context ? slot_of(context) : NULL;
    if (context && !slot && !has_finished && gpu_is_usable() && !gpu_is_capturing()) {
        uint64_t began = clock_now();
        slot = fill_slot(context);
        if (region)
            tmr_tool_time_add(region, clock_now() - began);
    }
    return slot && load_acquire(&slot->sampler);
}

/* ---- Stopping ---- */

static void stop_in(void *context) {
    GPU_OWN_CALLS();
    HOLD_MUTEX(&lock);
    struct slot *slot = slot_of(context);
    if (slot)
        vacate(slot);
}

static void stop(bool for_good) {
    has_finished = has_finished || for_good;
    for (struct slot *slot = slots; slot < slots + MOST_CONTEXTS && gpu_is_usable(); slot++) {
        CUcontext context = slot->context;
        if (!context || !slot->sampler || (gpu_is_capturing() && !for_good))
            continue;
        if (for_good && !gpu_is_capturing())
            (void)context_wait(context);
        stop_in(context);
    }
}

static void stop_for_good(void) {
    stop(true);
}

/* ---- Preparing ---- */

/* CUPTI's own checksum looks at some thirty bytes, so that cubins of one size often share it. */
static void CUPTIAPI compute_checksum(const void *image, size_t size, uint64_t *checksum) {
    *checksum = modules_checksum(image, size);
}

static const char *prepare(void) {
    static struct gpu_listener listener = {.before_context_ends = stop_in,
                                           .before_driver_ends = stop_for_good};
    if (!cuda.has_pc_sampling || cuda.cupti_version < CUPTI_12_8)
        return "this libcupti cannot sample instructions beside tracing; use one from CUDA 12.8 "
               "Update 1 or later";
    (void)cuda.cuptiRegisterComputeCrcCallback(compute_checksum);
    gpu_listen(&listener);
    return NULL;
}

const struct sampling_operations cuda_sampling = {prepare, cover, fetch, stop};
