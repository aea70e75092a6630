/* Scales up what was timed in windows (gpu/windows.h) to stand for all launches. Thread-safe.
 *
 * A site is a group of launches that are alike: those of one kernel in one region, or a region's
 * copies of one kind and about one size. Each untimed launch is taken to be like the mean of its
 * site's timed ones, in its own work and in the gap after it. What was timed is recorded as usual,
 * and this file adds the rest. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_ESTIMATES_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_ESTIMATES_H

#include "components/cupti_activity/metrics.h"
#include "gpu/windows.h"

struct site;

/* For times that stand only for themselves: those of graphs, and gaps that are long or were not
 * timed by chance. */
extern struct site *const SITE_UNSCALED;

/* For long gaps that were not timed but inferred, and so have not been recorded. */
extern struct site *const SITE_OF_PAUSES;

/* The region is NULL if the call is not traced. Gives NULL if memory runs out. */
struct site *estimates_find_site(const tmr_gpu_call *call, tmr_node *region);

void estimates_count_untimed(struct site *site, bool is_adopted);

/* After a timed launch. */
void estimates_expect_record(struct site *site);

/* Whether a kernel has been timed, but no record of it has come yet. */
bool estimates_await_first_time(const struct site *site);

/* For the first record of a timed launch. */
void estimates_count_timed(struct site *site, bool is_sampled);

/* For each of its records. Here and below, the node may be NULL. */
void estimates_count_record(struct site *site, tmr_node *node);

/* For any but GPU_LATENCY. */
void estimates_add(struct site *site, tmr_node *node, enum work_metric metric, double amount);

/* The mean gpu_time of its launches; 0 until one is known. */
uint64_t estimates_usual_time(const struct site *site);

/* The devices' time, added up, from the first launch: busy and idle time can be no more. */
struct device_time {
    double until_now, until_last_work;
};

/* Brings the nodes up to date. At the end, it also marks what was never timed. Gives the number of
 * traced launches that were not timed. */
uint64_t estimates_record(struct device_time limits, bool is_end);

void estimates_reset(void);

#endif
