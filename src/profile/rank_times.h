/* Each rank's wall time on the largest nodes of a merged profile. */
#ifndef TMR_PROFILE_RANK_TIMES_H
#define TMR_PROFILE_RANK_TIMES_H

#include "profile/profile.h"

enum {
    MOST_TIMED_RANKS = 100000, /* later ranks have only the statistics */
    MOST_TIMED_NODES = 64
};

struct rank_time {
    uint32_t rank;
    float nanoseconds;
};

/* In the order of the ranks, once the merge is finished. A rank is absent if it did not run the
 * node, or had many larger ones. */
struct rank_times {
    size_t count, capacity;
    struct rank_time times[];
};

/* These two give false if memory runs out. */

bool rank_times_add(tmr_profile *profile, tmr_profile_node *node, struct rank_time time);

/* Gives one rank's own profile its times, as if it were a merge of one. */
bool rank_times_begin(tmr_profile *profile, double rank);

/* Sorts them, and keeps those of as many nodes as their size allows. */
void rank_times_finish(tmr_profile *profile);

#endif
