#include "gpu/cuda/tracing.h"

#include "gpu/bodies.h"
#include "gpu/cuda/body_budget.h"
#include "gpu/cuda/cubin.h"
#include "gpu/cuda/graphs.h"
#include "gpu/cuda/records.h"
#include "gpu/join.h"

#include <stdlib.h>
#include <string.h>

static void take_record(struct gpu_record *record) {
    if (record_is_of_body(record))
        body_budget_count_record(record->context_id, record->graph);
    join_record(record);
}

const char *tracing_start(void) {
    body_budget_configure();
    return records_start(take_record);
}

void tracing_end_context(CUcontext context) {
    bool is_overrun = body_budget_report_overrun(context);
    body_budget_close(context);
    HOLD_LAUNCHES();
    if (is_overrun)
        bodies_doubt_all();
}

void tracing_finish(void) {
    records_finish();
    tracing_end_context(NULL);
}

/* ---- Kernels that launch work ---- */

static bool mentions(const tmr_module *module, const char *text) {
    return module->image && memmem(module->image, module->image_size, text, strlen(text));
}

static void warn_if_unreadable(const tmr_module *module) {
    const char *why_not = cubin_load_reader();
    if (why_not && (mentions(module, "LaunchDevice") || mentions(module, "cudaGraphLaunch")))
        tmr_diagnose(TMR_WARNING, "gpu_work_from_gpu",
                     "work that kernels launch themselves is neither traced nor flagged: %s",
                     why_not);
}

void tracing_on_module_loaded(const tmr_module *module) {
    static const char *const launch_functions[] = {"cudaGraphLaunch*", "cudaLaunchDevice*",
                                                   "__cudaCDP2LaunchDevice*",
                                                   "__cuda_syscall_cnpv2Launch*", NULL};
    if (!records_are_on())
        return;
    struct image image;
    if (!cubin_read(module, &image))
        warn_if_unreadable(module);
    bool *launches = image_mark_callers(&image, launch_functions);
    for (size_t i = 0; launches && i < image.symbol_count; i++)
        if (launches[i])
            kernel_name_of(image.symbols[i].name)->launches_work = true;
    free(launches);
    arena_release(&image.arena);
}

/* ---- Graph launches. Kernels' records are paused for one that the budget refuses. ---- */

static _Atomic uint64_t pauses_begun, pauses_ended;

static THREAD_LOCAL struct graph_launch {
    bool has_begun;
    struct graph_facts facts;
    uint64_t pauses_ended_before;
} this_launch;

struct graph_facts tracing_begin_graph(const struct gpu_call *call) {
    struct graph_facts facts = graphs_describe_launch(call);
    if (facts.has_bodies)
        body_budget_admit(call, &facts);
    this_launch = (struct graph_launch){true, facts, pauses_ended};
    if (facts.is_untraced) {
        pauses_begun++;
        records_pause_kernels(true);
    }
    return facts;
}

/* A pause holds for all threads, so it may have met this launch though that was not refused. */
bool tracing_end_graph(const struct gpu_call *call) {
    struct graph_launch ended = this_launch;
    this_launch = (struct graph_launch){0};
    bool met_pause = ended.has_begun && pauses_begun > ended.pauses_ended_before;
    if (ended.facts.is_untraced) {
        records_pause_kernels(false);
        pauses_ended++;
    } else if (ended.facts.has_bodies) {
        body_budget_after_launch(call, ended.facts.id);
    }
    if (!met_pause || call->failed || call->captured)
        return true;
    tmr_diagnose(
        TMR_WARNING, "gpu_bodies_untraced",
        "some launches of graphs with conditional nodes are not traced, lest their kernels "
        "overrun CUPTI's buffer; their regions are flagged partial. To trace more, "
        "raise " BODY_LIMIT_SETTING ", and wait for a graph's first launch before making others");
    return false;
}
