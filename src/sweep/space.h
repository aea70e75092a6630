/* The shapes (numbers of blocks and threads) that a sweep tries, and what became of each. */
#ifndef TMR_SWEEP_SPACE_H
#define TMR_SWEEP_SPACE_H

#include "gpu/repeats.h"
#include "gpu/rig.h"
#include "gpu/vendors/vendors.h"

/* NULL if there is no back end, and then no search is made. */
static inline const struct rig_operations *rigs(void) {
    return gpu_backend() ? gpu_backend()->rig : NULL;
}

static inline const struct repeat_operations *repeats(void) {
    return gpu_backend()->repeats;
}

static inline uint64_t sweep_blocks_to_cover(const tmr_sweep *sweep, uint32_t threads) {
    return sweep->problem_size / threads + (sweep->problem_size % threads != 0);
}

static inline tmr_launch_shape sweep_defaults(const tmr_sweep *sweep) {
    uint64_t blocks = sweep->blocks ? sweep->blocks : sweep_blocks_to_cover(sweep, sweep->threads);
    return (tmr_launch_shape){blocks < UINT32_MAX ? (uint32_t)blocks : UINT32_MAX, sweep->threads};
}

enum trial_status {
    TRIAL_NOT_TRIED, /* the time ran out, or an earlier one faulted */
    TRIAL_OK,
    TRIAL_PRUNED, /* it has one launch's time, or none */
    TRIAL_WRONG,
    TRIAL_FAILED,
    TRIAL_FAULTED
};

struct trial {
    tmr_launch_shape shape;
    enum trial_status status;
    int error;
    double milliseconds, spread; /* the median, and the range; NaN if unknown */
    double distance;             /* from the likeliest configuration */
};

struct space {
    struct trial *trials;
    size_t count;
};

/* The caller's defaults, and all that the sweep allows: the likeliest first, so that a budget cuts
 * off the corners. False if memory runs out; free the trials. */
bool space_make(struct space *space, const tmr_sweep *sweep, const struct rig_facts *facts);

struct space_limits {
    uint32_t least_threads, most_threads; /* of a block */
    uint64_t most_threads_in_all;
};

/* Keeps the first trial whatever its shape. */
void space_narrow(struct space *space, struct space_limits limits);

size_t space_count_untried(const struct space *space);
void space_drop_untried(struct space *space);

/* Moves these shapes there, or adds them. False if memory runs out. */
bool space_put_after_first(struct space *space, const tmr_launch_shape *shapes, size_t count);

/* Whether a trial so far shows that this one would be far slower than the best. */
bool space_rules_out(const struct space *space, const struct trial *trial,
                     const struct rig_facts *facts, double best);

/* Past this many times the best, one launch is enough to know. */
#define HOPELESS 4.0

/* Adds "ok", "failed: CUDA_ERROR_INVALID_VALUE" and the like. */
void trial_add_status(const struct trial *trial, struct buffer *text);

#endif
