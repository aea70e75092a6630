/* Hardware counters for the GPU work of each region that asks for them. */
#include "components/builtin.h"
#include "components/cupti_perfworks/calls.h"
#include "components/cupti_perfworks/gate.h"
#include "components/cupti_perfworks/misses.h"
#include "components/cupti_perfworks/options.h"
#include "components/cupti_perfworks/session.h"
#include "components/cupti_perfworks/user_replay.h"
#include "components/gpu_settings.h"
#include "gpu/listeners.h"
#include "gpu/vendors/vendors.h"
#include "support/guard.h"

/* ---- What is left to record ---- */

/* Laps that launched nothing are measured too: they add nothing to a region's totals. */
static void record_idle_laps(struct target *target, void *plan) {
    uint64_t laps = target->has_values ? atomic_exchange(&target->unrecorded_laps, 0) : 0;
    if (laps > 0)
        metric_plan_record_idle(plan, target->node, laps);
}

static void warn_of_too_few_laps(struct target *target, void *plan) {
    if (!atomic_exchange(&target->awaits_passes, false) || target->has_values || target->has_gap)
        return;
    target_miss(target);
    const struct target *lead = target->lead ? target->lead : target;
    tmr_node_warn(target->node, "uncounted", "too_few_laps",
                  "\"%.60s\" has no counters: they need %zu laps of the outermost region that has "
                  "them, one for each pass. Run more laps, use "
                  "tmr_bundle_execute(), set TMR_GPU_REPLAY=kernel, take an inner region's laps "
                  "with TMR_GPU_PASS_DEPTH, or ask for fewer metrics",
                  tmr_node_label(lead->node), ((const struct metric_plan *)plan)->config.passes);
}

static void note_values(struct target *target, void *any) {
    *(bool *)any |= target->has_values;
}

static void miss_after_failure(struct target *target, void *unused) {
    if (target->met_failure)
        target_miss(target);
}

/* A failure leaves gaps only if something else was counted. */
static void settle(bool for_good) {
    bool any_values = false;
    targets_visit(note_values, &any_values);
    if (any_values)
        targets_visit(miss_after_failure, NULL);
    for (struct session *session = sessions_first(); session; session = session->next) {
        USE(session);
        size_t passes = session->batch.plan.config.passes;
        if (passes == 1)
            targets_visit(record_idle_laps, &session->batch.plan);
        if (passes > 1 && for_good)
            targets_visit(warn_of_too_few_laps, &session->batch.plan);
    }
}

static void report_misses(bool at_end) {
    size_t passes = 0;
    for (struct session *session = sessions_first(); session; session = session->next) {
        USE(session);
        if (session->batch.plan.config.passes > passes)
            passes = session->batch.plan.config.passes;
    }
    misses_report(passes, at_end);
}

static void finish(void) {
    sessions_finish();
    settle(true);
}

/* ---- What CUDA does ---- */

static void before_capture(void) {
    gate_enter(NULL); /* a replay that is under way must end first */
    gate_leave();
    for (struct session *session = sessions_first(); session; session = session->next) {
        USE(session);
        const struct target *payer = session->batch.open;
        if (payer && session_is_ready(session)) {
            session_close_range(session);
            batch_resume(&session->batch, payer, 0);
        }
    }
}

static void before_context_ends(void *context) {
    user_replay_before_context_ends(context);
    struct session *session = session_find(context);
    if (session)
        session_end(session);
}

/* ---- The hooks ---- */

static const char *listen(void) {
    static struct gpu_listener listener = {
        .enter = counters_on_enter,
        .exit = counters_on_exit,
        .before_release = user_replay_before_release,
        .before_capture = before_capture,
        .before_context_ends = before_context_ends,
        .module = user_replay_on_module,
        .before_driver_ends = finish,
    };
    if (gpu_attach())
        return gpu_attach();
    if (!cuda.has_counters)
        return "this libcupti has no range profiler; use one from CUDA 12.6 Update 2 or later";
    gpu_listen(&listener);
    consumers_join(&counters_consumer);
    return NULL;
}

static tmr_status init(void *context, const char **why_not) {
    options_read();
    *why_not = options.metrics.count > 0 ? when_gpu_starts(PERFWORKS, listen)
                                         : "TMR_GPU_METRICS names no metric";
    return *why_not ? TMR_UNAVAILABLE : TMR_OK;
}

static void start(void *context, void *lap, tmr_node *node) {
    GUARD_THREAD();
    target_start_lap(lap, node);
}

static void stop(void *context, void *lap, tmr_node *node) {
    GUARD_THREAD();
    struct target *region = ((const struct target_lap *)lap)->region;
    target_stop_lap(lap);
    for (struct session *session = sessions_first(); region && session; session = session->next) {
        bool ends_pass =
            session->batch.passes > 1 && region->lead == region && !options.replays_kernels;
        if (session->batch.open != region && !ends_pass)
            continue;
        USE(session);
        if (!session_is_ready(session))
            continue;
        if (session->batch.open == region)
            session_close_range(session);
        if (ends_pass)
            (void)session_check(session, batch_end_lap(&session->batch, region));
        batch_resume(&session->batch, region, 0);
    }
}

static void flush(void *context) {
    for (struct session *session = sessions_first(); session && !options.replays_kernels;
         session = session->next) {
        USE(session);
        if (gpu_is_capturing())
            return;
        const struct target *payer = session->batch.open;
        if (session_is_ready(session) && session_comes_to_rest(session))
            (void)session_check(session, batch_collect(&session->batch));
        batch_resume(&session->batch, payer, 0);
    }
    settle(false);
    report_misses(false);
}

static void forget(struct target *target, void *unused) {
    target->unrecorded_laps = target->replays = 0;
    work_account_clear(&target->kernels);
    work_account_clear(&target->other_work);
    target->awaits_passes = target->met_failure = target->has_values = target->has_gap =
        target->is_distorted = target->has_patched_graph = false;
}

static void reset(void *context) {
    for (struct session *session = sessions_first(); session; session = session->next) {
        USE(session);
        batch_forget(&session->batch);
    }
    targets_visit(forget, NULL);
    misses_forget();
}

static void finalize(void *context) {
    gpu_warn_if_never_started();
    finish();
    report_misses(true);
}

static int survives_fork(void *context) {
    return gpu_survives_fork(context) && targets_survive_fork();
}

const tmr_component cupti_perfworks_component = {
    .size = sizeof(tmr_component),
    .name = PERFWORKS,
    .description = "GPU hardware counters",
    .lap_size = sizeof(struct target_lap),
    .finalize_priority = -200, /* its last ranges run kernels, which tracing must see end */
    .init = init,
    .start = start,
    .stop = stop,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .pass = user_replay_pass,
    .settings = perfworks_settings,
    .survives_fork = survives_fork,
};
