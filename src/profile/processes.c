#include "profile/processes.h"

#include "profile/derive.h"
#include "profile/host.h"
#include "profile/rank_times.h"
#include "profile/timestamp.h"

#define KIND_WORKERS "workers"

/* Functions that give bool give false if memory runs out. */

json_t *profile_process(const tmr_profile *profile) {
    return json_object_get(profile->description, "process");
}

uint64_t profile_process_count(const tmr_profile *profile) {
    json_int_t count = json_integer_value(json_object_get(profile_process(profile), "processes"));
    return count > 0 ? (uint64_t)count : 1;
}

bool profile_is_complete(const tmr_profile *profile) {
    return !json_is_false(json_object_get(profile_process(profile), "complete"));
}

void profile_add_command(struct buffer *text, const tmr_profile *profile) {
    size_t i;
    const json_t *word;
    json_array_foreach(json_object_get(profile_process(profile), "command"), i, word) {
        buffer_format(text, " %s", json_is_string(word) ? json_string_value(word) : "");
    }
}

static bool is_worker(const tmr_profile *profile) {
    return json_is_true(json_object_get(profile_process(profile), "worker"));
}

static double id_of(const tmr_profile *profile) {
    const json_t *rank = json_object_get(profile_process(profile), "rank");
    return json_number_value(rank ? rank : json_object_get(profile_process(profile), "pid"));
}

static struct profile_metric *copy_metric(tmr_profile *total, const struct profile_metric *metric) {
    const char *name = arena_copy_text(&total->arena, metric->name);
    const char *unit = arena_copy_text(&total->arena, metric->unit);
    struct profile_metric *copy =
        name && unit ? profile_add_metric(total, name, unit, metric->kind) : NULL;
    if (copy)
        copy->sporadic = true; /* each part has flagged its own gaps */
    return copy;
}

static tmr_status add_metrics(tmr_profile *total, const tmr_profile *part, const char **conflict) {
    for (size_t i = 0; i < part->metric_count; i++) {
        const struct profile_metric *metric = part->metrics[i];
        if (!metric->used && !profile_lists(part, metric))
            continue;
        const struct profile_metric *known = profile_find_any_metric(total, metric->name);
        if (!known && total->metric_count == MOST_PROFILE_METRICS)
            return TMR_INVALID;
        if (!known && !(known = copy_metric(total, metric)))
            return TMR_NO_MEMORY;
        if (known->kind != metric->kind || strcmp(known->unit, metric->unit) != 0) {
            *conflict = known->name;
            return TMR_INVALID;
        }
        if (profile_lists(part, metric))
            profile_list_metric(total, known);
    }
    return TMR_OK;
}

static bool add_diagnostics(tmr_profile *total, const tmr_profile *part) {
    for (const struct profile_diagnostic *entry = part->diagnostics; entry; entry = entry->next) {
        struct profile_diagnostic *known = total->diagnostics;
        while (known && strcmp(known->code, entry->code) != 0)
            known = known->next;
        if (known) {
            known->count += entry->count;
            continue;
        }
        struct profile_diagnostic copy = {
            NULL, entry->severity, arena_copy_text(&total->arena, entry->code),
            arena_copy_text(&total->arena, entry->message), entry->count};
        if (!copy.code || !copy.message || !profile_add_diagnostic(total, &copy))
            return false;
    }
    return true;
}

static bool add_to_count(json_t *object, const char *key, uint64_t more) {
    uint64_t sum = (uint64_t)json_integer_value(json_object_get(object, key)) + more;
    return json_object_set_new(object, key, json_integer((json_int_t)(sum & INT64_MAX))) == 0;
}

enum direction {
    EARLIEST = -1,
    LATEST = 1
};

static bool keep_moment(json_t *process, const tmr_profile *part, const char *key,
                        enum direction wanted) {
    const char *known = json_string_value(json_object_get(process, key));
    const char *other = json_string_value(json_object_get(profile_process(part), key));
    if (!other || (known && timestamp_compare(other, known) != wanted))
        return true;
    return json_object_set_new(process, key, json_string(other)) == 0;
}

static uint64_t count_in(const tmr_profile *profile, const char *key) {
    return (uint64_t)json_integer_value(json_object_get(profile_process(profile), key));
}

static bool add_counts(json_t *process, const tmr_profile *part) {
    uint64_t workers = is_worker(part) ? 1 : count_in(part, "workers");
    bool has_only_workers = workers > 0 && count_in(part, "processes") == 0;
    return (workers == 0 || add_to_count(process, "workers", workers)) &&
           (has_only_workers || add_to_count(process, "processes", profile_process_count(part)));
}

/* The first part describes the run. Later ones add their counts, and widen its span of time. */
static bool add_description(tmr_profile *total, const tmr_profile *part) {
    const char *key;
    json_t *item;
    bool added = true;
    if (json_object_size(total->description) == 0) {
        json_decref(total->description);
        total->description = json_deep_copy(part->description);
        json_object_del(total->description, "tallies");
        json_object_del(profile_process(total), "processes");
        json_object_del(profile_process(total), "workers");
        json_object_del(profile_process(total), "worker");
    }
    json_object_foreach(json_object_get(part->description, "tallies"), key, item) {
        added &= add_to_count(json_object_within(total->description, "tallies"), key,
                              (uint64_t)json_integer_value(item));
    }
    if (!profile_is_complete(part))
        added &= json_object_set_new(json_object_within(total->description, "process"), "complete",
                                     json_false()) == 0;
    json_t *process = json_object_within(total->description, "process");
    return added && keep_moment(process, part, "began", EARLIEST) &&
           keep_moment(process, part, "ended", LATEST) && add_counts(process, part);
}

/* A worker has its rank's regions too, since they were open at the fork, and must not count as a
 * rank in them. */
static bool add_worker(struct merge *merge, const tmr_profile *part) {
    tmr_profile_node *root = merge->root;
    merge->root = merge_counterpart(
        merge, root, &(tmr_profile_node){.kind = KIND_WORKERS, .label = "(workers)"});
    bool added = merge->root && merge_tree(merge, part->root);
    merge->root = root;
    return added;
}

static bool add_tree(struct merge *merge, tmr_profile *part) {
    if (is_worker(part))
        return add_worker(merge, part);
    bool is_one_rank = json_object_get(profile_process(part), "rank") &&
                       !json_object_get(profile_process(part), "processes");
    return (!is_one_rank || rank_times_begin(part, id_of(part))) && merge_tree(merge, part->root);
}

tmr_status processes_add(struct merge *merge, tmr_profile *part, const char **conflict) {
    if (!merge->profile && (merge->profile = profile_new()))
        merge->root = merge->profile->root = profile_add_node(merge->profile, NULL, "", "");
    merge->scope = MERGE_PROCESSES;
    if (!merge->profile || !merge->root)
        return TMR_NO_MEMORY;
    tmr_status status = add_metrics(merge->profile, part, conflict);
    if (status != TMR_OK)
        return status;
    merge->process = id_of(part);
    bool added = add_tree(merge, part) && add_diagnostics(merge->profile, part) &&
                 add_description(merge->profile, part);
    return added ? TMR_OK : TMR_NO_MEMORY;
}

/* Some process has run the node without measuring this. */
static void mark_missing_processes(tmr_profile_node *node) {
    double most = 0;
    for (const struct value *value = node->values; value; value = value->next)
        if (value_has(value, TMR_STAT_PROCESSES) && value_at(value, TMR_STAT_PROCESSES) > most)
            most = value_at(value, TMR_STAT_PROCESSES);
    for (struct value *value = node->values; value; value = value->next)
        value->partial |= value->metric->kind == TMR_INCLUSIVE &&
                          value_at(value, TMR_STAT_PROCESSES) < most &&
                          value_at(value, TMR_STAT_COUNT) < (double)node->laps;
}

static void move_workers_last(tmr_profile_node *root) {
    tmr_profile_node **link = &root->first_child;
    while (*link && strcmp((*link)->kind, KIND_WORKERS) != 0)
        link = &(*link)->next_sibling;
    tmr_profile_node *workers = *link;
    if (!workers || !workers->next_sibling)
        return;
    *link = workers->next_sibling;
    node_append(root, workers);
}

tmr_profile *processes_finish(struct merge *merge) {
    tmr_profile *total = merge->profile;
    for (tmr_profile_node *node = merge->root; node && (node = next_parents_first(node));)
        mark_missing_processes(node);
    bool whole = merge->root && derive_partial_flags(total, merge->root);
    if (whole) {
        move_workers_last(merge->root);
        rank_times_finish(total);
    }
    index_release(&merge->nodes);
    *merge = (struct merge){0};
    if (whole)
        return total;
    tmr_profile_free(total);
    return NULL;
}
