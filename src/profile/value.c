#include "profile/value.h"

#include <math.h>

static size_t size_of_set(unsigned statistics) {
    return (size_t)__builtin_popcount(statistics);
}

static size_t slot_of(const struct value *value, tmr_statistic statistic) {
    return size_of_set(value->slots & (STATISTIC_BIT(statistic) - 1));
}

static unsigned with_derived(unsigned statistics) {
    if (statistics & STATISTIC_BIT(TMR_STAT_COUNT))
        statistics |= STATISTIC_BIT(TMR_STAT_MEAN);
    if (statistics & STATISTIC_BIT(TMR_STAT_SUM))
        statistics |= STATISTIC_BIT(TMR_STAT_THREAD_MAX);
    if (statistics & STATISTIC_BIT(TMR_STAT_PROCESS_MAX))
        statistics |= STATISTIC_BIT(TMR_STAT_IMBALANCE);
    return statistics ? statistics | STATISTIC_BIT(TMR_STAT_THREADS) : 0;
}

struct value *value_new(struct arena *arena, const struct profile_metric *metric,
                        unsigned statistics) {
    unsigned slots = with_derived(statistics);
    struct value *value = arena_allocate(arena, sizeof *value + size_of_set(slots) * sizeof(double),
                                         _Alignof(struct value));
    if (value) {
        value->metric = metric;
        value->slots = slots & ALL_STATISTICS;
    }
    return value;
}

struct value *value_copy(union whole_value *room, const struct value *value) {
    *room = (union whole_value){.bytes = {0}};
    struct value *copy = &room->value;
    copy->metric = value->metric;
    copy->histogram = value->histogram;
    copy->slots = ALL_STATISTICS;
    copy->partial = value->partial;
    value_take(copy, value, ALL_STATISTICS);
    return copy;
}

double value_at(const struct value *value, tmr_statistic statistic) {
    return value->slots & STATISTIC_BIT(statistic) ? value->numbers[slot_of(value, statistic)] : 0;
}

void value_set(struct value *value, tmr_statistic statistic, double number) {
    if (!(value->slots & STATISTIC_BIT(statistic)))
        return;
    value->numbers[slot_of(value, statistic)] = number;
    value->present |= STATISTIC_BIT(statistic);
    if (!isfinite(number))
        value_unset(value, statistic);
}

void value_unset(struct value *value, tmr_statistic statistic) {
    value->present &= ~STATISTIC_BIT(statistic);
}

void value_take(struct value *into, const struct value *from, unsigned statistics) {
    for (tmr_statistic each = TMR_STAT_COUNT; each <= STAT_WEIGHT; each++)
        if (from->present & statistics & STATISTIC_BIT(each))
            value_set(into, each, value_at(from, each));
}

void value_complete(struct value *value) {
    if (!value->present)
        return;
    tmr_statistic own_total = value->metric->kind == TMR_EXCLUSIVE ? TMR_STAT_SELF : TMR_STAT_SUM;
    double count = value_at(value, TMR_STAT_COUNT);
    if (value_has(value, own_total) && value_has(value, TMR_STAT_COUNT) && count > 0)
        value_set(value, TMR_STAT_MEAN, value_at(value, own_total) / count);
    if (value_has(value, TMR_STAT_PROCESS_MEAN) && value_has(value, TMR_STAT_PROCESS_MAX))
        value_set(value, TMR_STAT_IMBALANCE,
                  value_at(value, TMR_STAT_PROCESS_MAX) / value_at(value, TMR_STAT_PROCESS_MEAN) -
                      1);
    if (!value_has(value, TMR_STAT_THREADS))
        value_set(value, TMR_STAT_THREADS, 1);
    if (value_at(value, TMR_STAT_THREADS) <= 1 && value_has(value, TMR_STAT_SUM))
        value_set(value, TMR_STAT_THREAD_MAX, value_at(value, TMR_STAT_SUM));
}

tmr_statistic metric_headline(const struct profile_metric *metric) {
    if (metric->kind == TMR_GAUGE)
        return TMR_STAT_MEAN;
    return metric->kind == TMR_INCLUSIVE ? TMR_STAT_THREAD_MAX : TMR_STAT_SUM;
}

double value_elapsed(const struct value *value) {
    tmr_statistic statistic = metric_headline(value->metric);
    if (value->metric->kind != TMR_GAUGE && value_has(value, TMR_STAT_PROCESS_MAX))
        statistic = TMR_STAT_PROCESS_MAX;
    return value_has(value, statistic) ? value_at(value, statistic) : NAN;
}
