/* What one node has of one metric. */
#ifndef TMR_PROFILE_VALUE_H
#define TMR_PROFILE_VALUE_H

#include "support/arena.h"

#include <stdbool.h>
#include <tmr/profile.h>

struct profile_metric {
    const char *name, *unit;
    tmr_metric_kind kind;
    uint32_t hash;   /* of the name */
    size_t number;   /* its place in the profile's array */
    uint64_t owners; /* as in storage/metric.h */
    bool sporadic;   /* likewise */
    bool used;       /* some node has a value for it, if only one that marks a gap */
};

/* The denominator of a gauge whose mean is a ratio of two sums. The API does not show it. */
#define STAT_WEIGHT ((tmr_statistic)(TMR_STAT_P99 + 1))

/* Sets of statistics have one bit for each. */
#define STATISTIC_BIT(statistic) (1U << (statistic))
#define STATISTIC_RANGE(first, last) (2 * STATISTIC_BIT(last) - STATISTIC_BIT(first))

enum {
    STATISTIC_COUNT = STAT_WEIGHT + 1,
    ALL_STATISTICS = STATISTIC_RANGE(TMR_STAT_COUNT, STAT_WEIGHT),
    PROCESS_STATISTICS = STATISTIC_RANGE(TMR_STAT_PROCESSES, TMR_STAT_IMBALANCE),
    PERCENTILES = STATISTIC_RANGE(TMR_STAT_P50, TMR_STAT_P99),
    /* The others that describe a node's own records. */
    OWN_STATISTICS = STATISTIC_BIT(TMR_STAT_COUNT) |
                     STATISTIC_RANGE(TMR_STAT_SELF, TMR_STAT_STDDEV) | STATISTIC_BIT(STAT_WEIGHT)
};

/* A value with no statistics that is partial only marks a gap: work that its metric missed.
 *
 * Values are most of a profile's memory, so each has slots only for the statistics that it can
 * come to have. Copy one with value_copy(), never by assignment. */
struct value {
    struct value *next;
    const struct profile_metric *metric;
    struct histogram *histogram; /* see percentiles.h */
    unsigned present;
  unsigned slots : STATISTIC_COUNT;
    bool partial : 1;
    double numbers[]; /* one for each slot */
};

/* Room for a value with every slot. */
union whole_value {
    struct value value;
    unsigned char bytes[sizeof(struct value) + STATISTIC_COUNT * sizeof(double)];
};

/* With no statistics, and slots for these and all that value_complete() may derive from them. NULL
 * if memory runs out. */
struct value *value_new(struct arena *arena, const struct profile_metric *metric,
                        unsigned statistics);

/* Gives the copy, which shares the histogram. */
struct value *value_copy(union whole_value *room, const struct value *value);

static inline bool value_has(const struct value *value, tmr_statistic statistic) {
    return value && (value->present & STATISTIC_BIT(statistic));
}

static inline bool value_is_gap(const struct value *value) {
    return value->partial && !value->present;
}

/* The number that was last set, or else 0. */
double value_at(const struct value *value, tmr_statistic statistic);

/* What is not finite was not measured. A statistic with no slot stays absent. */
void value_set(struct value *value, tmr_statistic statistic, double number);
void value_unset(struct value *value, tmr_statistic statistic);

/* Sets those of the statistics that `from` has. */
void value_take(struct value *into, const struct value *from, unsigned statistics);

/* Fills in the statistics that follow from the others. */
void value_complete(struct value *value);

/* The one that stands for a value in one process; see TMR_STAT_PROCESSES. */
tmr_statistic metric_headline(const struct profile_metric *metric);

/* The one figure to compare: a time is that of the slowest thread of the slowest process, and never
 * a sum over processes. NaN if it has none. */
double value_elapsed(const struct value *value);

#endif
