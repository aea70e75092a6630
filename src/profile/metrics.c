/* A profile's metrics, and which of them it lists. */
#include "profile/profile.h"

#include <stdlib.h>

static uint32_t hash_of(const void *metric) {
    return ((const struct profile_metric *)metric)->hash;
}

static bool has_name(const void *metric, const void *name) {
    return strcmp(((const struct profile_metric *)metric)->name, name) == 0;
}

static bool make_room(tmr_profile *profile) {
    if (profile->metric_count < profile->metric_capacity)
        return true;
    size_t capacity = 2 * profile->metric_capacity + 16;
    struct profile_metric **metrics =
        realloc(profile->metrics, capacity * sizeof(struct profile_metric *));
    if (!metrics)
        return false;
    profile->metrics = metrics;
    profile->metric_capacity = capacity;
    return true;
}

struct profile_metric *profile_add_metric(tmr_profile *profile, const char *name, const char *unit,
                                          tmr_metric_kind kind) {
    struct profile_metric *metric = ARENA_NEW(&profile->arena, struct profile_metric);
    if (!metric || !make_room(profile))
        return NULL;
    *metric = (struct profile_metric){name, unit, kind, hash_text(name), profile->metric_count};
    if (!index_add(&profile->metrics_by_name, metric, hash_of))
        return NULL;
    return profile->metrics[profile->metric_count++] = metric;
}

struct profile_metric *profile_find_any_metric(const tmr_profile *profile, const char *name) {
    return index_find(&profile->metrics_by_name, hash_text(name), has_name, name);
}

struct profile_metric *profile_find_metric(const tmr_profile *profile, const char *name) {
    struct profile_metric *metric = profile_find_any_metric(profile, name);
    return metric && profile_lists(profile, metric) ? metric : NULL;
}

void profile_list_metric(tmr_profile *profile, const struct profile_metric *metric) {
    if (profile_lists(profile, metric))
        return;
    struct profile_metric *listed = profile->metrics[metric->number];
    struct profile_metric *displaced = profile->metrics[profile->listed_count];
    displaced->number = listed->number;
    listed->number = profile->listed_count++;
    profile->metrics[displaced->number] = displaced;
    profile->metrics[listed->number] = listed;
}

/* Listing a metric moves only itself and one before it, so later ones keep their numbers. */
void profile_list_marked(tmr_profile *profile, const bool *marks) {
    profile->listed_count = 0;
    for (size_t i = 0; i < profile->metric_count; i++)
        if (marks[i])
            profile_list_metric(profile, profile->metrics[i]);
}

bool profile_list_measured(tmr_profile *profile, const struct profile_metric *last) {
    bool *measured = calloc(profile->metric_count, sizeof *measured);
    if (!measured)
        return false;
    for (const tmr_profile_node *node = profile->root; (node = next_parents_first(node));)
        for (const struct value *value = node->values; value; value = value->next)
            measured[value->metric->number] |= value->present != 0;
    bool has_last = measured[last->number];
    measured[last->number] = false;
    profile_list_marked(profile, measured);
    if (has_last)
        profile_list_metric(profile, last);
    free(measured);
    return true;
}
