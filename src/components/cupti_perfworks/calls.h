/* Puts each of the program's CUDA calls into the right range, which is CUPTI's word for a stretch
 * of GPU work that is counted as one.
 *
 * Ranges never nest. One opens when a target (targets.h) first gives the GPU work, and closes when
 * it ends or another one's work comes, so a region that launches nothing costs no CUPTI call. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_CALLS_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_CALLS_H

#include "gpu/consumers.h"

void counters_on_enter(const struct gpu_call *call);
void counters_on_exit(const struct gpu_call *call);

/* Learns how long the counted and the missed work took, if another component traces it. */
extern struct trace_consumer counters_consumer;

#endif
