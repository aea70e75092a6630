/* Old runs against new ones: what has changed on each path, whether that fails, and its cause. */
#ifndef TMR_COMPARE_COMPARISON_H
#define TMR_COMPARE_COMPARISON_H

#include "compare/laps.h"
#include "compare/paths.h"

enum verdict {
    VERDICT_NEW,
    VERDICT_GONE,
    VERDICT_UNMEASURED, /* a run lacks the metric, or has only a part of it */
    VERDICT_NOISE,
    VERDICT_UNSETTLED, /* the runs allow no change, and also one that matters */
    VERDICT_UNSURE,    /* the figures differ, and nothing tells how noisy they are */
    VERDICT_CHANGED
};

struct change {
    struct figure old, new;
    enum verdict verdict;
    double noise; /* how far the difference may be off; NaN if unknown */
    struct steady_growth steady;
    struct {
        double growth, noise; /* relative; both are 0 unless they are what settled it */
    } at_equal_pace;
    size_t runs_needed; /* on each side, if it is unsettled */
    bool matters;       /* it has the least share of the run */
    bool is_above_limit, is_cause;
};

struct comparison {
    /* Set these, and align the paths. */
    struct paths paths;
    struct group old, new;
    double limit; /* on relative growth; infinite if nothing is to fail */
    double least_share;
    bool has_chosen_metric; /* paths that lack it are then not shown */

    struct change *changes; /* by the paths' numbers */
    double totals[MOST_COMPARED_METRICS];
    const double *paces[MOST_COMPARED_METRICS];
    size_t failures;
    /* On the paths, for views: the old figures, by the number of the new ones' metric, the change
     * in percent, and its size. */
    const struct profile_metric *old_metrics[MOST_COMPARED_METRICS], *percent, *size;
};

/* False if memory runs out. */
bool comparison_judge(struct comparison *comparison);

static inline struct change *change_on(const struct comparison *comparison,
                                       const struct path *path) {
    return &comparison->changes[path->number];
}

static inline bool comparison_has_runs(const struct comparison *comparison) {
    return comparison->old.count + comparison->new.count > 2;
}

static inline bool change_is_compared(const struct change *change) {
    return change->verdict >= VERDICT_NOISE;
}

static inline bool change_fails(const struct change *change) {
    return change->is_above_limit && change->matters;
}

/* New less old. A path that has come or gone was or is 0; one that is not measured gives NaN. */
double change_difference(const struct change *change);

/* The same, but at equal pace if that is what settled it. */
double change_estimate(const struct change *change);

/* An amount over the old figure; NaN if they are not compared, or that is 0. */
double change_relative(const struct change *change, double amount);

/* One of "new", "gone", "unmeasured", "same", "within noise", "unsettled", "slower" and "faster",
 * or "more" and "less" for what is not a time. */
const char *change_in_a_word(const struct change *change, const struct path *path);

#endif
