/* A slot holds the counts of one target's work (targets.h) in a batch (batch.h), until they are
 * recorded in the tree. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_SLOTS_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_SLOTS_H

#include "components/cupti_common/metric_set.h"
#include "components/cupti_perfworks/targets.h"
#include "gpu/cuda/ranges.h"

struct workload {
    uint64_t fingerprint, launches, openings;
};

struct slot {
    struct target *target;
    const struct cycle *cycle; /* NULL for a set of one pass */
    enum {
        SLOT_FILLING,
        SLOT_COMPLETE,
        SLOT_DONE
    } state;
    struct workload first, now; /* in its first pass, and in the present one */
    uint64_t passes;            /* a bit for each */
    uint64_t laps;              /* of the target, in one pass */
    uint64_t lead_lap;          /* the last that served as a pass */
    uint64_t completed_at;      /* by the count of the profiler's stops */
    bool is_uneven, has_graph;
};

/* A slot's index is the tag of its ranges. */
struct slots {
    struct slot *list;
    size_t used;
};

#define FOR_EACH_SLOT(slot, slots)                                                                 \
    for (struct slot *slot = (slots)->list,                                                        \
                     *end = (slots)->used ? (slot) + (slots)->used : (slot);                       \
         (slot) != end; (slot)++)

/* At the end of a lap that has served as the batch's present pass. */
void slot_end_pass(struct slot *slot, size_t pass);

/* Records the slots that were complete before the last of the profiler's `stops`, which has decoded
 * them. */
CUptiResult slots_record(struct slots *slots, struct metric_plan *plan, const struct ranges *ranges,
                         uint64_t stops);

size_t slots_filling(const struct slots *slots);

#endif
