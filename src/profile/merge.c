#include "profile/merge.h"

#include "profile/derive.h"
#include "profile/percentiles.h"
#include "profile/rank_times.h"

#include <math.h>

tmr_profile_node *merge_counterpart(struct merge *merge, tmr_profile_node *parent,
                                    const tmr_profile_node *source) {
    tmr_profile_node key = {.parent = parent, .kind = source->kind, .label = source->label};
    tmr_profile_node *node =
        index_find(&merge->nodes, node_hash_path(&key), node_has_same_path, &key);
    if (node)
        return node;
    struct arena *arena = &merge->profile->arena;
    if (merge->scope == MERGE_PROCESSES && !((key.kind = arena_copy_text(arena, key.kind)) &&
                                             (key.label = arena_copy_text(arena, key.label))))
        return NULL;
    node = profile_add_node(merge->profile, parent, key.kind, key.label);
    return node && index_add(&merge->nodes, node, node_hash_path) ? node : NULL;
}

/* A statistic of the whole exists only if both parts have it. */
static void combine(struct value *into, const struct value *from, tmr_statistic statistic,
                    double result) {
    if (value_has(into, statistic) && value_has(from, statistic))
        value_set(into, statistic, result);
    else
        value_unset(into, statistic);
}

static double sum_of(const struct value *a, const struct value *b, tmr_statistic statistic) {
    return value_at(a, statistic) + value_at(b, statistic);
}

static double larger_of(const struct value *a, const struct value *b, tmr_statistic statistic) {
    return fmax(value_at(a, statistic), value_at(b, statistic));
}

/* Of a statistic times its weight. */
static double weighted_sum(const struct value *a, const struct value *b, tmr_statistic statistic,
                           tmr_statistic weight) {
    return value_at(a, statistic) * value_at(a, weight) +
           value_at(b, statistic) * value_at(b, weight);
}

static struct statistics records_of(const struct value *value) {
    double count = value_at(value, TMR_STAT_COUNT);
    double stddev = value_at(value, TMR_STAT_STDDEV);
    return (struct statistics){count, value_at(value, TMR_STAT_MEAN) * count,
                               value_at(value, TMR_STAT_MIN), value_at(value, TMR_STAT_MAX),
                               stddev * stddev * count};
}

/* Two ratios give the ratio of their sums. If a part has no weight, counts are all that the two
 * have in common, and the result has no weight either. */
static void merge_means(struct value *into, const struct value *from, double by_count) {
    bool are_ratios = value_has(into, STAT_WEIGHT) && value_has(into, TMR_STAT_MEAN) &&
                      value_has(from, STAT_WEIGHT) && value_has(from, TMR_STAT_MEAN);
    if (are_ratios) {
        value_set_ratio(into, weighted_sum(into, from, TMR_STAT_MEAN, STAT_WEIGHT),
                        sum_of(into, from, STAT_WEIGHT));
    } else {
        combine(into, from, TMR_STAT_MEAN, by_count);
        value_unset(into, STAT_WEIGHT);
    }
}

static void merge_own_records(struct value *into, const struct value *from) {
    if (!value_has(from, TMR_STAT_COUNT))
        return;
    if (!value_has(into, TMR_STAT_COUNT)) {
        value_take(into, from, OWN_STATISTICS);
        return;
    }
    struct statistics all = records_of(into);
    struct statistics more = records_of(from);
    statistics_merge(&all, &more);
    merge_means(into, from, all.sum / all.count);
    combine(into, from, TMR_STAT_COUNT, all.count);
    combine(into, from, TMR_STAT_SELF, sum_of(into, from, TMR_STAT_SELF));
    combine(into, from, TMR_STAT_MIN, all.min);
    combine(into, from, TMR_STAT_MAX, all.max);
    combine(into, from, TMR_STAT_STDDEV, sqrt(all.spread / all.count));
}

static void merge_processes(struct value *into, const struct value *from) {
    double processes = sum_of(into, from, TMR_STAT_PROCESSES);
    bool is_slower = value_at(from, TMR_STAT_PROCESS_MAX) > value_at(into, TMR_STAT_PROCESS_MAX);
    combine(into, from, TMR_STAT_SLOWEST_PROCESS,
            value_at(is_slower ? from : into, TMR_STAT_SLOWEST_PROCESS));
    combine(into, from, TMR_STAT_PROCESS_MEAN,
            weighted_sum(into, from, TMR_STAT_PROCESS_MEAN, TMR_STAT_PROCESSES) / processes);
    combine(into, from, TMR_STAT_PROCESS_MIN,
            fmin(value_at(into, TMR_STAT_PROCESS_MIN), value_at(from, TMR_STAT_PROCESS_MIN)));
    combine(into, from, TMR_STAT_PROCESS_MAX, larger_of(into, from, TMR_STAT_PROCESS_MAX));
    combine(into, from, TMR_STAT_PROCESSES, processes);
}

/* All but the percentiles. */
static void merge_statistics(struct value *into, const struct value *from, enum merge_scope scope) {
    merge_own_records(into, from);
    combine(into, from, TMR_STAT_SUM, sum_of(into, from, TMR_STAT_SUM));
    if (scope == MERGE_PROCESSES)
        merge_processes(into, from);
    if (scope != MERGE_ONE_THREAD) {
        combine(into, from, TMR_STAT_THREADS, sum_of(into, from, TMR_STAT_THREADS));
        combine(into, from, TMR_STAT_THREAD_MAX, larger_of(into, from, TMR_STAT_THREAD_MAX));
    }
    value_complete(into);
}

/* Gives a single process's value the statistics of a merge of one. */
static const struct value *with_process_statistics(union whole_value *room,
                                                   const struct value *value, double process) {
    tmr_statistic headline = metric_headline(value->metric);
    if (!value_has(value, headline) || value_has(value, TMR_STAT_PROCESSES))
        return value;
    struct value *copy = value_copy(room, value);
    value_set(copy, TMR_STAT_PROCESSES, 1);
    value_set(copy, TMR_STAT_SLOWEST_PROCESS, process);
    for (tmr_statistic each = TMR_STAT_PROCESS_MIN; each <= TMR_STAT_PROCESS_MAX; each++)
        value_set(copy, each, value_at(value, headline));
    value_complete(copy);
    return copy;
}

static struct value *counterpart_of_value(struct merge *merge, tmr_profile_node *node,
                                          const struct value *source) {
    if (merge->scope != MERGE_PROCESSES)
        return value_get(merge->profile, node, source->metric);
    const struct profile_metric *metric =
        profile_find_any_metric(merge->profile, source->metric->name);
    struct value *value = value_find(node, metric);
    return value ? value : value_add(merge->profile, node, metric, ALL_STATISTICS);
}

struct value *merge_value(struct merge *merge, tmr_profile_node *node, const struct value *from) {
    struct value *into = counterpart_of_value(merge, node, from);
    if (!into)
        return NULL;
    into->partial |= from->partial;
    union whole_value room;
    if (merge->scope == MERGE_PROCESSES)
        from = with_process_statistics(&room, from, merge->process);
    if (value_has(from, TMR_STAT_COUNT) && !percentiles_merge(into, from, &merge->profile->arena))
        return NULL;
    if (!(into->present & ~(unsigned)PERCENTILES))
        value_take(into, from, ALL_STATISTICS & ~PERCENTILES);
    else if (from->present)
        merge_statistics(into, from, merge->scope);
    return into;
}

static bool merge_node(struct merge *merge, tmr_profile_node *into, const tmr_profile_node *from) {
    into->laps += from->laps;
    if (from->laps > 0) {
        into->components_had |= from->components_had;
        into->components_lacked |= from->components_lacked;
    }
    for (const struct value *value = from->values; value; value = value->next)
        if (!merge_value(merge, into, value))
            return false;
    for (size_t i = 0;
         merge->scope == MERGE_PROCESSES && from->rank_times && i < from->rank_times->count; i++)
        if (!rank_times_add(merge->profile, into, from->rank_times->times[i]))
            return false;
    return notes_add_all(&into->notes, from->notes, &merge->profile->arena);
}

bool merge_tree(struct merge *merge, const tmr_profile_node *root) {
    const tmr_profile_node *previous = root;
    tmr_profile_node *into = merge->root;
    for (const tmr_profile_node *from; into && (from = next_parents_first(previous));) {
        for (; previous != from->parent; previous = previous->parent)
            into = into->parent;
        into = merge_counterpart(merge, into, from);
        if (into && !merge_node(merge, into, from))
            return false;
        previous = from;
    }
    return into != NULL;
}

static tmr_profile_node *merge_all(tmr_profile *profile, const struct profile_thread *trees,
                                   enum merge_scope scope) {
    struct merge merge = {profile, profile_add_node(profile, NULL, "", ""), scope};
    bool merged = merge.root != NULL;
    for (; merged && trees; trees = trees->next)
        merged = merge_tree(&merge, trees->root);
    index_release(&merge.nodes);
    return merged && derive_partial_flags(profile, merge.root) ? merge.root : NULL;
}

tmr_profile_node *merge_threads(tmr_profile *profile) {
    bool only_one = profile->threads && !profile->threads->next;
    return only_one ? profile->threads->root : merge_all(profile, profile->threads, MERGE_THREADS);
}

tmr_profile_node *merge_repeated_paths(tmr_profile *profile, tmr_profile_node *root) {
    return merge_all(profile, &(struct profile_thread){.root = root}, MERGE_ONE_THREAD);
}
