/* One device's latest samples, and how they are split over the kernels and copies that ran
 * meanwhile. Not thread-safe. */
#ifndef TMR_COMPONENTS_CUPTI_PM_SAMPLING_HISTORY_H
#define TMR_COMPONENTS_CUPTI_PM_SAMPLING_HISTORY_H

#include "components/cupti_common/metric_set.h"

struct history {
    const struct metric_plan *plan;
    bool accumulates[MOST_COUNTER_METRICS];
    unsigned char *ring;
    size_t sample_bytes, capacity;
    uint64_t count; /* ever added */
};

/* False if memory runs out. */
bool history_init(struct history *history, const struct metric_plan *plan);

/* In the shape of a sample_visitor. The oldest sample makes way. */
void history_add(void *history, uint64_t start, uint64_t end, const double *values);

/* The end of the newest sample; 0 if there is none. */
uint64_t history_end(const struct history *history);

/* A sample goes to the spans that overlap it, by time, and idle time gets none of it. So all the
 * spans at hand stake their claims first, and then each takes its share. False if samples are
 * missing for some of the span. */
void history_claim(struct history *history, uint64_t start, uint64_t end);
bool history_take(struct history *history, uint64_t start, uint64_t end, double *values);

#endif
