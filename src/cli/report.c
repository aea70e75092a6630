/* tmr report: a profile as text. */
#include "cli/cli.h"
#include "formats/text.h"
#include "profile/view.h"
#include "support/buffer.h"
#include "support/words.h"

#include <stdlib.h>
#include <string.h>

static const char *flat, *threads, *sort, *filter, *depth, *least_share, *top, *metrics;

static const struct flag flags[] = {
    {"flat", 0, NULL, "list hot spots, by self time, in place of the tree", &flat},
    {"threads", 0, NULL, "one table for each thread", &threads},
    {"sort", 's', "KEY", "total, self, laps, name, or a metric", &sort},
    {"filter", 0, "TEXT", "only labels that hold this, which may have wildcards", &filter},
    {"depth", 'd', "N", "only this many levels", &depth},
    {"min-share", 0, "PERCENT", "only what takes this share of the run", &least_share},
    {"top", 'n', "N", "only the N first of each node's children", &top},
    {"metrics", 'm', "LIST", "only these metrics' columns", &metrics},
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

static void print_tree(tmr_profile *profile, tmr_profile_node *root, struct order order,
                       struct text_options options) {
    struct cuts cuts = {filter, read_count("--depth", depth, 0), read_count("--top", top, 0),
                        read_share("--min-share", least_share, 0), .by_self = flat != NULL};
    need_memory(!flat || (root = view_flatten(profile, root)));
    need_memory(!(sort || flat || top) || view_sort(root, order));
    view_cut(root, cuts);
    options.flat = flat != NULL;
    options.root = root;
    need_memory(text_write(profile, stdout, options));
}

static int run(int count, char **files) {
    tmr_profile *profile = load_profile(files[0]);
    struct order order = order_of(profile);
    if (metrics)
        keep_chosen_metrics(profile);
    if (threads && !profile->threads)
        caution("%s has no trees of single threads; a merged profile does not keep them",
                input_name(files[0]));
    if (!threads || !profile->threads)
        print_tree(profile, profile->root, order, (struct text_options){.diagnostics = true});
    for (const struct profile_thread *thread = threads ? profile->threads : NULL; thread;
         thread = thread->next) {
        char subtitle[128];
        (void)snprintf(subtitle, sizeof subtitle, "thread %.0f \"%.64s\"", thread->id,
                       thread->name);
        print_tree(profile, thread->root, order,
                   (struct text_options){.diagnostics = !thread->next, .subtitle = subtitle});
        if (thread->next)
            putchar('\n');
    }
    tmr_profile_free(profile);
    return 0;
}

const struct verb report_verb = {"report",
                                 "FILE",
                                 "print a profile's tree, or its hot spots",
                                 "  tmr report --sort total --min-share 1% run.json\n"
                                 "  tmr report --flat --top 20 run.json\n"
                                 "  tmr report --threads --filter 'halo*' run.json\n",
                                 flags,
                                 1,
                                 1,
                                 false,
                                 run};
