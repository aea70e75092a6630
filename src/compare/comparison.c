#include "compare/comparison.h"

#include "compare/pace.h"
#include "compare/runs.h"
#include "compare/turns.h"
#include "profile/processes.h"

#include <math.h>

/* That any of a comparison's intervals misses. */
#define RISK 0.05
#define LEAST_WEIGHT 1e-6

#define ROUNDING 1e-9

/* Smaller parts say little of the machine. */
#define LEAST_SHARE_OF_PART 0.005

/* The smallest change worth telling, if no limit says so. */
#define USUAL_RESOLUTION 0.05

double change_difference(const struct change *change) {
    if (change->verdict == VERDICT_UNMEASURED)
        return NAN;
    return (change->new.is_present ? change->new.mean : 0) -
           (change->old.is_present ? change->old.mean : 0);
}

double change_estimate(const struct change *change) {
    double growth = change->at_equal_pace.growth;
    return growth != 0 ? growth * change->old.mean : change_difference(change);
}

double change_relative(const struct change *change, double amount) {
    return change_is_compared(change) && change->old.mean != 0 ? amount / fabs(change->old.mean)
                                                               : NAN;
}

const char *change_in_a_word(const struct change *change, const struct path *path) {
    static const char *const words[] = {[VERDICT_NEW] = "new",
                                        [VERDICT_GONE] = "gone",
                                        [VERDICT_UNMEASURED] = "unmeasured",
                                        [VERDICT_NOISE] = "within noise",
                                        [VERDICT_UNSETTLED] = "unsettled"};
    double difference = change_difference(change);
    if (change->verdict == VERDICT_NOISE && difference == 0)
        return "same";
    if (change->verdict < VERDICT_UNSURE)
        return words[change->verdict];
    if (strcmp(path->metric->unit, "ns") == 0)
        return difference > 0 ? "slower" : "faster";
    return difference > 0 ? "more" : "less";
}

static double resolution_of(const struct comparison *comparison) {
    bool has_limit = isfinite(comparison->limit) && comparison->limit > 0;
    return has_limit ? comparison->limit : USUAL_RESOLUTION;
}

/* ---- Sizes ---- */

static double size_of(const struct change *change) {
    return fmax(0, change->old.mean) / 2 + fmax(0, change->new.mean) / 2;
}

static void take_figures(struct comparison *comparison) {
    FOR_EACH_PATH(path, &comparison->paths) {
        struct change *change = change_on(comparison, path);
        change->old = path_figure(&comparison->paths, path, comparison->old);
        change->new = path_figure(&comparison->paths, path, comparison->new);
        if (path->metric && path->metric->kind != TMR_GAUGE && path_is_outermost(path))
            comparison->totals[path->metric->number] += fmax(0, change->new.mean);
    }
}

static void find_paces(struct comparison *comparison) {
    const tmr_profile *tree = comparison->paths.tree;
    for (size_t i = 0; i < tree->listed_count; i++)
        if (strcmp(tree->metrics[i]->unit, "ns") == 0 && tree->metrics[i]->kind != TMR_GAUGE)
            comparison->paces[i] = pace_find(&comparison->paths, tree->metrics[i],
                                             LEAST_SHARE_OF_PART * comparison->totals[i]);
}

/* Its part of the risk. Large paths get most, so that a thousand small ones blunt no verdict on
 * them. */
static double weight_of(const struct comparison *comparison, const struct path *path) {
    if (!path->metric)
        return 0;
    double total = comparison->totals[path->metric->number];
    return total > 0 ? fmax(LEAST_WEIGHT, size_of(change_on(comparison, path)) / total) : 1;
}

/* ---- Verdicts ---- */

static bool is_cut_short(const struct comparison *comparison, struct group group) {
    for (size_t run = group.first; run < group.first + group.count; run++)
        if (!profile_is_complete(comparison->paths.runs[run].profile))
            return true;
    return false;
}

/* A run that was cut short might have gone on, so it can be called larger, but never smaller. */
static enum verdict verdict_before_noise(const struct comparison *comparison,
                                         const struct change *change) {
    const struct figure *old = &change->old;
    const struct figure *new = &change->new;
    if (!old->is_present || !new->is_present) {
        if (is_cut_short(comparison, old->is_present ? comparison->new : comparison->old))
            return VERDICT_UNMEASURED;
        return new->is_present ? VERDICT_NEW : VERDICT_GONE;
    }
    if (isnan(old->mean - new->mean) || old->is_partial || new->is_partial ||
        (new->mean < old->mean &&is_cut_short(comparison, comparison->new)) ||
        (old->mean < new->mean &&is_cut_short(comparison, comparison->old)))
        return VERDICT_UNMEASURED;
    return old->mean == new->mean ? VERDICT_NOISE : VERDICT_UNSURE;
}

static struct scatter scatter_of(const struct comparison *comparison, const struct path *path,
                                 struct group group, struct figure figure) {
    const tmr_profile *run = comparison->paths.runs[group.first].profile;
    return (struct scatter){group.count, figure.variance,
                            path_is_sampled(path) ? samples_variance(run, figure.mean) : 0};
}

static void judge_by_laps(const struct comparison *comparison, const struct path *path,
                          struct change *change) {
    const struct value *old = value_named(path->in_run[comparison->old.first], path->metric->name);
    const struct value *new = value_named(path->in_run[comparison->new.first], path->metric->name);
    double difference = change_difference(change);
    change->noise =
        path_is_sampled(path)
            ? STANDARD_ERRORS *
                  sqrt(scatter_of(comparison, path, comparison->old, change->old).least_variance +
                       scatter_of(comparison, path, comparison->new, change->new).least_variance)
            : laps_noise(old, new);
    if (isnan(change->noise))
        return;
    change->verdict = fabs(difference) > change->noise ? VERDICT_CHANGED : VERDICT_NOISE;
    if (change->verdict == VERDICT_NOISE && !path_is_sampled(path))
        change->steady = laps_find_steady_growth(old, new);
    if (change->steady.view != STEADY_NONE && change->steady.growth * difference > 0)
        change->verdict = VERDICT_CHANGED;
}

/* A change is settled once its interval leaves out zero, or else all changes that matter. */
static void judge_by_runs(const struct comparison *comparison, const struct path *path,
                          struct change *change, double risk) {
    struct scatter old = scatter_of(comparison, path, comparison->old, change->old);
    struct scatter new = scatter_of(comparison, path, comparison->new, change->new);
    double distance = fabs(change_difference(change));
    double room = resolution_of(comparison) * fabs(change->old.mean) - distance;
    change->noise = runs_noise(old, new, risk);
    if (change->noise < distance) {
        change->verdict = VERDICT_CHANGED;
    } else if (change->noise <= room) {
        change->verdict = VERDICT_NOISE;
    } else {
        change->verdict = VERDICT_UNSETTLED;
        change->runs_needed = runs_needed(old, new, risk, fmax(distance, room));
    }
}

/* This cannot see what has changed all parts alike, so it never says that nothing has changed. The
 * plain figures must point the same way, and their interval must allow what it finds. */
static void judge_at_equal_pace(const struct comparison *comparison, const struct path *path,
                                struct change *change, double risk) {
    struct group old_runs = comparison->old;
    struct group new_runs = comparison->new;
    old_runs.paces = new_runs.paces = comparison->paces[path->metric->number];
    struct figure old = path_figure(&comparison->paths, path, old_runs);
    struct figure new = path_figure(&comparison->paths, path, new_runs);
    double growth = new.mean / old.mean - 1;
    double noise = runs_noise(scatter_of(comparison, path, old_runs, old),
                              scatter_of(comparison, path, new_runs, new), risk) /
                   old.mean;
    double plain = change_difference(change);
    if (fabs(growth) > fmax(noise, ROUNDING) && growth * plain > 0 &&
        fabs(growth * change->old.mean - plain) <= change->noise) {
        change->verdict = VERDICT_CHANGED;
        change->at_equal_pace.growth = growth;
        change->at_equal_pace.noise = noise;
    }
}

static void judge(struct comparison *comparison, const struct path *path, double risk) {
    struct change *change = change_on(comparison, path);
    change->noise = NAN;
    change->verdict = verdict_before_noise(comparison, change);
    change->matters =
        path->metric && fmax(change->old.mean, change->new.mean) >=
                            comparison->least_share * comparison->totals[path->metric->number];
    if (!change_is_compared(change))
        return;
    bool has_pace = comparison->paces[path->metric->number] != NULL; /* and so two tests */
    if (comparison_has_runs(comparison))
        judge_by_runs(comparison, path, change, has_pace ? risk / 2 : risk);
    else
        judge_by_laps(comparison, path, change);
    if (has_pace && change->verdict == VERDICT_UNSETTLED)
        judge_at_equal_pace(comparison, path, change, risk / 2);
    change->is_above_limit =
        change->verdict >= VERDICT_UNSURE &&
        change_estimate(change) > comparison->limit * fabs(change->old.mean) &&
        (change->steady.view == STEADY_NONE || change->steady.growth > comparison->limit);
    comparison->failures += change_fails(change);
}

/* ---- Causes ---- */

static bool is_notable(const struct comparison *comparison, const struct path *path) {
    const struct change *change = change_on(comparison, path);
    double distance = fabs(change_estimate(change));
    if (change_fails(change))
        return true;
    return path->metric && change->verdict != VERDICT_NOISE &&
           change->verdict != VERDICT_UNSETTLED && distance > 0 &&
           distance >= comparison->least_share * comparison->totals[path->metric->number] &&
           distance >= resolution_of(comparison) * fmax(0, change->old.mean);
}

/* How much of its parent's change is its own. A region's time may have gone to a kernel. */
static double part_of_parent(const struct comparison *comparison, const struct path *path) {
    const struct path *parent = path_of(path->node.parent);
    if (!path->metric || path->metric->kind == TMR_GAUGE ||
        strcmp(path->metric->unit, parent->metric->unit) != 0)
        return 0;
    return fmax(0, change_estimate(change_on(comparison, path)) /
                       change_estimate(change_on(comparison, parent)));
}

/* Follows a change down for as long as one child has most of it. It needs no cause of its own if
 * notable children have most of it, since they get theirs. */
static void mark_cause(struct comparison *comparison, const struct path *path) {
    const struct path *main_child = NULL;
    double main_part = 0.5;
    double explained = 0;
    FOR_EACH_CHILD(child, path) {
        double part = part_of_parent(comparison, child);
        explained += is_notable(comparison, child) ? part : 0;
        if (part > main_part) {
            main_child = child;
            main_part = part;
        }
    }
    if (explained > 0.5)
        return;
    if (main_child)
        mark_cause(comparison, main_child);
    else
        change_on(comparison, path)->is_cause = true;
}

/* ---- Values for views ---- */

static bool add_view_metrics(struct comparison *comparison) {
    tmr_profile *tree = comparison->paths.tree;
    struct buffer name = {0};
    bool added = true;
    for (size_t i = 0; added && i < tree->listed_count; i++) {
        const struct profile_metric *metric = tree->metrics[i];
        buffer_truncate(&name, 0);
        buffer_format(&name, "old %s", metric->name);
        const char *copy = name.failed ? NULL : arena_copy_text(&tree->arena, buffer_text(&name));
        added = copy && (comparison->old_metrics[i] =
                             profile_add_metric(tree, copy, metric->unit, metric->kind));
    }
    buffer_release(&name);
    return added && (comparison->percent = profile_add_metric(tree, "new - old", "%", TMR_GAUGE)) &&
           (comparison->size = profile_add_metric(tree, "|new - old|", "", TMR_GAUGE));
}

static bool set_values(struct comparison *comparison, struct path *path) {
    const struct change *change = change_on(comparison, path);
    struct paths *paths = &comparison->paths;
    double difference = change_difference(change);
    path->node.laps = (uint64_t)fmin(round(change->new.laps), 0x1p63);
    return !path->metric ||
           (path_set_sum(paths, path, path->metric, change->new.mean) &&
            path_set_sum(paths, path, comparison->old_metrics[path->metric->number],
                         change->old.mean) &&
            path_set_sum(paths, path, comparison->percent,
                         100 * change_relative(change, difference)) &&
            path_set_sum(paths, path, comparison->size, fabs(change_estimate(change))));
}

bool comparison_judge(struct comparison *comparison) {
    struct paths *paths = &comparison->paths;
    comparison->changes = arena_allocate(
        &paths->tree->arena, (paths->count + 1) * sizeof(struct change), _Alignof(struct change));
    if (!comparison->changes || !add_view_metrics(comparison))
        return false;
    turns_add_up_threads(paths);
    take_figures(comparison);
    if (comparison_has_runs(comparison))
        find_paces(comparison);
    double weights = 0;
    FOR_EACH_PATH(path, paths)
        weights += weight_of(comparison, path);
    FOR_EACH_PATH(path, paths)
        judge(comparison, path, RISK * weight_of(comparison, path) / weights);
    FOR_EACH_PATH(path, paths) {
        if (is_notable(comparison, path))
            mark_cause(comparison, path);
        if (!set_values(comparison, path))
            return false;
    }
    return true;
}
