/* What Hatchet's GraphFrame.from_literal() takes, under one root.
 *
 * Hatchet adds up the metrics that the root lists, so gauges and percentiles stay off it, and each
 * "X (inc)" is the sum of X below it. */
#include "formats/exports/exports.h"
#include "formats/json.h"
#include "profile/host.h"
#include "profile/merge.h"
#include "storage/name.h"
#include "support/buffer.h"

#define INCLUSIVE " (inc)"

static bool is_wall(const struct profile_metric *metric) {
    return strcmp(metric->name, "wall_clock") == 0;
}

static void name_column(struct buffer *name, const struct profile_metric *metric) {
    static const char *const taken[] = {"name", "node", "time", "laps", "_hatchet_nid"};
    buffer_add(name, is_wall(metric) ? "time" : metric->name);
    for (size_t i = 0; i < COUNT_OF(taken); i++)
        buffer_add(name, strcmp(metric->name, taken[i]) == 0 ? "_" : "");
}

static double in_seconds(const struct profile_metric *metric, double number) {
    return strcmp(metric->unit, "ns") == 0 ? number / 1e9 : number;
}

/* ---- Time on other threads, and in spans, does not fit inside the parent's ---- */

static bool move_worker_time(struct merge *merge, const struct profile_metric *worker_time,
                             tmr_profile_node *merged, const tmr_profile_node *parent,
                             bool adopted) {
    const struct profile_metric *wall = profile_find_metric(merge->profile, "wall_clock");
    for (const tmr_profile_node *node = parent->first_child; node; node = node->next_sibling) {
        tmr_profile_node *into = merge_counterpart(merge, merged, node);
        if (!into || !move_worker_time(merge, worker_time, into, node, adopted || node->laps == 0))
            return false;
        double self = export_self(node, wall);
        if (!adopted || isnan(self + export_self(into, wall)) || strcmp(node->kind, KIND_SPAN) == 0)
            continue;
        struct value *moved = value_get(merge->profile, into, worker_time);
        if (!moved)
            return false;
        value_set(moved, TMR_STAT_SELF, value_at(moved, TMR_STAT_SELF) + self);
        value_set(value_find(into, wall), TMR_STAT_SELF, export_self(into, wall) - self);
    }
    return true;
}

static bool split_worker_time(tmr_profile *profile) {
    if (!profile->threads || !profile->threads->next || !profile_find_metric(profile, "wall_clock"))
        return true;
    struct merge merge = {profile, profile->root, MERGE_THREADS};
    const struct profile_metric *worker_time =
        profile_add_metric(profile, "worker_time", "ns", TMR_INCLUSIVE);
    bool whole = worker_time != NULL;
    if (whole)
        profile_list_metric(profile, worker_time);
    for (tmr_profile_node *node = profile->root; whole && (node = next_parents_first(node));)
        whole = index_add(&merge.nodes, node, node_hash_path);
    for (const struct profile_thread *thread = profile->threads; whole && thread;
         thread = thread->next)
        whole = move_worker_time(&merge, worker_time, profile->root, thread->root, false);
    index_release(&merge.nodes);
    return whole;
}

static bool runs_beside(const tmr_profile_node *node, const struct profile_metric *metric) {
    const struct value *own = value_find(node, metric);
    if (metric->kind != TMR_INCLUSIVE || !value_has(own, TMR_STAT_SUM))
        return false;
    return strcmp(node->kind, KIND_SPAN) == 0;
}

/* ---- The tree ---- */

static bool set_number(json_t *object, const char *prefix, const struct profile_metric *metric,
                       const char *suffix, double number) {
    struct buffer name = {0};
    buffer_add(&name, prefix);
    name_column(&name, metric);
    buffer_add(&name, suffix);
    bool set = !name.failed && json_object_set_new(object, buffer_text(&name),
                                                   json_real(in_seconds(metric, number))) == 0;
    buffer_release(&name);
    return set;
}

/* What adds up also goes into `totals`, which are the node's inclusive values by their names. */
static bool add_value(json_t *metrics, json_t *totals, const tmr_profile_node *node,
                      const struct value *value) {
    const struct profile_metric *metric = value->metric;
    bool whole = true;
    if (runs_beside(node, metric))
        whole = set_number(metrics, "span_", metric, "", value_at(value, TMR_STAT_SUM));
    else if (metric->kind == TMR_GAUGE && value_has(value, TMR_STAT_MEAN))
        whole = set_number(metrics, "", metric, "", value_at(value, TMR_STAT_MEAN));
    else if (metric->kind != TMR_GAUGE && value_has(value, TMR_STAT_SELF))
        whole = set_number(metrics, "", metric, "", value_at(value, TMR_STAT_SELF)) &&
                set_number(totals, "", metric, "", value_at(value, TMR_STAT_SELF));
    for (tmr_statistic each = TMR_STAT_P50; whole && each <= TMR_STAT_P99; each++) {
        char suffix[16];
        (void)snprintf(suffix, sizeof suffix, " (%s)", STATISTIC_KEYS[each]);
        whole = !value_has(value, each) ||
                set_number(metrics, "", metric, suffix, value_at(value, each));
    }
    return whole;
}

/* A sum that overflows is left out. */
static bool set_sum(json_t *object, const char *name, double sum) {
    return !isfinite(sum) || json_object_set_new(object, name, json_real(sum)) == 0;
}

/* Gives a node its totals as inclusive values, and adds them to its parent's, if it has one. */
static bool settle_totals(json_t *metrics, json_t *totals, json_t *totals_above) {
    struct buffer inclusive_name = {0};
    const char *name;
    json_t *total;
    bool whole = true;
    json_object_foreach(totals, name, total) {
        double above = json_number_value(json_object_get(totals_above, name));
        buffer_truncate(&inclusive_name, 0);
        buffer_format(&inclusive_name, "%s" INCLUSIVE, name);
        whole = whole && !inclusive_name.failed &&
                (json_object_get(metrics, name) || set_sum(metrics, name, 0)) &&
                set_sum(metrics, buffer_text(&inclusive_name), json_number_value(total)) &&
                (!totals_above || set_sum(totals_above, name, above + json_number_value(total)));
    }
    buffer_release(&inclusive_name);
    return whole;
}

static bool add_own_numbers(json_t *metrics, json_t *totals, const tmr_profile *profile,
                            const tmr_profile_node *node) {
    bool whole = !node->parent || set_sum(metrics, "laps", (double)node->laps);
    for (size_t i = 0; whole && !node->parent && i < profile->listed_count; i++)
        whole = profile->metrics[i]->kind == TMR_GAUGE ||
                set_number(totals, "", profile->metrics[i], "", 0);
    for (const struct value *value = node->values; whole && value; value = value->next)
        whole = add_value(metrics, totals, node, value);
    return whole;
}

static json_t *describe(const tmr_profile *profile, const tmr_profile_node *node,
                        json_t *totals_above) {
    const char *label = *node->label ? node->label : "\"\"";
    json_t *json = json_pack(
        "{s{soso}s{}s[]}", "frame", "name", json_from_text(node->parent ? label : "tmr"), "type",
        json_from_text(node->parent ? node->kind : "root"), "metrics", "children");
    json_t *metrics = json_object_get(json, "metrics");
    json_t *totals = json_object();
    bool whole = json && totals && add_own_numbers(metrics, totals, profile, node);
    for (const tmr_profile_node *child = node->first_child; whole && child;
         child = child->next_sibling)
        whole = json_array_append_new(json_object_get(json, "children"),
                                      describe(profile, child, totals)) == 0;
    whole = whole && settle_totals(metrics, totals, totals_above);
    json_decref(totals);
    if (whole)
        return json;
    json_decref(json);
    return NULL;
}

static json_t *describe_run(const tmr_profile *profile) {
    json_t *run = json_deep_copy(profile->description);
    json_t *messages = json_array();
    for (const struct profile_diagnostic *entry = profile->diagnostics; entry; entry = entry->next)
        json_array_append_new(messages, json_from_text(entry->message));
    json_object_set_new(run, "diagnostics", messages);
    json_object_set_new(run, "time_unit", json_string("s"));
    return run;
}

/* The caller notices the stream's errors. */
static int write_bytes(const char *bytes, size_t length, void *stream) {
    (void)fwrite(bytes, 1, length, stream);
    return 0;
}

bool hatchet_write(const void *subject, FILE *stream) {
    tmr_profile *profile = ((const struct export *)subject)->profile;
    json_t *root = split_worker_time(profile) ? describe(profile, profile->root, NULL) : NULL;
    json_object_set_new(root, "tmr", describe_run(profile));
    json_t *roots = json_pack("[o]", root);
    bool whole = roots && json_dump_callback(roots, write_bytes, stream, JSON_COMPACT) == 0;
    json_decref(roots);
    (void)fputc('\n', stream);
    return whole;
}
