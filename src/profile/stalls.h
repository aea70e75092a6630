/* Why a warp did not go on when it was sampled. Each reason is a metric, and together they add up
 * to gpu_samples. */
#ifndef TMR_PROFILE_STALLS_H
#define TMR_PROFILE_STALLS_H

#define GPU_SAMPLES_METRIC "gpu_samples"

enum stall_reason {
    STALL_NONE,
    STALL_MEMORY,
    STALL_SHARED_MEMORY,
    STALL_BARRIER,
    STALL_PIPELINE,
    STALL_RESULT,
    STALL_INSTRUCTIONS,
    STALL_TURN,
    STALL_OTHER,
    STALL_REASONS
};

static const struct {
    const char *metric, *words;
} STALLS[STALL_REASONS] = {
    [STALL_NONE] = {"stall_none", "running"},
    [STALL_MEMORY] = {"stall_memory", "waiting for memory"},
    [STALL_SHARED_MEMORY] = {"stall_shared_memory", "waiting for shared memory"},
    [STALL_BARRIER] = {"stall_barrier", "waiting for a barrier"},
    [STALL_PIPELINE] = {"stall_pipeline", "waiting for a busy pipeline"},
    [STALL_RESULT] = {"stall_result", "waiting for a result"},
    [STALL_INSTRUCTIONS] = {"stall_instructions", "waiting for instructions"},
    [STALL_TURN] = {"stall_turn", "waiting for its turn"},
    [STALL_OTHER] = {"stall_other", "waiting otherwise"}};

#endif
