/* The rules for findings. Each has a function that gives the time at stake in a node, and one that
 * puts the finding into words. docs/report.md lists their thresholds.
 *
 * A fact that is missing or in doubt is NaN, and no comparison with NaN holds. So conditions are
 * written to be true only where the problem is. */
#include "formats/findings/inquiry.h"

#include "profile/gather.h"
#include "profile/stalls.h"
#include "profile/view.h"
#include "storage/name.h"
#include "support/clock.h"
#include "support/words.h"

#include <math.h>

#define SUM(node, metric) amount(inquiry, node, metric, TMR_STAT_SUM)
#define SELF(node, metric) amount(inquiry, node, metric, TMR_STAT_SELF)
#define TIME(nanoseconds) say_time(inquiry, nanoseconds)
#define PLACE(node) say_place(inquiry, node)

enum {
    LAPS_OF_A_LOOP = 20,
    LAPS_TO_WARM_UP = 3
};

/* Unlike fmin(), it keeps a NaN. */
static double lesser(double a, double b) {
    return a < b || isnan(a) ? a : b;
}

static double calls_of(const struct inquiry *inquiry, const tmr_profile_node *node,
                       const char *metric) {
    return fact(node, metric, TMR_STAT_COUNT) / inquiry->processes;
}

/* A device that is nearly always busy has nothing to gain from the host. */
static double idle_in(const struct inquiry *inquiry, const tmr_profile_node *node,
                      tmr_statistic statistic) {
    if (inquiry->gpu_idle < 0.1 * inquiry->gpu_span)
        return 0;
    if (tmr_profile_has_flag(node, "idle_in_doubt") || tmr_profile_has_flag(node, "distorted"))
        return NAN;
    return amount(inquiry, node, "gpu_idle", statistic);
}

/* ---- Short kernels that wait for their launches ---- */

/* The most that a framework takes from one launch to the next. */
#define LAUNCH_TIME (30 * MICROSECOND)

static double typical(const tmr_profile_node *node, const char *metric) {
    double median = fact(node, metric, TMR_STAT_P50);
    return isnan(median) ? fact(node, metric, TMR_STAT_MEAN) : median;
}

/* A kernel that starts soon after its launch has found no queue before it. */
static double starved_launches(const struct inquiry *inquiry, const tmr_profile_node *node) {
    if (node_is_kind(node, "kernel"))
        return typical(node, "gpu_time") < 20 * MICROSECOND &&
                       typical(node, "gpu_latency") < 100 * MICROSECOND
                   ? (double)node->laps / inquiry->processes
                   : 0;
    double launches = 0;
    for (const tmr_profile_node *child = node->first_child; child; child = child->next_sibling)
        if (value_named(child, "gpu_time") && !node_is_kind(child, "graph"))
            launches += starved_launches(inquiry, child);
    return launches;
}

/* In a profile with no idle time, a region's time beyond the GPU's has to do. */
static double weigh_launches(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double work = SUM(node, "gpu_time");
    double idle = inquiry->has_idle_time ? idle_in(inquiry, node, TMR_STAT_SUM)
                                         : SUM(node, "wall_clock") - work;
    if (!(work > 0 && idle > 0.05 * inquiry->gpu_span))
        return 0;
    double launches = starved_launches(inquiry, node);
    double lost = lesser(idle, launches * LAUNCH_TIME);
    return launches >= 1000 && lost > work / 3 ? lost : 0;
}

static void tell_of_launches(struct inquiry *inquiry, struct finding *finding) {
    finding->evidence =
        say(inquiry, "In %s, %s short kernels each had to wait for their launch.",
            PLACE(finding->place), say_count(inquiry, starved_launches(inquiry, finding->place)));
    finding->advice = "Fuse them, give each more work, or launch them as a CUDA graph.";
}

/* ---- An idle GPU ---- */

static bool is_compiler(const tmr_profile_node *node) {
    return mentions(node, "library", "libnvrtc") || mentions(node, "library", "ptxjitcompiler") ||
           mentions(node, "library", "libnvJitLink");
}

static bool calls_cuda(const tmr_profile_node *node) {
    return node_is_cuda_call(node) || text_begins(node->label, "__device_stub_");
}

static double idle_where(const struct inquiry *inquiry, const tmr_profile_node *node,
                         bool (*counts)(const tmr_profile_node *node)) {
    if (counts(node))
        return SUM(node, "gpu_idle");
    double idle = 0;
    for (const tmr_profile_node *child = node->first_child; child; child = child->next_sibling)
        idle += idle_where(inquiry, child, counts);
    return idle;
}

/* Whether it is a part of launching, which other rules cover, and not work in between. */
static bool is_of_launching(const struct inquiry *inquiry, const tmr_profile_node *node) {
    const tmr_profile_node *caller = node->parent;
    return value_named(node, "gpu_wait") || value_named(node, "gpu_allocation_time") ||
           node_is_kind(caller, KIND_LINE) || mentions(caller, "file", "/torch/autograd/") ||
           idle_where(inquiry, node, calls_cuda) > SUM(node, "gpu_idle") / 2;
}

/* Samples see no code in the program's own region, so what is left there has no place. */
static double idle_in_own_code(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double idle = idle_in(inquiry, node, TMR_STAT_SELF);
    return idle > 2 * starved_launches(inquiry, node) * LAUNCH_TIME &&
                   !(inquiry->has_samples && node == inquiry->program)
               ? idle
               : 0;
}

/* The place is the outermost code that gives the GPU nothing to do, or else a region's own code. */
static double weigh_idle(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double idle = idle_in(inquiry, node, TMR_STAT_SUM);
    if (!(idle > 0.01 * inquiry->gpu_span))
        return 0;
    if (value_named(node, "gpu_time"))
        return idle_in_own_code(inquiry, node);
    if (is_compiler(node))
        return idle;
    bool is_outermost = !node->parent->parent || value_named(node->parent, "gpu_time");
    return is_outermost && !(node_is_of_call_path(node) && is_of_launching(inquiry, node)) ? idle
                                                                                           : 0;
}

static void tell_of_idle(struct inquiry *inquiry, struct finding *finding) {
    const tmr_profile_node *node = finding->place;
    bool launches = value_named(node, "gpu_time") != NULL;
    bool waits = !launches && SUM(node, "blocked_time") > SUM(node, "sampled_time");
    double idle = finding->at_stake;
    finding->evidence = say(inquiry, "The GPU was idle for %s, %.0f%% of its span, while %s %s.",
                            TIME(idle), 100 * idle / inquiry->gpu_span, PLACE(node),
                            launches ? "ran its own code"
                            : waits  ? "waited"
                                     : "ran");
    if (is_compiler(node) || strstr(node->label, "XlaCompile"))
        finding->advice = "That compiles kernels at their first use, so it matters less in a "
                          "longer run. Keep the shapes fixed, and the compiler's cache.";
    else if (!launches && idle_where(inquiry, node, node_is_import) > idle / 2)
        finding->advice = "That imports Python modules, once, so it matters less in a longer run.";
    else if (launches && !inquiry->has_samples)
        finding->advice = "`tmr run --stacks` shows which functions those were.";
    else if (waits)
        finding->advice = "Have what it waits for ready sooner: prefetch, or add loader workers.";
    else
        finding->advice = "Move that work to a loader process or another thread, or do it while "
                          "the GPU runs, before the next wait.";
}

/* ---- Calls in a loop ---- */

/* After each wait the GPU's queue is empty, and takes about this long to fill. */
#define RESTART_TIME (200 * MICROSECOND)

static double weigh_syncs(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double calls = calls_of(inquiry, node, "gpu_wait");
    if (!(calls >= LAPS_OF_A_LOOP) ||
        !(mentions(node, "waited_in", "Synchronize") || mentions(node, "waited_in", "MemcpyDtoH")))
        return 0;
    const tmr_profile_node *loop = node;
    while (loop->parent->parent && !(SUM(loop, "gpu_time") > SELF(node, "gpu_wait") / 2))
        loop = loop->parent;
    return lesser(idle_in(inquiry, loop, TMR_STAT_SUM), calls * RESTART_TIME);
}

static void tell_of_syncs(struct inquiry *inquiry, struct finding *finding) {
    const tmr_profile_node *node = finding->place;
    finding->evidence = say(
        inquiry, "%s waited for the GPU %s times, for %s in all, and left it with nothing to do.",
        PLACE(node), say_count(inquiry, calls_of(inquiry, node, "gpu_wait")),
        TIME(SELF(node, "gpu_wait")));
    finding->advice = "Keep results on the GPU, and wait once after many laps.";
}

static double weigh_allocations(const struct inquiry *inquiry, const tmr_profile_node *node) {
    return calls_of(inquiry, node, "gpu_allocation_time") >= LAPS_OF_A_LOOP
               ? SELF(node, "gpu_allocation_time")
               : 0;
}

static void tell_of_allocations(struct inquiry *inquiry, struct finding *finding) {
    finding->evidence =
        say(inquiry, "%s allocated GPU memory %s times, which took %s.", PLACE(finding->place),
            say_count(inquiry, calls_of(inquiry, finding->place, "gpu_allocation_time")),
            TIME(finding->at_stake));
    finding->advice = "Allocate once before the loop, or from a pool, as cudaMallocAsync does.";
}

static double weigh_copies(const struct inquiry *inquiry, const tmr_profile_node *node) {
    return mentions(node, "host_memory", "pageable") &&
                   calls_of(inquiry, node, "gpu_time") >= LAPS_OF_A_LOOP
               ? SUM(node, "gpu_time")
               : 0;
}

static void tell_of_copies(struct inquiry *inquiry, struct finding *finding) {
    finding->evidence = say(
        inquiry, "%s ran %s times with pageable memory, and took %s.", PLACE(finding->place),
        say_count(inquiry, calls_of(inquiry, finding->place, "gpu_time")), TIME(finding->at_stake));
    finding->advice = "Pin the host's memory, with cudaMallocHost or pin_memory, and copy "
                      "asynchronously; or keep the data on the GPU.";
}

/* ---- Inside a top kernel ---- */

static bool is_top_work(const struct inquiry *inquiry, const tmr_profile_node *node) {
    return SUM(node, "gpu_time") > 0.1 * inquiry->gpu_time;
}

static double weigh_roofline(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double memory = fact(node, "dram_peak_share", TMR_STAT_MEAN);
    double flops = fact(node, "flop_peak_share", TMR_STAT_MEAN);
    if (!(memory < 30 && flops < 30) || !is_top_work(inquiry, node) ||
        tmr_profile_has_flag(node, "uneven") || tmr_profile_has_flag(node, "mixed") ||
        tmr_profile_has_flag(node, "uncounted"))
        return 0;
    return SUM(node, "gpu_time") * (1 - fmax(memory, flops) / 100);
}

static void tell_of_roofline(struct inquiry *inquiry, struct finding *finding) {
    const tmr_profile_node *node = finding->place;
    finding->evidence = say(inquiry,
                            "%s takes %.0f%% of the GPU's time, at %.0f%% of the memory's peak "
                            "bandwidth and %.0f%% of the peak flop rate.",
                            PLACE(node), 100 * SUM(node, "gpu_time") / inquiry->gpu_time,
                            fact(node, "dram_peak_share", TMR_STAT_MEAN),
                            fact(node, "flop_peak_share", TMR_STAT_MEAN));
    finding->advice = "`tmr run --lines` shows what it waits for, and `--sweep` tries other grids.";
}

/* A warp that waits for the arithmetic or for its turn is in a kernel that keeps the GPU at work.
 */
static const char *const REMEDIES[STALL_REASONS] = {
    [STALL_MEMORY] =
        "Unless `-m memory` shows it near the peak, have adjacent threads load adjacent words.",
    [STALL_SHARED_MEMORY] =
        "Look for bank conflicts, and for special functions that can be spared.",
    [STALL_BARRIER] = "Spread the work before the barrier evenly, or use smaller blocks.",
    [STALL_RESULT] = "Give each thread several independent chains of work, or run more warps.",
    [STALL_INSTRUCTIONS] = "Branch less there, or unroll less."};

static double stalled_share(const struct inquiry *inquiry, const tmr_profile_node *line) {
    return SUM(line, STALLS[commonest_stall(line)].metric) /
           SUM(kernel_around(line), GPU_SAMPLES_METRIC);
}

static double weigh_stall(const struct inquiry *inquiry, const tmr_profile_node *node) {
    if (node->first_child || !node_is_of_call_path(node) ||
        !(fact(node, GPU_SAMPLES_METRIC, TMR_STAT_SUM) >= 200))
        return 0;
    const tmr_profile_node *kernel = kernel_around(node);
    if (!kernel || !is_top_work(inquiry, kernel) || !REMEDIES[commonest_stall(node)] ||
        tmr_profile_has_flag(kernel, "lost_samples") ||
        fact(kernel, "dram_peak_share", TMR_STAT_MEAN) > 60 ||
        fact(kernel, "flop_peak_share", TMR_STAT_MEAN) > 60)
        return 0;
    double share = stalled_share(inquiry, node);
    return share >= 0.5 ? share * SUM(kernel, "gpu_time") : 0;
}

static void tell_of_stall(struct inquiry *inquiry, struct finding *finding) {
    enum stall_reason reason = commonest_stall(finding->place);
    finding->evidence = say(inquiry, "%.0f%% of a top kernel's samples are %s at %s.",
                            100 * stalled_share(inquiry, finding->place), STALLS[reason].words,
                            PLACE(finding->place));
    finding->advice = REMEDIES[reason];
}

/* ---- Ranks and threads ---- */

static double weigh_late_rank(const struct inquiry *inquiry, const tmr_profile_node *node) {
    return node == inquiry->late.where ? inquiry->late.others_wait - inquiry->late.its_wait : 0;
}

static void tell_of_late_rank(struct inquiry *inquiry, struct finding *finding) {
    const struct late_rank *late = &inquiry->late;
    finding->evidence =
        say(inquiry,
            "The others wait because rank %u is late, mostly in %s. Each waits %s in "
            "MPI, and it only %s.",
            late->rank, PLACE(late->where), TIME(late->others_wait), TIME(late->its_wait));
    finding->advice = "Give it less work, or look at its host and its binding to cores.";
}

/* With a late rank, that is the cause. */
static double weigh_mpi(const struct inquiry *inquiry, const tmr_profile_node *node) {
    return mpi_is_communication(node) && !inquiry->late.where && inquiry->processes > 1
               ? fact(node, "wall_clock", TMR_STAT_PROCESS_MEAN)
               : 0;
}

static void tell_of_mpi(struct inquiry *inquiry, struct finding *finding) {
    finding->evidence =
        say(inquiry, "The ranks spend %.0f%% of the run in %s, and none holds up the others.",
            100 * finding->at_stake / inquiry->run, PLACE(finding->place));
    finding->advice = "See that each rank has a core to itself. Then try fewer ranks or fewer "
                      "messages, or compute while they travel.";
}

static const char *time_metric_of(const tmr_profile_node *node) {
    return node_is_of_call_path(node) ? "sampled_time" : "wall_clock";
}

/* Time in MPI is uneven as a result, and not as a cause. A parent outlives its workers. */
static double weigh_ranks(const struct inquiry *inquiry, const tmr_profile_node *node) {
    if (node == inquiry->program && !inquiry->has_ranks)
        return 0;
    const char *metric = time_metric_of(node);
    double mean = fact(node, metric, TMR_STAT_PROCESS_MEAN);
    double excess = fact(node, metric, TMR_STAT_PROCESS_MAX) - mean;
    return excess > 0.2 * mean && excess > 0.01 * inquiry->run && !mpi_takes_most_of(node) ? excess
                                                                                           : 0;
}

static void tell_of_ranks(struct inquiry *inquiry, struct finding *finding) {
    const tmr_profile_node *node = finding->place;
    const char *metric = time_metric_of(node);
    finding->evidence =
        say(inquiry, "%s takes %s on %s %.0f, and %s on average.", PLACE(node),
            TIME(fact(node, metric, TMR_STAT_PROCESS_MAX)), inquiry->has_ranks ? "rank" : "pid",
            fact(node, metric, TMR_STAT_SLOWEST_PROCESS),
            TIME(fact(node, metric, TMR_STAT_PROCESS_MEAN)));
    finding->advice = "Divide that work more evenly.";
}

static double time_of_mean_thread(const tmr_profile_node *node) {
    return fact(node, "wall_clock", TMR_STAT_SUM) / fact(node, "wall_clock", TMR_STAT_THREADS);
}

/* Threads whose laps do not divide evenly take their work from a pool already. What the slowest
 * rank has above the others is another rule's. */
static double weigh_threads(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double slowest = fact(node, "wall_clock",
                          inquiry->processes > 1 ? TMR_STAT_PROCESS_MEAN : TMR_STAT_THREAD_MAX);
    double mean = time_of_mean_thread(node);
    bool is_team = fmod((double)node->laps, fact(node, "wall_clock", TMR_STAT_THREADS)) == 0;
    return slowest > 1.25 * mean && is_team && node_is_kind(node, KIND_REGION) ? slowest - mean : 0;
}

static void tell_of_threads(struct inquiry *inquiry, struct finding *finding) {
    const tmr_profile_node *node = finding->place;
    double mean = time_of_mean_thread(node);
    finding->evidence =
        say(inquiry, "%s takes %s on the slowest of %.0f threads, and %s on average.", PLACE(node),
            TIME(mean + finding->at_stake),
            fact(node, "wall_clock", TMR_STAT_THREADS) /
                fmax(1, fact(node, "wall_clock", TMR_STAT_PROCESSES)),
            TIME(mean));
    finding->advice = "Hand the work out in smaller pieces, as schedule(dynamic) does.";
}

/* ---- A heavy tail of laps ---- */

/* Gathered regions that have many laps each, such as a grid's levels, need not take equally long.
 */
static bool mixes_regions(const tmr_profile_node *node) {
    for (; node; node = node->parent) {
        const struct note *labels = notes_find(node->notes, NOTE_NUMBER, ATTRIBUTE_GATHERED);
        if (labels &&
            (double)node->laps > labels->number * fact(node, "wall_clock", TMR_STAT_THREADS))
            return true;
    }
    return false;
}

/* The longest few laps are left out, since the first ones often warm things up. */
static double weigh_tail(const struct inquiry *inquiry, const tmr_profile_node *node) {
    double laps = fact(node, "wall_clock", TMR_STAT_COUNT);
    double median = fact(node, "wall_clock", TMR_STAT_P50);
    double threads = fact(node, "wall_clock", TMR_STAT_THREADS);
    if (!(laps >= 50 * threads && fact(node, "wall_clock", TMR_STAT_P99) > 3 * median) ||
        mpi_takes_most_of(node) || mixes_regions(node))
        return 0;
    double left_out = LAPS_TO_WARM_UP * threads;
    double rest =
        fact(node, "wall_clock", TMR_STAT_SUM) - left_out * fact(node, "wall_clock", TMR_STAT_MAX);
    double excess = rest - (laps - left_out) * median;
    return excess > 0.2 * rest ? excess / threads : 0;
}

static void tell_of_tail(struct inquiry *inquiry, struct finding *finding) {
    const tmr_profile_node *node = finding->place;
    finding->evidence = say(
        inquiry, "Half of the %s laps of %s take up to %s, but one in a hundred takes %s or more.",
        say_count(inquiry, fact(node, "wall_clock", TMR_STAT_COUNT)), PLACE(node),
        TIME(fact(node, "wall_clock", TMR_STAT_P50)), TIME(fact(node, "wall_clock", TMR_STAT_P99)));
    finding->advice = "`tmr run --trace FILE` shows when the slow ones come, and what they do.";
}

/* ---- Time that nothing explains ---- */

/* It can take this long, which no program can help. */
#define CUDA_START SECOND

/* A region with none inside is explained by its name, unless that is only the program's. */
static double weigh_unexplained(const struct inquiry *inquiry, const tmr_profile_node *node) {
    bool has_regions = false;
    double rest = node_elapsed(node) - SELF(node, "gpu_wait") - inquiry->beside_run;
    if (inquiry->has_samples || !(rest > 200 * MILLISECOND) || !node_is_kind(node, KIND_REGION) ||
        SELF(node, "gpu_idle") > 0.5 * rest)
        return 0;
    for (const tmr_profile_node *child = node->first_child; child; child = child->next_sibling) {
        has_regions |= node_is_kind(child, KIND_REGION);
        if (value_named(child, "wall_clock"))
            rest -= node_elapsed(child);
        else if (!value_named(node, "gpu_wait"))
            rest -= SUM(child, "gpu_time");
    }
    if (node == inquiry->program)
        return inquiry->gpu_time > 0 ? rest - CUDA_START : rest;
    return has_regions ? rest : 0;
}

static void tell_of_unexplained(struct inquiry *inquiry, struct finding *finding) {
    finding->evidence =
        say(inquiry, "Nothing explains %s of %s, %.0f%% of the run.", TIME(finding->at_stake),
            PLACE(finding->place), 100 * finding->at_stake / inquiry->run);
    finding->advice = "`tmr run --stacks` shows the functions that ran and waited.";
}

const struct rule RULES[] = {
    {"gpu_idle", 0.03, true, 3, weigh_idle, tell_of_idle},
    {"short_kernels", 0.1, true, 1, weigh_launches, tell_of_launches},
    {"sync_in_loop", 0.05, true, 1, weigh_syncs, tell_of_syncs},
    {"allocation_in_loop", 0.05, true, 1, weigh_allocations, tell_of_allocations},
    {"pageable_copies", 0.05, true, 1, weigh_copies, tell_of_copies},
    {"far_from_roofline", 0.05, true, 2, weigh_roofline, tell_of_roofline},
    {"stalled_line", 0.05, true, 2, weigh_stall, tell_of_stall},
    {"late_rank", 0.1, false, 1, weigh_late_rank, tell_of_late_rank},
    {"communication", 0.3, false, 1, weigh_mpi, tell_of_mpi},
    {"rank_imbalance", 0.05, false, 1, weigh_ranks, tell_of_ranks},
    {"thread_imbalance", 0.05, false, 1, weigh_threads, tell_of_threads},
    {"heavy_tail", 0.05, false, 1, weigh_tail, tell_of_tail},
    {"unexplained_time", 0.4, false, 1, weigh_unexplained, tell_of_unexplained},
    {NULL}};
