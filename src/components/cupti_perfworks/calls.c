#include "components/cupti_perfworks/calls.h"

#include "components/cupti_perfworks/gate.h"
#include "components/cupti_perfworks/kernel_replay.h"
#include "components/cupti_perfworks/misses.h"
#include "components/cupti_perfworks/options.h"
#include "components/cupti_perfworks/user_replay.h"
#include "gpu/cuda/calls.h"
#include "gpu/cuda/records.h"
#include "gpu/nodes.h"
#include "support/clock.h"

/* Waiting for each kernel adds its launch latency, which is a tenth of one this short. */
#define SHORT_KERNEL (200 * MICROSECOND)

/* A call may be waiting for work that only another thread can give the GPU. */
#define TURN_PATIENCE (100 * MILLISECOND)

/* From a call's entry to its exit. */
static THREAD_LOCAL struct {
    struct work work;
    struct work_account *account;
    uint64_t began;
    enum batch_outcome outcome;
    bool runs_concurrently;
    pthread_mutex_t *turn; /* if it holds one */
} this_call;

/* ---- Entry ---- */

static bool is_captured(const struct gpu_call *call) {
    return gpu_is_capturing() || call_stream_is_capturing(call);
}

/* Or another thread could switch ranges again before the driver has this call's work. */
static void take_turn(struct session *session) {
    struct timespec until = clock_timespec(clock_read(CLOCK_REALTIME) + TURN_PATIENCE);
    if (!this_call.turn && pthread_mutex_timedlock(&session->turn, &until) == 0)
        this_call.turn = &session->turn;
}

static enum batch_outcome switch_range(struct session *session, const struct gpu_call *call,
                                       const struct work *work) {
    bool is_settled =
        session->batch.open == work->target && (!work->target || session->batch.passes == 1);
    if (is_settled || session->failed)
        return is_settled ? BATCH_COUNTING : BATCH_MISSED;
    if (is_captured(call) || (work->target && !session_acquire(session, work->region)))
        return BATCH_MISSED;
    take_turn(session);
    USE(session);
    const struct target *payer = work->region ? work->region : session->batch.open;
    enum batch_outcome outcome = BATCH_MISSED;
    if (gpu_is_capturing() || !session_is_ready(session))
        return outcome;
    if (work->target)
        (void)session_check(session, batch_open(&session->batch, work, &outcome));
    else
        session_close_range(session);
    batch_resume(&session->batch, payer, 0);
    return outcome;
}

void counters_on_enter(const struct gpu_call *call) {
    if (call->own)
        return;
    CUcontext context = call->context;
    struct work work = call_gives_work(call) ? work_locate(call) : (struct work){0};
    struct session *session = NULL;
    if (context && call_gives_work(call))
        session = work.target ? session_of(context) : session_find(context);
    bool own_values = options.replays_kernels && work.target && work.target->is_kernel;
    bool within_limit = own_values && work.target->replays < options.replay_limit;
    bool replays =
        within_limit && session && !is_captured(call) && session_acquire(session, work.region);
    gate_enter(replays ? context : NULL);
    user_replay_before_call(call, &work);

    /* Kernel replay leaves copies out, and a launch past the limit shows in its node's count. */
    bool is_left_out =
        options.replays_kernels && (call->kind >= CALL_COPY || (own_values && !within_limit));
    enum batch_outcome outcome = is_left_out ? BATCH_OTHER_LAP : BATCH_MISSED;
    if (session && !options.replays_kernels)
        outcome = switch_range(session, call, &work);
    else if (replays && !gpu_is_capturing() && kernel_replay_begin(session, call, &work))
        outcome = BATCH_COUNTING;
    /* Patching misses a graph anyway, and serialized tracing loses some of its times. */
    this_call.runs_concurrently = call->kind == CALL_GRAPH && outcome == BATCH_COUNTING &&
                                  work.target && session->batch.plan.patched;
    if (this_call.runs_concurrently)
        records_serialize(false);
    this_call.work = work;
    this_call.account =
        work.target ? misses_account_for(call, &work, outcome, session ? session->batch.passes : 0)
                    : NULL;
    this_call.outcome = outcome;
    this_call.began = options.per_kernel ? clock_now() : 0;
}

/* ---- Exit ---- */

/* False if the work ran outside its range after all. A kernel's own range ends with it. */
static bool note_in_range(struct session *session, const struct gpu_call *call,
                          const struct work *work) {
    if (session->batch.passes == 1 && !work->target->is_kernel && call->kind != CALL_GRAPH &&
        !session->batch.plan.patched)
        return session->batch.open == work->target;
    USE(session);
    if (session->batch.open != work->target)
        return false;
    if (!call->failed && !call->captured)
        batch_note_work(&session->batch, work, call->kind == CALL_GRAPH);
    if (work->target->is_kernel && !gpu_is_capturing())
        session_close_range(session);
    if (session->batch.plan.patched ||
        (session->batch.paused_at && session->batch.paused_at - this_call.began < SHORT_KERNEL))
        target_distort(work->region);
    batch_resume(&session->batch, work->region, 0);
    return true;
}

static bool end_counting(struct session *session, const struct gpu_call *call,
                         const struct work *work) {
    if (!options.replays_kernels)
        return note_in_range(session, call, work);
    work->target->replays++;
    if (kernel_replay_end(session, call, work) < SHORT_KERNEL)
        target_distort(work->region);
    return true;
}

static void account_for(const struct gpu_call *call, const struct work *work,
                        enum batch_outcome outcome) {
    struct session *session = call->context ? session_find(call->context) : NULL;
    if (outcome == BATCH_COUNTING && !(session && end_counting(session, call, work)))
        outcome = BATCH_MISSED;
    if (call->failed || call->captured)
        return;
    if (session && session->failed) {
        work->target->met_failure = true;
        return;
    }
    if (this_call.account)
        this_call.account->launches++;
    if (outcome == BATCH_MISSED)
        target_miss(work->target);
    bool is_rerun = work->lead && work->lead->replay == RERUN;
    if (work->target->is_kernel && !is_rerun)
        gpu_node_count_call(work->target->node);
}

/* Another thread has opened its range while this call was on its way. */
static void flag_intrusion(const struct gpu_call *call, const struct target *own) {
    const struct session *session = call->context ? session_find(call->context) : NULL;
    const struct target *open = session ? session->batch.open : NULL;
    if (open && open != own && !call->failed && !call->captured)
        tmr_node_flag(open->node, "mixed");
}

void counters_on_exit(const struct gpu_call *call) {
    if (call->own)
        return;
    struct work work = this_call.work;
    this_call.work.target = NULL;
    if (work.target && this_call.runs_concurrently)
        records_serialize(true);
    if (call_gives_work(call))
        flag_intrusion(call, work.target);
    if (work.target)
        account_for(call, &work, this_call.outcome);
    if (this_call.turn)
        (void)pthread_mutex_unlock(this_call.turn);
    this_call.turn = NULL;
    user_replay_after_call(call);
    gate_leave();
}

/* ---- Traced work, whose scratch bytes hold its account ---- */

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    *(struct work_account **)scratch = this_call.account;
    return NULL;
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    struct work_account *account = scratch ? *(struct work_account *const *)scratch : NULL;
    if (account)
        account->nanoseconds += record->end - record->start;
}

struct trace_consumer counters_consumer = {sizeof(struct work_account *), .describe = describe,
                                           .completed = on_completed};
