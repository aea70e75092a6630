/* tmr diff: what has changed between runs. */
#include "cli/cli.h"
#include "compare/comparison.h"
#include "compare/scaling.h"
#include "compare/writers.h"
#include "profile/processes.h"
#include "profile/view.h"
#include "support/numbered.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

static const char *versus, *fail_above, *least_share, *metric, *sort, *filter, *depth, *top,
    *format, *output, *scaling_wanted, *weak, *all;
static int old_count;

static const struct flag flags[] = {
    {"vs", 0, NULL, "separates several old runs from the new ones", &versus, &old_count},
    {"fail-above", 0, "PERCENT", "exit with 1 if a node has grown by more, beyond noise",
     &fail_above},
    {"min-share", 0, "PERCENT", "never fail for a node below this share of the run; 1% by default",
     &least_share},
    {"metric", 'm', "NAME", "what to compare; by default wall, GPU or sampled time", &metric},
    {"sort", 's', "KEY", "change, total, self, laps or name", &sort},
    {"filter", 0, "TEXT", "show only labels that hold this, which may have wildcards", &filter},
    {"depth", 'd', "N", "show only this many levels", &depth},
    {"top", 'n', "N", "show only the N first of each node's children", &top},
    {"all", 0, NULL, "compare numbered siblings, such as step 0 to 99, one by one", &all},
    {"format", 'f', "FORMAT", "text, markdown, json or html; by default, the output's extension",
     &format},
    {"output", 'o', "FILE", "standard output by default", &output},
    {"scaling", 0, NULL, "compare runs on several numbers of ranks", &scaling_wanted},
    {"weak", 0, NULL, "the same, for a problem that grows with the ranks", &weak},
    {NULL}};

enum format {
    FORMAT_TEXT,
    FORMAT_MARKDOWN,
    FORMAT_JSON,
    FORMAT_HTML
};

static enum format chosen_format(void) {
    static const char *const names[] = {"text", "markdown", "json", "html", NULL};
    static const char *const extensions[] = {".txt", ".md", ".json", ".html"};
    if (format)
        return (enum format)choose("--format", format, names);
    const char *dot = output ? strrchr(output, '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0)
            return (enum format)i;
    return FORMAT_TEXT;
}

static double least_share_of_run(void) {
    return read_share("--min-share", least_share, 0.01);
}

/* ---- Runs ---- */

static struct run *load_runs(int count, char **files) {
    struct run *runs = calloc((size_t)count, sizeof *runs);
    need_memory(runs);
    for (struct run *run = runs; run < runs + count; run++, files++) {
        refuse_to_overwrite(output, *files);
        *run = (struct run){input_name(*files), load_profile(*files)};
        metric = metric ? metric_named(run->profile, metric)->name : NULL;
        for (const struct profile_diagnostic *entry = run->profile->diagnostics; entry;
             entry = entry->next)
            caution("%s: %s", run->name, entry->message);
        if (!profile_is_complete(run->profile))
            caution("%s is of a run that had not ended, so its times may be too short", run->name);
    }
    /* A filter never decides what fails. */
    bool asks_for_number = filter && !fail_above && label_has_number(filter, NUMBERS_AS_SUFFIX);
    need_memory(all || asks_for_number || runs_gather(runs, (size_t)count));
    return runs;
}

static void release(struct paths *paths) {
    tmr_profile_free(paths->tree);
    for (size_t run = 0; run < paths->run_count; run++) {
        tmr_profile_free(paths->runs[run].gathered);
        tmr_profile_free(paths->runs[run].profile);
    }
    free((void *)paths->runs);
}

/* ---- Old against new ---- */

static void arrange(struct comparison *comparison) {
    static const char *const keys[] = {
        [SORT_TOTAL] = "total", [SORT_SELF] = "self",     [SORT_LAPS] = "laps",
        [SORT_NAME] = "name",   [SORT_METRIC] = "change", NULL};
    tmr_profile_node *root = comparison->paths.tree->root;
    struct order order = {top ? SORT_METRIC : SORT_CALL_PATHS, comparison->size};
    if (sort)
        order.key = (enum sort_key)choose("--sort key", sort, keys);
    need_memory(view_sort(root, order));
    view_cut(root,
             (struct cuts){filter, read_count("--depth", depth, 0), read_count("--top", top, 0)});
    FOR_EACH_PATH(path, &comparison->paths) /* samples hit thousands of functions */
        path->node.hidden |=
            !filter && node_is_of_call_path(&path->node) && !change_on(comparison, path)->matters;
}

static void check_that_gate_can_judge(const struct comparison *comparison) {
    const struct paths *paths = &comparison->paths;
    for (const struct run *run = paths->runs; run < paths->runs + paths->run_count; run++)
        if (!profile_is_complete(run->profile))
            die("--fail-above needs whole runs, and %s is not one", run->name);
    FOR_EACH_PATH(path, paths)
        if (change_is_compared(change_on(comparison, path)))
            return;
    die("no node is measured in both profiles, so --fail-above has nothing to judge; nodes are "
        "matched by their paths, which under `tmr run` begin with the program's name");
}

static int compare(int count, char **files) {
    static file_writer *const writers[] = {comparison_write_text, comparison_write_markdown,
                                           comparison_write_json, comparison_write_page};
    file_writer *write = writers[chosen_format()];
    if (!versus && count > 2)
        die("too many operands: put --vs between several old and new profiles, or give --scaling");
    if (!versus)
        old_count = 1;
    if (old_count == 0 || old_count == count)
        die("--vs needs a profile on each side: tmr diff OLD... --vs NEW...");
    warn_of_repeated_files(old_count, files);
    warn_of_repeated_files(count - old_count, files + old_count);
    struct comparison comparison = {.old = {0, (size_t)old_count},
                                    .new = {(size_t)old_count, (size_t)(count - old_count)},
                                    .limit = read_share("--fail-above", fail_above, INFINITY),
                                    .least_share = least_share_of_run(),
                                    .has_chosen_metric = metric != NULL};
    comparison.paths = (struct paths){load_runs(count, files), (size_t)count};
    need_memory(paths_align(&comparison.paths, metric) && comparison_judge(&comparison));
    arrange(&comparison);
    if (fail_above)
        check_that_gate_can_judge(&comparison);
    write_output(output, write, &comparison);
    if (!is_standard_stream(output))
        need_memory(comparison_write_conclusions(&comparison, stdout));
    release(&comparison.paths);
    return comparison.failures > 0;
}

/* ---- Scaling ---- */

static int fewest_ranks_first(const void *left, const void *right) {
    uint64_t a = profile_process_count(((const struct run *)left)->profile);
    uint64_t b = profile_process_count(((const struct run *)right)->profile);
    return (a > b) - (a < b);
}

static int show_scaling(int count, char **files) {
    static file_writer *const writers[] = {scaling_write_text, scaling_write_markdown,
                                           scaling_write_json, NULL};
    file_writer *write = writers[chosen_format()];
    if (versus || fail_above || sort || !write)
        die("--scaling does not go with --vs, --fail-above, --sort or html");
    warn_of_repeated_files(count, files);
    struct run *runs = load_runs(count, files);
    qsort(runs, (size_t)count, sizeof *runs, fewest_ranks_first);
    if (fewest_ranks_first(runs, runs + count - 1) == 0)
        die("--scaling needs two numbers of ranks, and each of these profiles has %ju; merge "
            "each job's files first",
            (uintmax_t)profile_process_count(runs->profile));
    struct scaling scaling = {{runs, (size_t)count}, weak != NULL, read_count("--top", top, 0)};
    need_memory(paths_align(&scaling.paths, metric) && scaling_prepare(&scaling));
    view_cut(scaling.paths.tree->root,
             (struct cuts){filter, read_count("--depth", depth, 0), .share = least_share_of_run()});
    need_memory(scaling_rank(&scaling));
    write_output(output, write, &scaling);
    release(&scaling.paths);
    return 0;
}

static int run(int count, char **files) {
    return scaling_wanted || weak ? show_scaling(count, files) : compare(count, files);
}

const struct verb diff_verb = {"diff",
                               "OLD NEW",
                               "compare runs, path by path",
                               "  tmr diff before.json after.json\n"
                               "  tmr diff --fail-above 10% old-*.json --vs new-*.json -o diff.md\n"
                               "  tmr diff --scaling ranks-1.json ranks-8.json ranks-64.json\n",
                               flags,
                               2,
                               INT_MAX,
                               false,
                               run};
