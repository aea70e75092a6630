/* Joins each record with the call that caused it, in bounded memory.
 *
 * The driver's callback runs on the launching thread, where a consumer can tell what the work
 * belongs to. The record comes later with the same correlation id. */
#ifndef TMR_GPU_CUDA_TRACER_H
#define TMR_GPU_CUDA_TRACER_H

#include "gpu/cuda/records.h"

struct launch {
    uint64_t correlation;
    enum gpu_call_kind kind;
    uint32_t context_id;
    uint64_t entered; /* by CUPTI's clock */
    bool has_records; /* before the one in hand */

    /* The tree's. */
    tmr_node *region; /* NULL if nobody asked to trace it */
    bool adopted;

    tmr_node *sampled_region; /* likewise, for sampling */

    struct work_account *account; /* the counters', or NULL */

    /* The tools'. */
    bool has_user_id;
    uint64_t user_id;
    tmr_node *node;
};

enum consumer_slot {
    CONSUMER_TREE,
    CONSUMER_COUNTERS,
    CONSUMER_SAMPLING,
    CONSUMER_TOOLS,
    CONSUMER_COUNT
};

/* Any hook may be NULL. */
struct trace_consumer {
    /* On the launching thread. A launch is withdrawn if it fails or is captured. */
    void (*describe)(struct launch *launch);
    void (*withdrawn)(const struct launch *launch);

    /* On any thread. `launch` is NULL if the call is unknown. */
    void (*completed)(const struct launch *launch, const struct gpu_record *record);
    void (*dropped)(size_t count);

    /* With the tracer locked: no record has come and none will; some of its records may be among
     * those dropped, or be taken for another launch's. */
    void (*lost)(const struct launch *launch);
    void (*doubtful)(const struct launch *launch);
};

/* Gives NULL, or why not and what to do. */
const char *tracer_start(enum consumer_slot slot, const struct trace_consumer *consumer);

/* For a consumer that can do without: it is told of records only if another starts the tracer. */
void tracer_join(enum consumer_slot slot, const struct trace_consumer *consumer);

/* From now on CUPTI gives the GPU work of its own, whose records are held back. */
void tracer_expect_helpers(void);

/* Around a launch that the range profiler replays, one at a time, whose record will have no times.
 * It gets this duration instead, unless that is 0. */
void tracer_begin_replay(uint32_t correlation);
void tracer_end_replay(uint64_t duration);

/* Takes the region from every launch so far. */
void tracer_forget_regions(void);

/* As records_finish(), and gives up on the launches that are left and on all later ones. */
void tracer_finish(void);

#endif
