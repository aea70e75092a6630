#include "components/cupti_perfworks/slots.h"

#include <math.h>

void slot_end_pass(struct slot *slot, size_t pass) {
    if (slot->now.openings == 0)
        return;
    if (!slot->passes) {
        slot->first = slot->now;
        slot->laps = slot->target->laps_in_it;
    }
    slot->is_uneven |= slot->first.fingerprint != slot->now.fingerprint;
    slot->lead_lap = slot->target->lead_lap;
    slot->passes |= UINT64_C(1) << pass;
    slot->now = (struct workload){0};
}

size_t slots_filling(const struct slots *slots) {
    size_t count = 0;
    for (size_t i = 0; i < slots->used; i++)
        count += slots->list[i].state == SLOT_FILLING;
    return count;
}

static void warn_of_uneven(const struct target *target) {
    tmr_node_warn(target->node, "uneven", "uneven_passes",
                  "the work of \"%.80s\" differed between the passes of its counters; for work "
                  "that does not repeat, set TMR_GPU_REPLAY=kernel",
                  tmr_node_label(target->node));
}

static void void_patched_values(const struct metric_plan *plan, struct target *target,
                                double *values) {
    for (size_t i = 0; i < plan->config.count; i++)
        if (plan->counters[i]->patched)
            values[i] = NAN;
    target->has_patched_graph = true;
    tmr_node_warn(target->node, "uncounted", "counters_in_graph",
                  "\"%.80s\" launched a graph, in which instructions cannot be counted; flops and "
                  "the metrics named sass are left out",
                  tmr_node_label(target->node));
}

/* None if another context has had the same laps. */
static uint64_t take_laps(const struct slot *slot) {
    if (slot->lead_lap <= slot->target->recorded_up_to)
        return 0;
    slot->target->recorded_up_to = slot->lead_lap;
    return slot->laps;
}

static void record(struct metric_plan *plan, const struct slot *slot, double *values) {
    struct target *target = slot->target;
    bool lacks_passes =
        slot->cycle && (size_t)__builtin_popcountll(slot->passes) < plan->config.passes;
    if (slot->is_uneven || lacks_passes)
        warn_of_uneven(target);
    if (lacks_passes) {
        target_miss(target);
        return;
    }
    const struct workload *workload = slot->cycle ? &slot->first : &slot->now;
    uint64_t laps = workload->launches;
    if (target->is_kernel && laps == 0)
        return;
    if (!target->is_kernel)
        laps = slot->cycle ? take_laps(slot) : atomic_exchange(&target->unrecorded_laps, 0);
    if (slot->has_graph && plan->patched)
        void_patched_values(plan, target, values);
    if (!metric_plan_record(plan, target->node, values, laps, workload->openings))
        tmr_node_flag(target->node, "uncounted");
    target->has_values = true;
}

static bool is_decoded(const struct slot *slot, uint64_t stops) {
    return slot->state == SLOT_COMPLETE && slot->completed_at < stops;
}

CUptiResult slots_record(struct slots *slots, struct metric_plan *plan, const struct ranges *ranges,
                         uint64_t stops) {
    size_t count = 0;
    if (slots->used > 0)
        CUPTI_TRY(ranges_count(ranges, &count));
    for (size_t index = 0; index < count; index++) { /* in the order of their opening */
        size_t tag = 0;
        double values[MOST_COUNTER_METRICS];
        CUPTI_TRY(ranges_tag(ranges, index, &tag));
        if (tag >= slots->used || !is_decoded(&slots->list[tag], stops))
            continue;
        CUPTI_TRY(counter_config_evaluate(&plan->config, ranges->data, index, values));
        record(plan, &slots->list[tag], values);
        slots->list[tag].state = SLOT_DONE;
    }
    FOR_EACH_SLOT(slot, slots) {
        if (is_decoded(slot, stops)) { /* yet CUPTI has no range for it */
            target_miss(slot->target);
            slot->state = SLOT_DONE;
        }
    }
    return CUPTI_SUCCESS;
}
