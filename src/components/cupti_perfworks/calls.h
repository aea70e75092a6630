/* Puts each of the program's CUDA calls into the right range.
 *
 * Ranges stay flat. One opens when a target first gives the GPU work, and closes when it ends or
 * another one's work comes, so a region that launches nothing costs no CUPTI call. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_CALLS_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_CALLS_H

#include "gpu/cuda/tracer.h"

void counters_on_enter(const struct gpu_call *call);
void counters_on_exit(const struct gpu_call *call);

/* For the tracer. */
void counters_describe(struct launch *launch);
void counters_on_completed(const struct launch *launch, const struct gpu_record *record);

#endif
