/* tmr report: a profile as text. */
#include "cli/cli.h"
#include "formats/findings/findings.h"
#include "formats/json_stream.h"
#include "formats/text.h"
#include "profile/gather.h"
#include "profile/view.h"
#include "support/buffer.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

static const char *all, *flat, *threads, *sort, *filter, *depth, *least_share, *top, *metrics,
    *statistics, *json;

static const struct flag flags[] = {
    {"all", 'a', NULL, "every row, column and whole name", &all},
    {"flat", 0, NULL, "list hot spots, by self time, in place of the tree", &flat},
    {"threads", 0, NULL, "one table for each thread", &threads},
    {"sort", 's', "KEY", "total, self, laps, name, or a metric", &sort},
    {"filter", 0, "TEXT", "only labels that hold this, which may have wildcards", &filter},
    {"depth", 'd', "N", "only this many levels", &depth},
    {"min-share", 0, "PERCENT", "only what takes this share of the run", &least_share},
    {"top", 'n', "N", "only the N first of each node's children", &top},
    {"metrics", 'm', "LIST", "only these metrics' columns", &metrics},
    {"statistics", 0, "LIST", "of laps: min, mean, p50, p90, p99, max or stddev", &statistics},
    {"json", 0, NULL, "only the findings, as JSON", &json},
    {NULL}};

static struct order order_of(const tmr_profile *profile) {
    static const char *const keys[] = {
        [SORT_TOTAL] = "total", [SORT_SELF] = "self", [SORT_LAPS] = "laps", [SORT_NAME] = "name"};
    if (!sort)
        return (struct order){flat ? SORT_SELF : SORT_TOTAL};
    for (enum sort_key key = SORT_TOTAL; key < SORT_METRIC; key++)
        if (strcasecmp(sort, keys[key]) == 0)
            return (struct order){key};
    if (!profile_find_metric(profile, sort))
        die("cannot sort by \"%s\"; give total, self, laps, name or one of the profile's metrics",
            sort);
    return (struct order){SORT_METRIC, profile_find_metric(profile, sort)};
}

static void keep_chosen_metrics(tmr_profile *profile) {
    bool *chosen = calloc(profile->metric_count + 1, sizeof *chosen);
    need_memory(chosen);
    struct buffer name = {0};
    const char *list = metrics;
    for (struct word word; word_next(&list, WORD_LIST_SEPARATORS, &word);) {
        buffer_truncate(&name, 0);
        buffer_add_bytes(&name, word.text, word.length);
        chosen[metric_named(profile, buffer_text(&name))->number] = true;
    }
    buffer_release(&name);
    profile_list_marked(profile, chosen);
    free(chosen);
}

static unsigned chosen_statistics(void) {
    static const char *const names[] = {"min", "mean", "p50", "p90", "p99", "max", "stddev", NULL};
    static const tmr_statistic meanings[] = {TMR_STAT_MIN,   TMR_STAT_MEAN, TMR_STAT_P50,
                                             TMR_STAT_P90,   TMR_STAT_P99,  TMR_STAT_MAX,
                                             TMR_STAT_STDDEV};
    unsigned chosen = 0;
    const char *list = statistics ? statistics : "";
    for (struct word word; word_next(&list, WORD_LIST_SEPARATORS, &word);) {
        char name[32];
        (void)snprintf(name, sizeof name, "%.*s", (int)word.length, word.text);
        chosen |= STATISTIC_BIT(meanings[choose("statistic", name, names)]);
    }
    return chosen;
}

/* Who chooses rows or columns gets all that they have chosen. */
static void print_tree(tmr_profile *profile, tmr_profile_node *root, struct order order,
                       struct text_options options) {
    struct cuts cuts = {filter, read_count("--depth", depth, 0), read_count("--top", top, 0),
                        read_share("--min-share", least_share, 0), .by_self = flat != NULL};
    bool is_brief = !all && !filter && !depth && !top && !least_share;
    options.most_lines = is_brief ? BRIEF_LINES : 0;
    options.one_table = !all && !metrics;
    options.whole_names = all != NULL;
    options.statistics = chosen_statistics();
    options.findings = options.diagnostics;
    options.is_flat = flat != NULL;
    options.is_sorted = sort || flat || top;
    bool is_rearranged = options.is_sorted || options.thread || !is_brief;
    struct gathered gathered = {root};
    need_memory(!(is_brief && is_rearranged && count_nodes(root) >= BRIEF_LINES) ||
                gather_siblings(profile, root, &gathered));
    root = gathered.root;
    need_memory(!flat || (root = view_flatten(profile, root)));
    need_memory(!options.is_sorted || view_sort(root, order));
    view_cut(root, cuts);
    options.root = is_rearranged ? root : NULL;
    need_memory(text_write(profile, stdout, options));
    gathered_release(&gathered);
}

static bool write_findings(const void *subject, FILE *stream) {
    const tmr_profile *profile = subject;
    struct gathered gathered;
    json_t *findings = gather_siblings(profile, profile->root, &gathered)
                           ? findings_as_json(profile, gathered.root)
                           : NULL;
    gathered_release(&gathered);
    if (!findings)
        return false;
    struct json_stream out = {stream};
    open_with(&out, "{");
    put_key(&out, "findings");
    put_new_json(&out, findings);
    close_with(&out, "}\n");
    return json_stream_end(&out);
}

static void print_report(tmr_profile *profile, const char *file) {
    struct order order = order_of(profile);
    if (metrics)
        keep_chosen_metrics(profile);
    if (threads && !profile->threads)
        caution("%s has no trees of single threads; a merged profile does not keep them",
                input_name(file));
    if (!threads || !profile->threads)
        print_tree(profile, profile->root, order, (struct text_options){.diagnostics = true});
    for (const struct profile_thread *thread = threads ? profile->threads : NULL; thread;
         thread = thread->next) {
        char subtitle[128];
        (void)snprintf(subtitle, sizeof subtitle, "thread %.0f \"%.64s\"", thread->id,
                       thread->name);
        print_tree(profile, thread->root, order,
                   (struct text_options){.diagnostics = !thread->next, .thread = subtitle});
        if (thread->next)
            putchar('\n');
    }
}

static int run(int count, char **files) {
    tmr_profile *profile = load_profile(files[0]);
    if (json)
        write_output(NULL, write_findings, profile);
    else
        print_report(profile, files[0]);
    tmr_profile_free(profile);
    return 0;
}

const struct verb report_verb = {"report",
                                 "FILE",
                                 "print a profile's tree or its hot spots, and its findings",
                                 "  tmr report --sort total --min-share 1% run.json\n"
                                 "  tmr report --flat --top 20 run.json\n"
                                 "  tmr report --threads --filter 'halo*' run.json\n",
                                 flags,
                                 1,
                                 1,
                                 false,
                                 run};
