/* Follows each launch from its call to its records.
 *
 * The call comes on the launching thread, where a consumer can tell what the work belongs to. The
 * tracer keeps that (launches.h) until the records come, with the same correlation id (join.h). */
#ifndef TMR_GPU_TRACER_H
#define TMR_GPU_TRACER_H

#include "gpu/backend.h"
#include "gpu/launches.h"

/* With a back end that has attached. Gives NULL, or why not and what to do, the same each time. */
const char *tracer_start(const struct gpu_backend *attached);

/* Hands over the records that are complete, without waiting for the GPU. */
void tracer_flush(void);

/* No record that is still to come will start before these times. Takes a while. */
struct backlog_times tracer_backlog(void);

/* For a component's `reset`: the launches so far no longer belong to any region. */
void tracer_reset(void);

/* Waits a while for the GPU, hands over all records, and gives up on the launches that are left and
 * on all later ones. */
void tracer_finish(void);

#endif
