#include "compare/paths.h"

#include "formats/label.h"
#include "profile/gather.h"
#include "profile/processes.h"
#include "profile/view.h"

#include <math.h>
#include <stdlib.h>

#define SAMPLED_TIME "sampled_time"

enum {
    MOST_LABELS_IN_NAME = 4,
    WIDEST_LABEL_IN_NAME = 40
};

/* ---- Aligning ---- */

bool runs_gather(struct run *runs, size_t count) {
    const tmr_profile **profiles = calloc(count, sizeof(tmr_profile *));
    struct gathered *gathered = calloc(count, sizeof *gathered);
    for (size_t i = 0; profiles && i < count; i++)
        profiles[i] = runs[i].profile;
    bool whole = profiles && gathered && gather_alike(profiles, count, gathered);
    for (size_t i = 0; gathered && i < count; i++) {
        runs[i].gathered = gathered[i].room;
        if (whole)
            runs[i].profile->root = gathered[i].root;
    }
    free(profiles);
    free(gathered);
    return whole;
}

static struct path *find_or_add(struct paths *paths, struct index *index, tmr_profile_node *parent,
                                const tmr_profile_node *node) {
    tmr_profile_node key = {.parent = parent, .kind = node->kind, .label = node->label};
    struct path *path = index_find(index, node_hash_path(&key), node_has_same_path, &key);
    if (path)
        return path;
    path = arena_allocate(&paths->tree->arena, sizeof *path + paths->run_count * sizeof(void *),
                          _Alignof(struct path));
    if (!path)
        return NULL;
    path->node = key;
    path->number = paths->count++;
    node_append(parent, &path->node);
    return index_add(index, path, node_hash_path) ? path : NULL;
}

static bool add_children(struct paths *paths, struct index *index, size_t run,
                         tmr_profile_node *into, const tmr_profile_node *from) {
    for (const tmr_profile_node *child = from->first_child; child; child = child->next_sibling) {
        struct path *path = find_or_add(paths, index, into, child);
        if (!path || !add_children(paths, index, run, &path->node, child))
            return false;
        path->in_run[run] = child;
    }
    return true;
}

/* Samples say where a run was not, but only if that run took any. */
static bool add_metric(struct paths *paths, const char *name) {
    const struct profile_metric *found = NULL;
    for (size_t run = 0; run < paths->run_count; run++) {
        const struct profile_metric *metric = profile_find_metric(paths->runs[run].profile, name);
        if (!metric && strcmp(name, SAMPLED_TIME) == 0)
            return true;
        found = metric ? metric : found;
    }
    if (!found)
        return true;
    struct profile_metric *added = profile_add_metric(paths->tree, name, found->unit, found->kind);
    if (added)
        profile_list_metric(paths->tree, added);
    return added != NULL;
}

static const struct profile_metric *first_measured(const struct paths *paths,
                                                   const struct path *path) {
    for (size_t i = 0; i < paths->tree->metric_count; i++)
        for (size_t run = 0; run < paths->run_count; run++)
            if (value_named(path->in_run[run], paths->tree->metrics[i]->name))
                return paths->tree->metrics[i];
    return NULL;
}

/* Drops the functions that have none, since it is no change that samples happened to hit one. */
static void choose_metrics(const struct paths *paths, tmr_profile_node *parent) {
    tmr_profile_node *next = parent->first_child;
    parent->first_child = parent->last_child = NULL;
    for (tmr_profile_node *node; (node = next);) {
        next = node->next_sibling;
        path_of(node)->metric = first_measured(paths, path_of(node));
        if (path_of(node)->metric || !node_is_of_call_path(node)) {
            node_append(parent, node);
            choose_metrics(paths, node);
        }
    }
}

static bool shorten_labels(struct paths *paths) {
    struct short_label *labels = calloc(paths->count + 1, sizeof *labels);
    if (!labels)
        return false;
    size_t count = 0;
    FOR_EACH_PATH(path, paths)
        labels[count++] = (struct short_label){path->node.label, node_has_signature(&path->node),
                                               WIDEST_LABEL_IN_NAME};
    bool whole = labels_shorten(labels, count, &paths->tree->arena);
    count = 0;
    FOR_EACH_PATH(path, paths)
        path->short_label = labels[count++].text;
    free(labels);
    return whole;
}

bool paths_align(struct paths *paths, const char *metric) {
    static const char *const usual[MOST_COMPARED_METRICS] = {"wall_clock", "gpu_time",
                                                             SAMPLED_TIME};
    tmr_profile *tree = paths->tree = profile_new();
    bool whole = tree && (tree->root = profile_add_node(tree, NULL, "", ""));
    for (size_t i = 0; whole && i < (metric ? 1 : COUNT_OF(usual)); i++)
        whole = add_metric(paths, metric ? metric : usual[i]);
    struct index index = {.count = 0};
    for (size_t run = paths->run_count; whole && run-- > 0;)
        whole = add_children(paths, &index, run, tree->root, paths->runs[run].profile->root);
    index_release(&index);
    if (whole)
        choose_metrics(paths, tree->root);
    return whole && shorten_labels(paths);
}

/* ---- Names ---- */

static void add_last_labels(struct buffer *text, const tmr_profile_node *node, size_t count) {
    if (node->parent->parent) {
        if (count > 1)
            add_last_labels(text, node->parent, count - 1);
        buffer_add(text, count > 1 ? "/" : ".../");
    }
    buffer_add(text, path_of(node)->short_label);
}

void path_add_name(struct buffer *text, const struct path *path) {
    add_last_labels(text, &path->node, MOST_LABELS_IN_NAME);
}

static void put_labels(struct json_stream *out, const tmr_profile_node *node) {
    if (node->parent->parent)
        put_labels(out, node->parent);
    put_text(out, node->label);
}

void path_put_members(struct json_stream *out, const struct path *path) {
    put_key(out, "path");
    open_with(out, "[");
    put_labels(out, &path->node);
    close_with(out, "]");
    put_text_member(out, "kind", path->node.kind);
    if (path->metric) {
        put_text_member(out, "metric", path->metric->name);
        put_text_member(out, "unit", path->metric->unit);
    }
}

/* ---- Figures ---- */

bool path_is_sampled(const struct path *path) {
    return path->metric && strcmp(path->metric->name, SAMPLED_TIME) == 0;
}

bool path_is_outermost(const struct path *path) {
    for (const tmr_profile_node *outer = path->node.parent; outer->parent; outer = outer->parent)
        if (path_of(outer)->metric == path->metric)
            return false;
    return true;
}

double path_in_run(const struct path *path, size_t run) {
    if (!path->metric)
        return NAN;
    const struct value *value = value_named(path->in_run[run], path->metric->name);
    if (value)
        return strcmp(value->metric->unit, path->metric->unit) == 0 ? value_elapsed(value) : NAN;
    bool is_nothing = path->in_run[run] ? path_is_sampled(path) : path->metric->kind != TMR_GAUGE;
    return is_nothing ? 0 : NAN;
}

static double at_pace(const struct path *path, size_t run, struct group group) {
    return path_in_run(path, run) / (group.paces ? group.paces[run] : 1);
}

struct figure path_figure(const struct paths *paths, const struct path *path, struct group group) {
    struct figure figure = {.is_present = path_is_sampled(path)};
    double runs = (double)group.count;
    for (size_t run = group.first; run < group.first + group.count; run++) {
        const tmr_profile_node *node = path->in_run[run];
        const struct value *value = path->metric ? value_named(node, path->metric->name) : NULL;
        double processes = value_has(value, TMR_STAT_PROCESSES)
                               ? value_at(value, TMR_STAT_PROCESSES)
                               : (double)profile_process_count(paths->runs[run].profile);
        figure.is_present |= node != NULL;
        figure.is_partial |= value && value->partial;
        figure.laps += node ? (double)node->laps / fmax(1, processes) : 0;
        figure.mean += at_pace(path, run, group);
    }
    figure.laps /= runs;
    figure.mean = figure.is_present ? figure.mean / runs : NAN;
    for (size_t run = group.first; run < group.first + group.count; run++)
        figure.variance += pow(at_pace(path, run, group) - figure.mean, 2);
    figure.variance = group.count > 1 ? figure.variance / (runs - 1) : NAN;
    return figure;
}

bool path_set_sum(struct paths *paths, struct path *path, const struct profile_metric *metric,
                  double sum) {
    if (isnan(sum))
        return true;
    struct value *value = value_get(paths->tree, &path->node, metric);
    if (!value)
        return false;
    value_set(value, metric->kind == TMR_GAUGE ? TMR_STAT_MEAN : TMR_STAT_SUM, sum);
    if (metric->kind != TMR_GAUGE)
        value_set(value, TMR_STAT_SELF, sum);
    struct value *around = value_find(path->node.parent, metric);
    if (value_has(around, TMR_STAT_SELF))
        value_set(around, TMR_STAT_SELF, fmax(0, value_at(around, TMR_STAT_SELF) - sum));
    return true;
}
