/* Gives the time of each gap in a device's work to the regions that a thread was in meanwhile, and
 * to the functions in which samples saw it. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_IDLE_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_IDLE_H

#include "components/cupti_activity/estimates.h"
#include "components/cupti_activity/trails.h"

struct gap {
    uint64_t from, to;   /* by the clock that regions use */
    struct trail *trail; /* of the thread that ended it */
    tmr_node *region;    /* of the launch that did, or else of the one before the gap */
    struct site *site;   /* which it counts for; NULL while all launches are timed */
    bool is_in_doubt;    /* work whose record is missing may have run in it */
};

/* Gaps come by the million and have few regions, so their parts are added up here first. */
struct idle_sums {
    bool borrows_main;
    struct idle_sum {
        tmr_node *node;
        struct site *site;
        uint64_t nanoseconds, stays;
        bool is_in_doubt, is_rough;
    } slots[64];
};

void idle_begin(struct idle_sums *sums);
void idle_add(struct idle_sums *sums, const struct gap *gap);

/* Flags the regions that the gap's thread was in: work has turned up that ran then. */
void idle_doubt(const struct idle_sums *sums, const struct gap *gap);

/* Records them. */
void idle_end(struct idle_sums *sums);

void idle_reset(void);

#endif
