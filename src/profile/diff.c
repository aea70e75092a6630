#include "profile/diff.h"

#include "profile/view.h"

#include "support/index.h"

#include <math.h>

#define STANDARD_ERRORS 3.0
#define ROUNDING 1e-9

struct diff {
    const char *metric;
    struct arena *arena;
    struct change **end;
    struct index nodes; /* of both, by parent, kind and label */
};

static const tmr_profile_node *child_like(const struct diff *diff, const tmr_profile_node *parent,
                                          const tmr_profile_node *other) {
    tmr_profile_node key = {
        .parent = (tmr_profile_node *)parent, .kind = other->kind, .label = other->label};
    return parent ? index_find(&diff->nodes, node_hash_path(&key), node_has_same_path, &key) : NULL;
}

static double figure_of(const struct value *value) {
    if (!value)
        return NAN;
    tmr_statistic statistic = value->metric->kind == TMR_GAUGE ? TMR_STAT_MEAN : TMR_STAT_SUM;
    return value_has(value, statistic) ? value_at(value, statistic) : NAN;
}

/* Of the figure, taking the laps as independent. */
static double variance_of(const struct value *value) {
    if (!value || !value_has(value, TMR_STAT_STDDEV) || value_at(value, TMR_STAT_COUNT) < 2)
        return NAN;
    double laps = value_at(value, TMR_STAT_COUNT);
    double stddev = value_at(value, TMR_STAT_STDDEV);
    double of_mean = stddev * stddev / (laps - 1);
    return value->metric->kind == TMR_GAUGE ? of_mean : of_mean * laps * laps;
}

/* As if the slowest lap had been like the others. */
static const struct value *without_slowest_lap(union whole_value *room, const struct value *value) {
    double laps = value_at(value, TMR_STAT_COUNT);
    if (laps < 4 || !value_has(value, TMR_STAT_MAX))
        return value;
    double mean = value_at(value, TMR_STAT_MEAN);
    double stddev = value_at(value, TMR_STAT_STDDEV);
    double excess = value_at(value, TMR_STAT_MAX) - mean;
    double spread = stddev * stddev * laps - excess * excess * laps / (laps - 1);
    struct value *trimmed = value_copy(room, value);
    value_set(trimmed, TMR_STAT_STDDEV, sqrt(fmax(0, spread) / (laps - 1)));
    value_set(trimmed, TMR_STAT_MEAN, mean - excess / (laps - 1));
    value_set(trimmed, TMR_STAT_SUM, value_at(value, TMR_STAT_SUM) - excess * laps / (laps - 1));
    return trimmed;
}

static double noise_between(const struct value *old, const struct value *new) {
    return STANDARD_ERRORS * sqrt(variance_of(old) + variance_of(new));
}

/* A warm-up lap or a stall widens the spread enough to hide any change in the other laps. */
static void look_past_slowest_laps(struct change *change, const struct value *old,
                                   const struct value *new) {
    union whole_value old_room;
    union whole_value new_room;
    const struct value *a = without_slowest_lap(&old_room, old);
    const struct value *b = without_slowest_lap(&new_room, new);
    double noise = noise_between(a, b);
    double difference = figure_of(b) - figure_of(a);
    if (fabs(difference) <= fmax(noise, ROUNDING * fabs(figure_of(a))) || figure_of(a) == 0)
        return;
    change->steady_growth = difference / fabs(figure_of(a));
    if (difference * (change->new_value - change->old_value) > 0)
        change->verdict = VERDICT_CHANGED;
}

static bool are_comparable(const struct value *old, const struct value *new) {
    return !old->partial && !new->partial &&strcmp(old->metric->unit, new->metric->unit) == 0;
}

static void judge(struct change *change, const char *metric) {
    if (!metric)
        metric = value_named(change->old, "wall_clock") || value_named(change->new, "wall_clock")
                     ? "wall_clock"
                     : "gpu_time";
    const struct value *old = value_named(change->old, metric);
    const struct value *new = value_named(change->new, metric);
    change->metric = new ? new->metric : old ? old->metric : NULL;
    change->old_value = figure_of(old);
    change->new_value = figure_of(new);
    double difference = fabs(change->new_value - change->old_value);
    bool comparable = old && new && !isnan(difference) && are_comparable(old, new);
    change->noise = comparable ? noise_between(old, new) : NAN;
    if (!change->old || !change->new)
        change->verdict = change->new ? VERDICT_NEW : VERDICT_GONE;
    else if (!comparable)
        change->verdict = VERDICT_UNMEASURED;
    else if (difference == 0 || difference <= change->noise)
        change->verdict = VERDICT_NOISE;
    else
        change->verdict = isnan(change->noise) ? VERDICT_UNSURE : VERDICT_CHANGED;
    if (change->verdict == VERDICT_NOISE && !isnan(change->noise))
        look_past_slowest_laps(change, old, new);
}

static bool add_children(struct diff *diff, const tmr_profile_node *old,
                         const tmr_profile_node *new, size_t depth);

static bool add_pair(struct diff *diff, const tmr_profile_node *old, const tmr_profile_node *new,
                     size_t depth) {
    struct change *change = ARENA_NEW(diff->arena, struct change);
    if (!change)
        return false;
    *change = (struct change){NULL, depth, old, new, .steady_growth = NAN};
    judge(change, diff->metric);
    if (!change->metric && node_is_of_call_path(new ? new : old))
        return true; /* which functions the samples happen to hit is no change */
    *diff->end = change;
    diff->end = &change->next;
    return add_children(diff, old, new, depth + 1);
}

static bool add_children(struct diff *diff, const tmr_profile_node *old,
                         const tmr_profile_node *new, size_t depth) {
    bool whole = true;
    for (const tmr_profile_node *child = new ? new->first_child : NULL; child &&whole;
         child = child->next_sibling)
        whole = add_pair(diff, child_like(diff, old, child), child, depth);
    for (const tmr_profile_node *child = old ? old->first_child : NULL; child && whole;
         child = child->next_sibling)
        whole = child_like(diff, new, child) || add_pair(diff, child, NULL, depth);
    return whole;
}

static bool index_nodes(struct diff *diff, tmr_profile_node *node) {
    while ((node = next_parents_first(node)))
        if (!index_add(&diff->nodes, node, node_hash_path))
            return false;
    return true;
}

bool diff_profiles(const tmr_profile *old, const tmr_profile *new, const char *metric,
                   struct arena *arena, struct change **changes) {
    struct diff diff = {metric, arena, changes};
    *changes = NULL;
    bool whole = index_nodes(&diff, old->root) && index_nodes(&diff, new->root) &&
                 add_children(&diff, old->root, new->root, 0);
    index_release(&diff.nodes);
    return whole;
}
