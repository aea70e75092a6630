/* What an open lap's inclusive metrics have measured while the thread was muted (tmr_mute). It is
 * taken off the lap's values as they are recorded. wall_clock needs none of this, since a mute is
 * tool time. */
#ifndef TMR_MEASURE_DEDUCTIONS_H
#define TMR_MEASURE_DEDUCTIONS_H

#include "measure/types.h"

#include <math.h>

/* A frame keeps these for its later laps. */
struct deduction {
    struct deduction *next;
    const tmr_metric *metric;
    double mark; /* the lap's value when the present mute began; NaN if there is none */
    _Atomic double amount;
};

/* Takes as much of the amount off the reading as that has, and gives how much that was. */
static inline double reading_deduct(struct reading *reading, double amount) {
    struct statistics *values = &reading->statistics;
    double taken = fmax(fmin(amount, values->sum), 0);
    values->min = values->max = values->sum -= taken;
    return taken;
}

/* The same, for a value that the frame's stop hooks record. */
void deductions_apply(const struct frame *frame, struct reading *reading);

/* Finds or adds one, on a frame of the calling thread. NULL if memory runs out. */
struct deduction *deduction_get(struct frame *frame, const tmr_metric *metric);

/* After the stop hooks. What is left is of deferred metrics, and comes off their sums. */
void deductions_settle(struct frame *frame);

/* For a lap that starts again. */
void deductions_drop(struct frame *frame);

#endif
