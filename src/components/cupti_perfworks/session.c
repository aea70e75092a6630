#include "components/cupti_perfworks/session.h"

#include "components/cupti_perfworks/options.h"
#include "gpu/cuda/contexts.h"

#include <stdlib.h>

#define STOPPED "cupti_perfworks is not counting: "

enum {
    MOST_HANDOVERS = 16, /* each takes some 0.3 s */
    FIRST_CAPACITY = 256,
    REPLAY_CAPACITY = 8 /* a launch is one range */
};

/* Never held across a CUDA call. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(struct session *) sessions;
static _Atomic bool finished;

/* ---- The list ---- */

struct session *sessions_first(void) {
    return sessions;
}

struct session *session_find(CUcontext context) {
    struct session *session = sessions;
    while (session && session->context != context)
        session = session->next;
    return session;
}

/* A session with no context is free for the next. */
struct session *session_of(CUcontext context) {
    struct session *session = session_find(context);
    if (session || finished)
        return session;
    HOLD_MUTEX(&lock);
    if (!(session = session_find(context)) && !(session = session_find(NULL)) &&
        (session = calloc(1, sizeof *session))) {
        (void)pthread_mutex_init(&session->lock, NULL);
        (void)pthread_mutex_init(&session->turn, NULL);
        session->next = sessions;
        sessions = session;
    }
    if (session)
        session->context = context;
    return session;
}

/* ---- Beginning and ending ---- */

static void give_up(struct session *session) {
    session->failed = true;
    batch_abandon(&session->batch);
    if (gpu_is_usable())
        ranges_disable(&session->batch.ranges);
}

bool session_check(struct session *session, CUptiResult result) {
    if (result == CUPTI_SUCCESS)
        return true;
    tmr_diagnose(TMR_CRITICAL, "gpu_counters_unavailable", STOPPED "%s (%s)",
                 counters_advice(result), cupti_error_text(result));
    give_up(session);
    return false;
}

void session_close_range(struct session *session) {
    (void)session_check(session, batch_close(&session->batch));
}

static CUptiResult make_plan(struct session *session) {
    const char *chip = NULL;
    counter_config_release(&session->batch.plan.config);
    CUPTI_TRY(chip_of_device(session->device, &chip));
    return metric_plan_make(&session->batch.plan, &options.metrics, chip,
                            CUPTI_PROFILER_TYPE_RANGE_PROFILER);
}

static void set_up(struct session *session) {
    session->batch.ranges.context = session->context;
    batch_pause(&session->batch);
    if (!session_check(session, make_plan(session)))
        return;
    size_t passes = session->batch.plan.config.passes;
    size_t capacity = options.replays_kernels ? REPLAY_CAPACITY : FIRST_CAPACITY;
    session->batch.ranges = (struct ranges){session->context, &session->batch.plan.config,
                                            options.replays_kernels, capacity, capacity};
    bool too_many = passes > MOST_PASSES && !options.replays_kernels;
    if (too_many)
        tmr_diagnose(
            TMR_CRITICAL, "too_many_passes",
            STOPPED
            "TMR_GPU_METRICS needs %zu passes; ask for fewer metrics, or set TMR_GPU_REPLAY=kernel",
            passes);
    if (too_many || passes == 0)
        give_up(session);
    else if (session_check(session, ranges_enable(&session->batch.ranges)))
        session->batch.passes = passes;
}

bool session_is_ready(struct session *session) {
    if (!gpu_is_usable() && !session->failed)
        give_up(session);
    return !session->failed && session->batch.passes > 0;
}

bool session_comes_to_rest(struct session *session) {
    return !session->batch.ranges.started || context_wait(session->context);
}

/* The plan stays, for the laps that are still to be recorded. */
static void end_turn(struct session *session, const struct target *payer) {
    bool reachable = session_is_ready(session) && !gpu_is_capturing();
    if (reachable && session_comes_to_rest(session)) {
        batch_drop_running_laps(&session->batch);
        (void)session_check(session, batch_collect(&session->batch));
    } else if (reachable) {
        session->batch.ranges.profiler = NULL; /* to disable it would wait too */
    }
    give_up(session);
    batch_resume(&session->batch, payer, 0);
    session->batch.passes = 0;
    session->failed = false;
}

static bool take_device(const struct session *session, const struct target *payer) {
    static unsigned handovers;
    for (struct session *other = sessions; other; other = other->next) {
        if (other->device != session->device || !other->batch.passes || other->failed)
            continue;
        if (handovers == MOST_HANDOVERS) {
            tmr_diagnose(TMR_WARNING, "counters_contended",
                         "CUDA contexts keep taking turns on GPU %u, which counts for one at a "
                         "time; from now on the others' work is flagged uncounted",
                         session->device);
            return false;
        }
        handovers++;
        USE(other);
        end_turn(other, payer);
    }
    return true;
}

bool session_acquire(struct session *session, const struct target *payer) {
    static pthread_mutex_t handover_lock = PTHREAD_MUTEX_INITIALIZER;
    if (session->batch.passes || session->failed)
        return !session->failed;
    HOLD_LONG(&handover_lock);
    uint32_t device = 0;
    if (!gpu_is_usable() || !context_device(session->context, &device))
        return false;
    session->device = device;
    if (!session->batch.passes && !take_device(session, payer))
        return false;
    USE(session);
    if (!session->batch.passes && !session->failed && session->context && !finished)
        set_up(session);
    batch_resume(&session->batch, payer, 0);
    return session_is_ready(session);
}

void session_end(struct session *session) {
    USE(session);
    end_turn(session, session->batch.open);
    session->context = session->batch.ranges.context = NULL;
}

void sessions_finish(void) {
    finished = true;
    for (struct session *session = sessions; session; session = session->next)
        session_end(session);
}
