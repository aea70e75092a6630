/* Targets are the nodes that get counters: regions that have the component, and kernels below them.
 *
 * Counters may need to see the same work several times, and each time is a pass. A lead is a region
 * whose successive laps provide those passes, for itself and for all targets inside it. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_TARGETS_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_TARGETS_H

#include "gpu/calls.h"

/* An amount of GPU work. Its time is known only if it is traced. */
struct work_account {
    _Atomic uint64_t launches, nanoseconds;
};

static inline void work_account_clear(struct work_account *account) {
    account->launches = account->nanoseconds = 0;
}

/* Never freed. */
struct target {
    tmr_node *node;
    bool is_kernel;
    _Atomic bool awaits_passes, met_failure, has_values, has_gap, is_distorted, has_patched_graph;
    _Atomic uint64_t replays;
    struct work_account kernels, other_work; /* that its values stand for, once it has any */

    _Atomic uint64_t unrecorded_laps;
    _Atomic uint64_t recorded_up_to; /* by the lead's laps, which several contexts may count */
    _Atomic(struct target *) lead;   /* of its latest lap; NULL above the leads */
    _Atomic uint64_t lead_lap, laps_in_it; /* the number of the lead's lap */

    /* As a lead. */
    _Atomic bool lap_is_open;
    _Atomic unsigned refusals; /* to run its code again */
    _Atomic enum {
        NOT_REPLAYING,
        FIRST_RUN,
        RERUN
    } replay;
};

/* What a call belongs to. All are NULL if no region asks for it. */
struct work {
    struct target *region, *target, *lead;
    uint64_t fingerprint; /* of what it launches */
};

/* NULL if memory runs out. */
struct target *target_of(tmr_node *node);

struct work work_locate(const struct gpu_call *call);

/* The calling thread's laps. A lap's scratch space holds this. */
struct target_lap {
    struct target *region, *outer_lead;
    uint32_t outer_depth;
};

void target_start_lap(struct target_lap *lap, tmr_node *node);

/* Makes the thread's innermost lap its own lead. */
void target_take_lead(struct target *region);

void target_stop_lap(const struct target_lap *lap);

/* In the child of a fork, whose open laps are about to be started again. False if another thread
 * was changing the targets. */
bool targets_survive_fork(void);

/* Says that some of its work ran uncounted. */
void target_miss(struct target *target);

/* Says that measuring has changed its time, and so that of all around it. */
void target_distort(struct target *target);

void targets_visit(void (*visit)(struct target *target, void *context), void *context);

#endif
