#include "components/cupti_perfworks/kernel_replay.h"

#include "gpu/join.h"

#include <math.h>

bool kernel_replay_begin(struct session *session, const struct gpu_call *call,
                         const struct work *work) {
    USE(session);
    if (!session_is_ready(session))
        return false;
    batch_pause(&session->batch);
    if (!session_check(session, ranges_begin_replay(&session->batch.ranges))) {
        batch_resume(&session->batch, work->region, 0);
        return false;
    }
    join_begin_replay(call->correlation);
    return true;
}

uint64_t kernel_replay_end(struct session *session, const struct gpu_call *call,
                           const struct work *work) {
    USE(session);
    double values[MOST_COUNTER_METRICS];
    bool has_values = false;
    has_values =
        session->batch.ranges.started &&
        session_check(session, ranges_end_replay(&session->batch.ranges, values, &has_values)) &&
        has_values;
    double measured =
        has_values ? metric_plan_quantity(&session->batch.plan, values, DURATION) : NAN;
    uint64_t duration = isfinite(measured) ? (uint64_t)measured : 0;
    if (has_values)
        work->target->has_values = true;
    if (!call->failed &&
        !(has_values && metric_plan_record(&session->batch.plan, work->target->node, values, 1, 1)))
        target_miss(work->target);
    join_end_replay(duration);
    batch_resume(&session->batch, work->region, duration);
    return duration;
}
