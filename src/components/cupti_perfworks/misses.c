#include "components/cupti_perfworks/misses.h"

#include "components/cupti_perfworks/options.h"
#include "components/gpu_settings.h"
#include "gpu/cuda_start.h"
#include "gpu/tracer.h"
#include "support/procfs.h"

enum {
    MANY_LAUNCHES = 1000,
    LONGEST_COMMAND = 400
};

enum cause {
    OUTSIDE_LAPS, /* no lap around it could serve as a pass */
    UNFIT_LAPS,   /* there were too few, or they differed */
    NOT_A_KERNEL, /* as above, or in kernel replay; but replay would not help */
    PATCHED_GRAPH,
    SKIPPED,
    UNREACHED, /* the counters could not be turned to it */
    CAUSE_COUNT
};

/* Work that is known at once to go uncounted. The rest is on its target's accounts. */
static struct work_account missed[CAUSE_COUNT];

static enum cause cause_for(bool is_kernel, bool in_lap, size_t passes) {
    if (passes <= 1 && !options.replays_kernels)
        return UNREACHED;
    if (!is_kernel)
        return NOT_A_KERNEL;
    if (options.replays_kernels)
        return UNREACHED;
    return in_lap ? UNFIT_LAPS : OUTSIDE_LAPS;
}

struct work_account *misses_account_for(const struct gpu_call *call, const struct work *work,
                                        enum batch_outcome outcome, size_t passes) {
    bool is_kernel = call->kind == CALL_KERNEL;
    if (outcome != BATCH_MISSED)
        return is_kernel ? &work->target->kernels : &work->target->other_work;
    if (options.replays_kernels && is_kernel && !work->target->is_kernel)
        return strcmp(options.kernels, "*") == 0 ? &missed[SKIPPED] : NULL; /* or it is unwanted */
    return &missed[cause_for(is_kernel, work->lead != NULL, passes)];
}

void misses_forget(void) {
    for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
        work_account_clear(&missed[cause]);
}

/* ---- Adding up ---- */

struct amount {
    uint64_t launches, nanoseconds;
};

struct balance {
    size_t passes;
    struct amount all, missed[CAUSE_COUNT];
    bool has_misses, has_hope, has_failed;
};

static void add(struct amount *amount, const struct work_account *account) {
    amount->launches += account->launches;
    amount->nanoseconds += account->nanoseconds;
}

static void add_target(struct target *target, void *context) {
    struct balance *balance = context;
    add(&balance->all, &target->kernels);
    add(&balance->all, &target->other_work);
    balance->has_hope |= target->has_values || target->kernels.launches > 0 ||
                         (target->other_work.launches > 0 && !options.replays_kernels);
    balance->has_failed |= target->met_failure;
    if (target->has_patched_graph) {
        add(&balance->missed[PATCHED_GRAPH], &target->kernels);
        add(&balance->missed[PATCHED_GRAPH], &target->other_work);
    }
    if (target->has_values)
        return;
    add(&balance->missed[cause_for(true, true, balance->passes)], &target->kernels);
    add(&balance->missed[cause_for(false, true, balance->passes)], &target->other_work);
}

static struct balance add_up(size_t passes) {
    struct balance balance = {passes};
    targets_visit(add_target, &balance);
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        add(&balance.all, &missed[cause]);
        add(&balance.missed[cause], &missed[cause]);
        balance.has_misses |= balance.missed[cause].launches > 0;
    }
    return balance;
}

/* ---- The message ---- */

static void add_shell_word(struct buffer *text, const char *word) {
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
    if (*word && !word[strspn(word, plain)]) {
        buffer_add(text, word);
        return;
    }
    buffer_add(text, "'");
    for (; *word; word++)
        buffer_add_bytes(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    buffer_add(text, "'");
}

static void add_own_command_line(struct buffer *text) {
    char words[LONGEST_COMMAND] = "";
    size_t length =
        procfs_read_text(THIS_THREAD, "cmdline", words, sizeof words) ? sizeof words : 0;
    while (length > 0 && !words[length - 1])
        length--;
    if (length == 0 || length >= sizeof words - 2) {
        buffer_add(text, " PROGRAM...");
        return;
    }
    for (const char *word = words; word < words + length; word += strlen(word) + 1) {
        buffer_add(text, " ");
        add_shell_word(text, word);
    }
}

/* In the form in which the program was started. */
static void add_command(struct buffer *text, const char *setting, const char *metrics) {
    bool under_tmr_run = injection_is_ours("CUDA_INJECTION64_PATH");
    buffer_format(text, "%s %s", setting, under_tmr_run ? "tmr run -m " : METRICS_SETTING "=");
    add_shell_word(text, metrics);
    buffer_add(text, under_tmr_run ? " --" : "");
    add_own_command_line(text);
}

static void explain(struct buffer *text, enum cause cause, size_t passes) {
    switch (cause) {
    case OUTSIDE_LAPS:
    case UNFIT_LAPS:
        buffer_format(text,
                      "these metrics need to see the same work %zu times, and most of it ran %s. "
                      "To replay each kernel's first launches instead, run: ",
                      passes,
                      cause == OUTSIDE_LAPS ? "outside any region or NVTX range that repeats"
                                            : "in regions that did not repeat it so often");
        /* A replay saves the GPU's memory, which takes a large program tenths of a second. */
        add_command(text, "TMR_GPU_REPLAY=kernel TMR_GPU_REPLAY_LIMIT=3", options.metric_list);
        break;
    case NOT_A_KERNEL:
    case PATCHED_GRAPH:
        buffer_format(
            text, "most of it is %s. For metrics that work there, run: ",
            cause == NOT_A_KERNEL
                ? "graphs or copies, which cannot be replayed to see the same work again"
                : "in regions with graphs, where flops and other instructions cannot be counted");
        add_command(text, "TMR_GPU_REPLAY=laps", "memory");
        break;
    default:
        buffer_format(
            text, "%s. To sample the counters instead, with cupti_perfworks in no bundle, run: ",
            cause == SKIPPED
                ? "most of it is kernels that TMR_GPU_SKIP_KERNELS keeps from replay"
                : "CUPTI gave no values, or a capture or another CUDA context was in the way");
        add_command(text, "TMR_COMPONENTS=wall_clock,cupti_activity,cupti_pm_sampling",
                    SAMPLED_ANYWHERE);
    }
}

/* Without tracing there are no times, and launches stand in for them. */
static double weight_of(struct amount amount, const struct balance *balance) {
    return (double)(balance->all.nanoseconds > 0 ? amount.nanoseconds : amount.launches);
}

void misses_report(size_t passes, bool at_end) {
    struct balance balance = add_up(passes);
    bool is_too_early = !at_end && (balance.has_hope || balance.all.launches < MANY_LAUNCHES);
    /* A failure has had its own message. */
    if (!balance.has_misses || is_too_early || balance.has_failed)
        return;
    tracer_flush(); /* only now are the launches' times needed */
    balance = add_up(passes);

    double all_missed = 0;
    enum cause main_cause = 0;
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
        double weight = weight_of(balance.missed[cause], &balance);
        all_missed += weight;
        if (weight > weight_of(balance.missed[main_cause], &balance))
            main_cause = cause;
    }
    if (2 * all_missed <= weight_of(balance.all, &balance))
        return;
    struct buffer why = {0};
    explain(&why, main_cause, passes);
    tmr_diagnose(TMR_WARNING, "counters_missed", "counters have missed %d%% of the GPU's %s: %s",
                 (int)(100 * all_missed / weight_of(balance.all, &balance)),
                 balance.all.nanoseconds > 0 ? "time" : "launches", buffer_text(&why));
    buffer_release(&why);
}
