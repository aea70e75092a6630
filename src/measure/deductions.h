/* What an open lap's inclusive metrics have measured during mutes. It is taken off the lap's values
 * as they are recorded. wall_clock needs none of this, since a mute is tool time. */
#ifndef TMR_MEASURE_DEDUCTIONS_H
#define TMR_MEASURE_DEDUCTIONS_H

#include "measure/types.h"

/* A frame keeps these for its later laps. */
struct deduction {
    struct deduction *next;
    const tmr_metric *metric;
    double mark; /* the lap's value when the present mute began; NaN if that is unknown */
    _Atomic double amount;
};

/* NULL if the list has none for the metric. */
static inline struct deduction *deduction_find(struct deduction *list, const tmr_metric *metric) {
    while (list && list->metric != metric)
        list = list->next;
    return list;
}

/* Finds or adds one, on a frame of the calling thread. NULL if memory runs out. */
struct deduction *deduction_get(struct frame *frame, const tmr_metric *metric);

/* After the stop hooks. What is left is of deferred metrics, and comes off their sums. */
void deductions_settle(struct frame *frame);

void deductions_drop(struct frame *frame);

#endif
