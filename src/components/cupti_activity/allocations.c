#include "components/cupti_activity/allocations.h"

#include "components/cupti_activity/traced_region.h"
#include "gpu/ledger.h"
#include "gpu/listeners.h"

static tmr_metric *gpu_allocated, *gpu_allocation_time, *gpu_pinned;

static tmr_metric *get_sporadic(const char *name, const char *unit) {
    tmr_metric *metric = tmr_metric_get(name, unit, TMR_EXCLUSIVE);
    return metric && tmr_metric_set_sporadic(metric) == TMR_OK ? metric : NULL;
}

bool allocations_get_metrics(void) {
    gpu_allocated = get_sporadic("gpu_allocated", "bytes");
    gpu_allocation_time = get_sporadic("gpu_allocation_time", "ns");
    gpu_pinned = get_sporadic("gpu_pinned", "bytes");
    return gpu_allocated && gpu_allocation_time && gpu_pinned;
}

static void record_on_device(tmr_node *region, const struct gpu_memory_change *change) {
    tmr_node_record(region, gpu_allocated, (double)change->bytes);
    tmr_node_record(region, gpu_allocation_time, (double)change->nanoseconds);
    for (tmr_node *node = region; node; node = tmr_node_parent(node))
        tmr_node_annotate_number(node, "gpu_memory_peak", (double)change->in_use);
}

static void on_memory(const struct gpu_memory_change *change) {
    tmr_node *region = change->kind == MEMORY_FREED ? NULL : traced_caller();
    if (!region)
        return;
    if (change->kind == MEMORY_UNCOUNTED)
        tmr_node_record_gap(region, gpu_allocated);
    else if (change->place == PLACE_PINNED)
        tmr_node_record(region, gpu_pinned, (double)change->bytes);
    else
        record_on_device(region, change);
}

void allocations_listen(void) {
    static struct gpu_listener listener = {.memory = on_memory};
    gpu_listen(&listener);
}

/* A tally cannot be taken back, so one that has been set follows the peak down to 0 at a reset. */
static void publish(const char *tally, uint64_t peak, bool *is_set) {
    *is_set |= peak > 0;
    if (*is_set)
        tmr_tally(tally, peak);
}

void allocations_publish_peaks(void) {
    static bool has_device_tally;
    static bool has_pinned_tally;
    uint64_t highest = 0;
    for (unsigned device = 0; device < PLACE_PINNED; device++) {
        uint64_t peak = ledger_peak(device);
        highest = peak > highest ? peak : highest;
    }
    publish("gpu_memory_peak", highest, &has_device_tally);
    publish("gpu_pinned_peak", ledger_peak(PLACE_PINNED), &has_pinned_tally);
}

void allocations_reset(void) {
    ledger_restart_peaks();
}
