/* Keeps other threads' CUDA calls out of a replay, which would undo what they did. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_GATE_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_GATE_H

#include "gpu/cuda/library.h"

/* Every call passes it, from entry to exit. With a context to replay in, it comes in alone. */
void gate_enter(CUcontext to_replay_in);
void gate_leave(void);

#endif
