#include "components/cupti_pm_sampling/devices.h"

#include "components/cupti_pm_sampling/history.h"
#include "gpu/cuda/sampler.h"
#include "gpu/state.h"
#include "support/clock.h"
#include "support/locks.h"

#include <stdlib.h>

#define STOPPED SAMPLING " is not sampling: "

enum {
    MOST_WAITING = 1 << 18
};

struct span {
    tmr_node *node;
    uint64_t start, end;
};

struct spans {
    struct span *list;
    size_t count;
};

/* Never freed. CUPTI's threads add work, so its lock is not the one that is held across CUPTI
 * calls. */
struct device {
    _Atomic bool running, failed, has_sampled;
    struct metric_plan plan;
    struct sampler sampler;
    struct history history;
    struct spans waiting, settling;
};

static pthread_mutex_t sampler_lock = PTHREAD_MUTEX_INITIALIZER,
                       work_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct device *) devices[MOST_DEVICES];
static _Atomic bool any_has_sampled;
static const struct metric_set *metric_set;
static uint64_t sample_interval;

void devices_configure(const struct metric_set *metrics, uint64_t interval) {
    metric_set = metrics;
    sample_interval = interval;
}

static struct device *device_at(uint32_t index) {
    return index < MOST_DEVICES ? devices[index] : NULL;
}

/* ---- The sampler, with its lock held ---- */

static bool check(struct device *device, CUptiResult result) {
    if (result == CUPTI_SUCCESS)
        return true;
    tmr_diagnose(TMR_CRITICAL, "gpu_sampling_unavailable", STOPPED "%s (%s)",
                 counters_advice(result), cupti_error_text(result));
    sampler_stop(&device->sampler);
    device->failed = true;
    device->running = false;
    return false;
}

static CUptiResult prepare(struct device *device, uint32_t index) {
    const char *chip = NULL;
    CUPTI_TRY(chip_of_device(index, &chip));
    CUPTI_TRY(metric_plan_make(&device->plan, metric_set, chip, CUPTI_PROFILER_TYPE_PM_SAMPLING));
    if (device->plan.config.passes > 1)
        tmr_diagnose(TMR_CRITICAL, "too_many_passes",
                     STOPPED "TMR_GPU_METRICS needs %zu passes, and sampling has one; ask for "
                             "fewer metrics, or use cupti_perfworks",
                     device->plan.config.passes);
    device->failed = device->plan.config.passes != 1;
    device->sampler = (struct sampler){index, &device->plan.config, sample_interval};
    device->waiting.list = malloc(MOST_WAITING * sizeof(struct span));
    device->settling.list = malloc(MOST_WAITING * sizeof(struct span));
    bool allocated = device->waiting.list && device->settling.list &&
                     history_init(&device->history, &device->plan);
    return allocated ? CUPTI_SUCCESS : CUPTI_ERROR_OUT_OF_MEMORY;
}

uint64_t device_start(uint32_t index) {
    struct device *device = device_at(index);
    if (index >= MOST_DEVICES || (device && (device->running || device->failed)))
        return 0;
    uint64_t began = clock_now();
    GPU_OWN_CALLS();
    HOLD_MUTEX(&sampler_lock);
    if (!(device = devices[index]) && (device = calloc(1, sizeof *device))) {
        (void)check(device, prepare(device, index));
        devices[index] = device;
    }
    if (device && !device->running && !device->failed &&
        check(device, sampler_start(&device->sampler))) {
        clock_sleep(2 * sample_interval); /* the first sample is of no use */
        device->running = device->has_sampled = any_has_sampled = true;
    }
    return clock_now() - began;
}

static void read_samples(struct device *device) {
    if (device->running && gpu_is_usable())
        (void)check(device, sampler_read(&device->sampler, history_add, &device->history));
}

void device_stop(uint32_t index) {
    struct device *device = device_at(index);
    if (!device || !device->running || !gpu_is_usable())
        return;
    clock_sleep(2 * sample_interval);
    GPU_OWN_CALLS();
    HOLD_MUTEX(&sampler_lock);
    read_samples(device);
    sampler_stop(&device->sampler);
    device->running = false;
}

bool device_has_sampled(uint32_t index) {
    return device_at(index) && device_at(index)->has_sampled;
}

bool any_device_has_sampled(void) {
    return any_has_sampled;
}

/* ---- Work ---- */

static void miss(tmr_node *node) {
    metric_set_record_gap(metric_set, node);
    tmr_node_warn(
        node, "uncounted", "gpu_samples_missing",
        "some of %.80s has no samples; if sampling fell behind, raise TMR_GPU_SAMPLE_INTERVAL",
        tmr_node_label(node));
}

static bool enqueue(struct device *device, struct span span) {
    HOLD_MUTEX(&work_lock);
    bool fits = device->waiting.count < MOST_WAITING;
    if (fits)
        device->waiting.list[device->waiting.count++] = span;
    return fits;
}

void device_add_work(uint32_t index, tmr_node *node, uint64_t start, uint64_t end) {
    if (device_has_sampled(index) &&
        !(end > start && enqueue(device_at(index), (struct span){node, start, end})) && node)
        miss(node);
}

/* Moves the work that ends by then. */
static void take_waiting(struct device *device, uint64_t time) {
    HOLD_MUTEX(&work_lock);
    size_t count = device->waiting.count;
    device->waiting.count = device->settling.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct spans *to =
            device->waiting.list[i].end <= time ? &device->settling : &device->waiting;
        to->list[to->count++] = device->waiting.list[i];
    }
}

static void settle(struct device *device, bool for_good) {
    read_samples(device);
    take_waiting(device, device->running && !for_good ? history_end(&device->history) : UINT64_MAX);
    const struct span *end = device->settling.list + device->settling.count;
    for (const struct span *span = device->settling.list; span < end; span++)
        history_claim(&device->history, span->start, span->end);
    for (const struct span *span = device->settling.list; span < end; span++) {
        double values[MOST_COUNTER_METRICS];
        bool covered = history_take(&device->history, span->start, span->end, values);
        if (span->node && covered && metric_plan_record(&device->plan, span->node, values, 1, 1))
            for (tmr_node *node = span->node; node; node = tmr_node_parent(node))
                tmr_node_flag(node, "estimated");
        else if (span->node)
            miss(span->node);
    }
}

void devices_settle(bool for_good) {
    GPU_OWN_CALLS();
    HOLD_MUTEX(&sampler_lock);
    for (uint32_t index = 0; index < MOST_DEVICES; index++)
        if (device_has_sampled(index))
            settle(device_at(index), for_good);
}

void devices_forget_work(void) {
    HOLD_MUTEX(&work_lock);
    for (uint32_t index = 0; index < MOST_DEVICES; index++)
        for (size_t i = 0; device_has_sampled(index) && i < device_at(index)->waiting.count; i++)
            device_at(index)->waiting.list[i].node = NULL;
}
