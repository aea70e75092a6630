/* Scales up what was timed in windows (gpu/windows.h) to stand for all launches. Thread-safe.
 *
 * Launches that are alike make a site: those of one kernel in one region, or a region's copies of
 * one kind and about one size. Each untimed launch is taken to be like the mean of its site's timed
 * ones, in its own work and in the gap after it. What was timed is recorded as usual, and this file
 * adds the rest. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_ESTIMATES_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_ESTIMATES_H

#include "components/cupti_activity/metrics.h"
#include "gpu/calls.h"
#include "support/clock.h"

/* Gaps this long are too few for a sample to stand for them: see untimed.c. */
#define LONG_PAUSE (50 * MILLISECOND)

struct site;

/* For graphs and long gaps, whose times stand only for themselves. */
extern struct site *const SITE_OF_THE_CERTAIN;

/* For long gaps that were not timed but inferred, and so have not been recorded. */
extern struct site *const SITE_OF_PAUSES;

/* The region is NULL if the call is not traced. Gives NULL if memory runs out. */
struct site *estimates_find_site(const struct gpu_call *call, tmr_node *region);

void estimates_count_untimed(struct site *site, bool is_adopted);

/* For each record of a timed launch. Here and below, the node may be NULL. */
void estimates_count_record(struct site *site, tmr_node *node, bool is_first_of_launch);

/* For any but GPU_LATENCY. */
void estimates_add(struct site *site, tmr_node *node, enum work_metric metric, double amount);

/* How long one of its launches keeps a device busy, for all that is known; 0 at first. */
uint64_t estimates_usual_busy_time(const struct site *site);

/* The devices' time, added up, from the first launch: busy and idle time can be no more. */
struct device_time {
    double until_now, until_last_work;
};

/* Brings the nodes up to date. At the end, it also marks what was never timed. Gives the number of
 * traced launches that were not timed. */
uint64_t estimates_record(struct device_time limits, bool is_end);

void estimates_reset(void);

#endif
