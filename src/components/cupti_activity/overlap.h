/* Walks one device's work in the order of its starts. Each instant is shared equally among the work
 * that runs in it, or else belongs to a gap. Not thread-safe. Times are by the records' clock. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_OVERLAP_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_OVERLAP_H

#include "components/cupti_activity/idle.h"

#define ANY_WINDOW UINT32_MAX

/* A kernel, a copy or a memset that has run. */
struct device_work {
    uint64_t start, end;
    tmr_node *node, *region; /* NULL if it is not traced */
    struct trail *trail;
    struct site *site;      /* NULL while all launches are timed */
    uint64_t regions_ahead; /* added to a time, it gives that by the clock that regions use */
    uint64_t unseen_until;  /* by that clock, untimed work on other streams runs until then */
    uint32_t window;        /* or ANY_WINDOW */
    uint16_t device;
    bool is_witness, is_sampled;
};

/* All zeros is a device that has not worked. */
struct overlap {
    uint64_t now; /* all before this has been shared out */
    double share; /* the busy time that work would have by now, had it run since the last gap */

    struct running *running; /* a heap, whose first ends first */
    size_t count, capacity;

    struct device_work last_ended;
};

/* Ends the work that is over by then, and records its gpu_busy. */
void overlap_advance(struct overlap *overlap, uint64_t time);

/* Advances to its start, and adds any gap before it to the sums. Work of which nothing is known may
 * have run from `doubt_since` on. */
void overlap_begin(struct overlap *overlap, const struct device_work *work, uint64_t doubt_since,
                   struct idle_sums *sums);

void overlap_release(struct overlap *overlap);

#endif
