#include "compare/laps.h"

#include "profile/percentiles.h"

#include <math.h>
#include <stdlib.h>

#define ROUNDING 1e-9

/* ---- The spread of the laps ---- */

/* The figure is that of one thread, which has only its share of the laps. */
static double variance_of(const struct value *value) {
    if (!value_has(value, TMR_STAT_STDDEV) || value_at(value, TMR_STAT_COUNT) < 2)
        return NAN;
    double laps = value_at(value, TMR_STAT_COUNT);
    double of_mean = pow(value_at(value, TMR_STAT_STDDEV), 2) / (laps - 1);
    if (value->metric->kind == TMR_GAUGE)
        return of_mean;
    double sum = value_at(value, TMR_STAT_SUM);
    return of_mean * laps * laps * (sum != 0 ? fabs(value_elapsed(value) / sum) : 1);
}

double laps_noise(const struct value *old, const struct value *new) {
    return STANDARD_ERRORS * sqrt(variance_of(old) + variance_of(new));
}

static double time_of_one_sample(const tmr_profile *run) {
    const json_t *tallies = json_object_get(run->description, "tallies");
    double time = 0;
    for (const tmr_profile_node *node = run->root->first_child; node; node = node->next_sibling) {
        const struct value *sampled = value_named(node, "sampled_time");
        time += sampled ? value_at(sampled, TMR_STAT_SUM) : 0;
    }
    double samples = json_number_value(json_object_get(tallies, "cpu_samples"));
    return samples > 0 ? time / samples : NAN;
}

double samples_variance(const tmr_profile *run, double time) {
    return time * time_of_one_sample(run);
}

/* ---- Without the slowest lap ---- */

static void scale(struct value *value, tmr_statistic statistic, double factor) {
    if (value_has(value, statistic))
        value_set(value, statistic, value_at(value, statistic) * factor);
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
    double kept = 1 - excess * laps / (laps - 1) / value_at(value, TMR_STAT_SUM);
    struct value *trimmed = value_copy(room, value);
    value_set(trimmed, TMR_STAT_STDDEV, sqrt(fmax(0, spread) / (laps - 1)));
    value_set(trimmed, TMR_STAT_MEAN, mean - excess / (laps - 1));
    scale(trimmed, TMR_STAT_SUM, kept);
    scale(trimmed, TMR_STAT_THREAD_MAX, kept);
    scale(trimmed, TMR_STAT_PROCESS_MAX, kept);
    return trimmed;
}

static double growth_without_slowest_laps(const struct value *old, const struct value *new) {
    union whole_value old_room;
    union whole_value new_room;
    old = without_slowest_lap(&old_room, old);
    new = without_slowest_lap(&new_room, new);
    double before = fabs(value_elapsed(old));
    double difference = value_elapsed(new) - value_elapsed(old);
    bool is_clear = before > 0 && fabs(difference) > fmax(laps_noise(old, new), ROUNDING * before);
    return is_clear ? difference / before : NAN;
}

/* ---- Lap for lap ----
 *
 * Each side's laps are put in order of length, and paired. If they differ by design, all pairs show
 * the same ratio; if by chance, the ratios scatter about as much as their middle strays from 1.
 * With these limits, simulated laps that differ by chance pass in less than 1 case of 100. */

#define LEAST_SCATTERS 6
#define LEAST_SCATTER 0.02 /* histograms are no finer */
#define FEWEST_WEIGHTY_PAIRS 4

enum {
    FEWEST_PAIRS = 16,
    MOST_PAIRS = 200
};

struct pair {
    double log_ratio, weight;
};

static int by_ratio(const void *left, const void *right) {
    double a = ((const struct pair *)left)->log_ratio;
    double b = ((const struct pair *)right)->log_ratio;
    return (a > b) - (a < b);
}

static double ratio_at(const struct pair *pairs, size_t count, double weight_below) {
    size_t i = 0;
    for (; i + 1 < count && weight_below > pairs[i].weight; i++)
        weight_below -= pairs[i].weight;
    return pairs[i].log_ratio;
}

static double growth_lap_for_lap(const struct value *old, const struct value *new) {
    double places =
        fmin(MOST_PAIRS, fmin(value_at(old, TMR_STAT_COUNT), value_at(new, TMR_STAT_COUNT)));
    if (places < FEWEST_PAIRS)
        return NAN;
    struct pair pairs[MOST_PAIRS];
    size_t count = (size_t)places - 1; /* not the slowest, which may be a stall */
    double weight = 0;
    double squared_weight = 0;
    for (size_t i = 0; i < count; i++) {
        double before = percentiles_at(old, ((double)i + 0.5) / places);
        double after = percentiles_at(new, ((double)i + 0.5) / places);
        if (!(before > 0 && after > 0))
            return NAN;
        pairs[i] = (struct pair){log(after / before), fmin(before, after)};
        weight += pairs[i].weight;
        squared_weight += pairs[i].weight * pairs[i].weight;
    }
    qsort(pairs, count, sizeof *pairs, by_ratio);
    double middle = ratio_at(pairs, count, weight / 2);
    double scatter = ratio_at(pairs, count, weight * 3 / 4) - ratio_at(pairs, count, weight / 4);
    bool is_clear = weight * weight >= FEWEST_WEIGHTY_PAIRS * squared_weight &&
                    fabs(middle) > LEAST_SCATTERS * fmax(scatter, LEAST_SCATTER);
    return is_clear ? expm1(middle) : NAN;
}

struct steady_growth laps_find_steady_growth(const struct value *old, const struct value *new) {
    double growth = growth_without_slowest_laps(old, new);
    if (!isnan(growth))
        return (struct steady_growth){STEADY_WITHOUT_SLOWEST, growth};
    growth = growth_lap_for_lap(old, new);
    return (struct steady_growth){isnan(growth) ? STEADY_NONE : STEADY_LAP_FOR_LAP, growth};
}
