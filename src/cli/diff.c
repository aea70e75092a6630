/* tmr diff: what has changed between two profiles. */
#include "profile/diff.h"
#include "cli/cli.h"
#include "formats/label.h"
#include "formats/quantity.h"

#include <math.h>
#include <string.h>

enum {
    LABEL_WIDTH = 56,
    CELL_WIDTH = 12,
    DEEPEST_INDENT = 16
};

static const char *fail_above, *least_share, *metric;

static const struct flag flags[] = {
    {"fail-above", 0, "PERCENT", "exit with 1 if a node has grown by more, beyond noise",
     &fail_above},
    {"min-share", 0, "PERCENT", "never fail for a node below this share of the run; 1% by default",
     &least_share},
    {"metric", 'm', "NAME", "what to compare; wall time, or else GPU time, by default", &metric},
    {NULL}};

struct limits {
    double growth, share;
    const tmr_profile *new;
    const struct profile_metric *measure; /* the last whose total was needed */
    double total;
};

/* The sum over the outermost nodes that have the metric. */
static double total_of(const tmr_profile_node *parent, const struct profile_metric *measure) {
    double total = 0;
    for (const tmr_profile_node *node = parent->first_child; node; node = node->next_sibling) {
        const struct value *value = value_find(node, measure);
        total += value_has(value, TMR_STAT_SUM) ? value_at(value, TMR_STAT_SUM)
                                                : total_of(node, measure);
    }
    return total;
}

static bool matters(const struct change *change, struct limits *limits) {
    if (change->metric != limits->measure)
        limits->total = total_of(limits->new->root, limits->measure = change->metric);
    return change->new_value >= limits->share * limits->total;
}

static const char *unit_of(const struct change *change) {
    return change->metric ? change->metric->unit : "";
}

static const char *judge(const struct change *change, struct limits *limits, bool *fails) {
    static const char *const words[] = {[VERDICT_NEW] = "new",
                                        [VERDICT_GONE] = "gone",
                                        [VERDICT_UNMEASURED] = "",
                                        [VERDICT_NOISE] = "within noise"};
    *fails = false;
    if (change->verdict == VERDICT_UNMEASURED && change->metric)
        return "not fully measured in both";
    if (change->verdict < VERDICT_UNSURE)
        return change->verdict == VERDICT_NOISE && change->old_value == change->new_value
                   ? "same"
                   : words[change->verdict];
    bool is_time = strcmp(unit_of(change), "ns") == 0;
    bool too_much =
        change->new_value - change->old_value > limits->growth * fabs(change->old_value) &&
        (isnan(change->steady_growth) || change->steady_growth > limits->growth);
    if (too_much && !(*fails = matters(change, limits)))
        return "above the limit, but too small to fail";
    if (change->new_value > change->old_value)
        return is_time ? "slower" : "more";
    return is_time ? "faster" : "less";
}

static void print_cell(struct buffer *cell) {
    printf("%*s%s", CELL_WIDTH - (int)label_width(buffer_text(cell)), "", buffer_text(cell));
    buffer_truncate(cell, 0);
}

static void add_name(struct buffer *cell, const struct change *change) {
    const tmr_profile_node *node = change->new ? change->new : change->old;
    size_t indent = 2 * (change->depth < DEEPEST_INDENT ? change->depth : DEEPEST_INDENT);
    buffer_truncate(cell, 0);
    buffer_repeat(cell, ' ', indent);
    label_add(cell, node->label, strcmp(node->kind, "kernel") == 0, LABEL_WIDTH - indent);
}

static void print_numbers(struct buffer *cell, const struct change *change) {
    const double values[] = {change->old_value, change->new_value};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        if (!isnan(values[i]))
            quantity_add(cell, values[i], unit_of(change), false);
        print_cell(cell);
    }
    bool compares = change->verdict >= VERDICT_NOISE && change->old_value != 0;
    if (compares)
        buffer_format(cell, "%+.1f%%",
                      100 * (change->new_value - change->old_value) / fabs(change->old_value));
    print_cell(cell);
    if (compares && !isnan(change->noise))
        buffer_format(cell, "%.1f%%", 100 * change->noise / fabs(change->old_value));
    print_cell(cell);
}

static bool print_change(struct buffer *cell, const struct change *change, size_t name_width,
                         struct limits *limits) {
    bool fails = false;
    add_name(cell, change);
    printf("%s%*s", buffer_text(cell), (int)(name_width - label_width(buffer_text(cell))), "");
    buffer_truncate(cell, 0);
    print_numbers(cell, change);
    printf("  %s", judge(change, limits, &fails));
    if (change->verdict == VERDICT_UNSURE)
        printf(" (noise unknown)");
    if (!isnan(change->steady_growth))
        printf(", %+.1f%% without each side's slowest lap", 100 * change->steady_growth);
    if (change->old && change->new && change->old->laps != change->new->laps)
        printf(", %ju laps before and %ju now", (uintmax_t)change->old->laps,
               (uintmax_t)change->new->laps);
    puts(fails ? "  FAIL" : "");
    return fails;
}

static size_t print_changes(const struct change *changes, struct limits *limits) {
    struct buffer cell = {0};
    size_t name_width = strlen("region");
    size_t failures = 0;
    for (const struct change *change = changes; change; change = change->next) {
        add_name(&cell, change);
        if (label_width(buffer_text(&cell)) > name_width)
            name_width = label_width(buffer_text(&cell));
    }
    printf("%-*s%*s%*s%*s%*s\n", (int)name_width, "region", CELL_WIDTH, "old", CELL_WIDTH, "new",
           CELL_WIDTH, "change", CELL_WIDTH, "noise");
    for (const struct change *change = changes; change; change = change->next)
        if (change->metric || !metric)
            failures += print_change(&cell, change, name_width, limits);
    buffer_release(&cell);
    return failures;
}

static bool compares_any(const struct change *change) {
    while (change && change->verdict < VERDICT_NOISE)
        change = change->next;
    return change != NULL;
}

static int run(int count, char **files) {
    struct limits limits = {read_share("--fail-above", fail_above, INFINITY),
                            read_share("--min-share", least_share, 0.01)};
    tmr_profile *profiles[] = {load_profile(files[0]), load_profile(files[1])};
    limits.new = profiles[1];
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        metric = metric ? metric_named(profiles[i], metric)->name : NULL;
        for (const struct profile_diagnostic *entry = profiles[i]->diagnostics; entry;
             entry = entry->next)
            caution("%s: %s", input_name(files[i]), entry->message);
    }
    struct change *changes = NULL;
    need_memory(diff_profiles(profiles[0], profiles[1], metric, &profiles[1]->arena, &changes));
    size_t failures = print_changes(changes, &limits);
    if (fail_above && !compares_any(changes))
        die("no node is measured in both profiles, so --fail-above has nothing to judge");
    if (failures > 0)
        printf("\n%zu %s grown by more than %g%%\n", failures,
               failures == 1 ? "node has" : "nodes have", 100 * limits.growth);
    tmr_profile_free(profiles[0]);
    tmr_profile_free(profiles[1]);
    return failures > 0;
}

const struct verb diff_verb = {"diff",
                               "OLD NEW",
                               "compare two profiles, path by path",
                               "  tmr diff before.json after.json\n"
                               "  tmr diff --fail-above 10% baseline.json run.json\n",
                               flags,
                               2,
                               2,
                               false,
                               run};
