#include "sweep/unmodified.h"

#include "gpu/kernel_filter.h"
#include "gpu/state.h"
#include "support/clock.h"
#include "sweep/footprint.h"
#include "sweep/judge.h"
#include "sweep/results.h"
#include "sweep/trials.h"

#include <math.h>
#include <stdlib.h>

/* A time differs from another if it does by this factor and by this many milliseconds. */
#define CLEARLY_FASTER 1.03
#define FASTER_MARGIN 0.002
#define CLEARLY_SLOWER 1.5
#define SLOWER_MARGIN 0.02

#define LONGEST_HICCUP 1000.0 /* in milliseconds */

#define BUDGET_IN_TRIALS 300 /* each with the time to compare memory and put it back */
#define LEAST_SECONDS 5.0
#define MOST_SECONDS 60.0

enum {
    WARP = 32,
    MOST_THREADS_IN_ALL = 1 << 27, /* kernels often count in an int, which more could overflow */
    MOST_PROBES = 16,
    CONFIRMATIONS = 5
};

struct attempt {
    const struct gpu_call *call;
    tmr_sweep sweep;
    struct search search;
    struct judge *judge;
    bool is_learning;

    /* The space begins with the program's shape, and then these. */
    size_t probe_count;
};

static int launch(void *context, uint32_t blocks, uint32_t threads) {
    const struct attempt *attempt = context;
    return repeats()->launch(attempt->call, (tmr_launch_shape){blocks, threads});
}

static int check(void *context) {
    const struct attempt *attempt = context;
    return attempt->is_learning ? judge_learn(attempt->judge) : judge_accepts(attempt->judge);
}

/* ---- The space ---- */

/* Each has a quarter of the threads of the one before, and the first fills little of the GPU.
 * Blocks get thinner only if the program has a single one: a kernel may stride by threads and still
 * need each of its blocks. */
static size_t list_probes(tmr_launch_shape shape, const struct rig_facts *facts,
                          tmr_launch_shape *probes) {
    uint32_t half_full = facts->resident_threads / 2 / shape.threads;
    uint32_t least_threads = shape.blocks > 1 ? shape.threads : 1;
    size_t count = 0;
    while (count < MOST_PROBES && (shape.blocks > 1 || shape.threads > least_threads)) {
        if (shape.blocks > 1)
            shape.blocks =
                ((shape.blocks < half_full || !half_full ? shape.blocks : half_full) + 3) / 4;
        else
            shape.threads = (shape.threads + 3) / 4;
        probes[count++] = shape;
    }
    return count;
}

/* Shared memory is often sized for the program's number of threads. */
static bool make_space(struct attempt *attempt, struct launch_facts facts) {
    struct search *search = &attempt->search;
    tmr_launch_shape probes[MOST_PROBES];
    if (!space_make(&search->space, &attempt->sweep, &search->facts))
        return false;
    space_narrow(
        &search->space,
        (struct space_limits){WARP, facts.has_shared_memory ? attempt->sweep.threads : UINT32_MAX,
                              MOST_THREADS_IN_ALL});
    attempt->probe_count = list_probes(sweep_defaults(&attempt->sweep), &search->facts, probes);
    return space_put_after_first(&search->space, probes, attempt->probe_count);
}

/* ---- What must hold before any shape is tried. Each gives NULL, or why there is no advice. ----
 */

static const char *learn_own_shape(struct attempt *attempt) {
    struct search *search = &attempt->search;
    struct trial *own = search->space.trials;
    double milliseconds = 0;
    uint64_t lesson_began = 0;
    attempt->is_learning = true;
    for (int i = 0; judge_wants_lesson(attempt->judge); i++) {
        lesson_began = clock_now();
        if (!trial_launch(search, own, true, &milliseconds))
            return own->status == TRIAL_WRONG ? "its memory could not be compared"
                                              : "the program's own launch fails";
        if (i == 0 && !judge_finds_restored(attempt->judge)) {
            search->faulted = true;
            own->status = TRIAL_FAULTED;
            return "memory was not put back";
        }
    }
    attempt->is_learning = false;
    double lesson_seconds = (double)(clock_now() - lesson_began) / SECOND;
    attempt->sweep.seconds =
        fmin(MOST_SECONDS, fmax(LEAST_SECONDS, BUDGET_IN_TRIALS * lesson_seconds));
    trials_begin(search);
    trial_try(search, own);
    if (own->status != TRIAL_OK)
        return judge_allows_rounding(attempt->judge)
                   ? "its results differ from one launch to the next, by more than rounding"
                   : "its results differ now and then, too seldom to tell rounding from an error";
    return judge_saw_change(attempt->judge)
               ? NULL
               : "its first launch changes no memory, so shapes cannot be compared";
}

/* A hiccup can make any one launch slow, so the probe gets the least time of several. */
static bool is_clearly_slower(struct search *search, struct trial *probe) {
    double bar = CLEARLY_SLOWER * search->space.trials->milliseconds + SLOWER_MARGIN;
    double again = 0;
    for (int i = 0; i < CONFIRMATIONS && probe->milliseconds > bar &&
                    probe->milliseconds < bar + LONGEST_HICCUP;
         i++)
        if (trial_launch(search, probe, false, &again))
            probe->milliseconds = fmin(probe->milliseconds, again);
    return probe->milliseconds > bar;
}

/* A kernel that needs its grid does less work with a smaller one, and that may well leave the same
 * memory, as in a solver's first step. But it takes no longer, as a loop in strides must. A smaller
 * grid is also far less likely to fault than a larger one. */
static const char *probe_for_strides(struct attempt *attempt) {
    struct search *search = &attempt->search;
    for (size_t i = 1; i <= attempt->probe_count; i++) {
        struct trial *probe = &search->space.trials[i];
        trial_try(search, probe);
        if (is_clearly_slower(search, probe))
            return NULL;
        if (probe->status > TRIAL_PRUNED)
            return "a smaller grid gives another result";
    }
    return attempt->probe_count
               ? "a smaller grid takes no longer, so it needs its grid or is very short"
               : NULL;
}

/* ---- The whole ---- */

/* The program's shape was timed first, on a GPU that had rested, and may seem too slow. */
static void find_best(struct search *search) {
    trials_finish(search);
    struct trial *rivals[] = {search->space.trials, search->best};
    if (search->best && rivals[0] != rivals[1])
        trials_take_turns(search, rivals, COUNT_OF(rivals));
}

static struct verdict try_shapes(struct attempt *attempt) {
    struct search *search = &attempt->search;
    const char *no_advice = learn_own_shape(attempt);
    if (!no_advice)
        no_advice = probe_for_strides(attempt);
    if (no_advice)
        space_drop_untried(&search->space);
    else
        find_best(search);
    if (no_advice || search->faulted || !search->best) {
        search->best = NULL;
        return (struct verdict){no_advice && !search->faulted ? no_advice : "a trial faulted"};
    }
    double own = search->space.trials->milliseconds;
    double best = search->best->milliseconds;
    if (!(own > CLEARLY_FASTER * best && own > best + FASTER_MARGIN))
        return (struct verdict){space_count_untried(&search->space)
                                    ? "the time for its search ran out"
                                    : "no shape is clearly faster"};
    return (struct verdict){.best = search->best->shape, .saved_share = 1 - best / own};
}

static void report(struct attempt *attempt, tmr_node *node) {
    struct search *search = &attempt->search;
    search->facts.kernel = attempt->sweep.label;
    results_record(node, &attempt->sweep, &search->space, search->best);
    results_log(&attempt->sweep, &search->space, search->rig, &search->facts);
    if (search->best && judge_allows_rounding(attempt->judge))
        tmr_node_flag(node, "rounded");
}

/* Gives NULL, or why not. */
static const char *prepare(struct attempt *attempt, const struct footprint *footprint,
                           struct launch_facts facts) {
    struct search *search = &attempt->search;
    const char *why_not = NULL;
    if (!(attempt->judge = judge_open(footprint->spans, footprint->count)))
        return "the GPU's memory could not be read, or is too full";
    if (!(search->rig = rigs()->open(&attempt->sweep, &why_not)))
        return why_not;
    rigs()->learn_facts(search->rig, &search->facts);
    why_not = rigs()->save(search->rig);
    return why_not || make_space(attempt, facts) ? why_not : "memory ran out";
}

static void tell_of_fault(const char *name, const tmr_kernel *kernel) {
    tmr_diagnose(TMR_CRITICAL, "sweep_faulted",
                 "a trial of %.80s faulted, or its memory could not be restored, so the program's "
                 "results are lost; run it again with " SKIP_KERNELS_SETTING "='%.200s'",
                 name, kernel->mangled_name);
}

struct verdict search_unmodified(const struct gpu_call *call, const tmr_kernel *kernel,
                                 const struct module *module, const char *name, tmr_node *node) {
    GPU_OWN_CALLS();
    struct launch_facts facts = repeats()->learn_facts(call);
    const tmr_feature features[] = {
        {"own_blocks", kernel->grid[0]}, {"own_threads", kernel->block[0]}, {NULL}};
    struct attempt attempt = {call,
                              {sizeof(tmr_sweep), name, kernel->grid[0], kernel->block[0], launch,
                               &attempt, kernel->handle,
                               .shared_bytes = kernel->dynamic_shared_bytes, .stream = facts.stream,
                               .check = check, .features = features},
                              {&attempt.sweep}};
    struct footprint footprint = {0};
    struct verdict verdict = {footprint_find(&footprint, call, module), .is_refusal = true};
    repeats()->pause_tracing(true);
    if (!verdict.no_advice && !(verdict.no_advice = prepare(&attempt, &footprint, facts))) {
        verdict = try_shapes(&attempt);
        report(&attempt, node);
    }
    if (attempt.search.faulted)
        tell_of_fault(name, kernel);
    if (attempt.search.rig)
        rigs()->close(attempt.search.rig);
    if (attempt.judge)
        judge_close(attempt.judge);
    repeats()->pause_tracing(false);
    free(attempt.search.space.trials);
    buffer_release(&footprint.list);
    return verdict;
}
