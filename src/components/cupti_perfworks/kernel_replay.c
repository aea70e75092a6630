#include "components/cupti_perfworks/kernel_replay.h"

#include "gpu/cuda/contexts.h"
#include "gpu/cuda/tracer.h"

#include <math.h>

/* Before CUDA 13, CUPTI makes a range of a kernel only inside one that was opened for it. */
static bool needs_outer_range(void) {
    return cuda.cupti_version < CUPTI_13_0;
}

static CUptiResult start(struct ranges *ranges) {
    CUPTI_TRY(ranges_start(ranges));
    return needs_outer_range() ? ranges_open(ranges, 0) : CUPTI_SUCCESS;
}

bool kernel_replay_begin(struct session *session, const struct gpu_call *call,
                         const struct work *work) {
    USE(session);
    if (!session_is_ready(session))
        return false;
    batch_pause(&session->batch);
    if (!session_check(session, start(&session->batch.ranges))) {
        batch_resume(&session->batch, work->region, 0);
        return false;
    }
    tracer_begin_replay(call->data->correlationId);
    return true;
}

static CUptiResult read_values(struct session *session, double *values, bool *has_values) {
    size_t count = 0;
    context_drain(session->context);
    if (needs_outer_range())
        CUPTI_TRY(ranges_close(&session->batch.ranges));
    CUPTI_TRY(ranges_stop(&session->batch.ranges, has_values));
    CUPTI_TRY(ranges_count(&session->batch.ranges, &count));
    if ((*has_values &= count == 1))
        CUPTI_TRY(counter_config_evaluate(&session->batch.plan.config, session->batch.ranges.data,
                                          0, values));
    return ranges_clear(&session->batch.ranges);
}

uint64_t kernel_replay_end(struct session *session, const struct gpu_call *call,
                           const struct work *work) {
    USE(session);
    double values[MOST_COUNTER_METRICS];
    bool has_values = false;
    has_values = session->batch.ranges.started &&
                 session_check(session, read_values(session, values, &has_values)) && has_values;
    double measured =
        has_values ? metric_plan_quantity(&session->batch.plan, values, DURATION) : NAN;
    uint64_t duration = isfinite(measured) ? (uint64_t)measured : 0;
    if (has_values)
        work->target->has_values = true;
    if (!call->failed &&
        !(has_values && metric_plan_record(&session->batch.plan, work->target->node, values, 1, 1)))
        target_miss(work->target);
    tracer_end_replay(duration);
    batch_resume(&session->batch, work->region, duration);
    return duration;
}
