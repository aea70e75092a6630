#ifndef TMR_SWEEP_SEARCH_H
#define TMR_SWEEP_SEARCH_H

#include <tmr/component.h>
#include <tmr/sweep.h>

enum search_outcome {
    SEARCH_DONE,      /* with memory as it was, and the winner set if there is one */
    SEARCH_POSTPONED, /* until a later call */
    SEARCH_FAULTED
};

/* Tries the sweep's space, and reports each trial in the profile and the log. */
enum search_outcome search(const tmr_sweep *sweep, tmr_launch_shape *winner);

static inline uint64_t sweep_blocks_to_cover(const tmr_sweep *sweep, uint32_t threads) {
    return sweep->problem_size / threads + (sweep->problem_size % threads != 0);
}

static inline tmr_launch_shape sweep_defaults(const tmr_sweep *sweep) {
    uint64_t blocks = sweep->blocks ? sweep->blocks : sweep_blocks_to_cover(sweep, sweep->threads);
    return (tmr_launch_shape){blocks < UINT32_MAX ? (uint32_t)blocks : UINT32_MAX, sweep->threads};
}

#endif
