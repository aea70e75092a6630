/* How a gathered node's values are spread over threads and processes. That does not follow from its
 * members' statistics, since each member may have another slowest thread. */
#ifndef TMR_PROFILE_GATHER_SPREAD_H
#define TMR_PROFILE_GATHER_SPREAD_H

#include "profile/gather_plan.h"

/* A family's members in one tree, from `first` up to `end`, and the node that they have become. */
struct gathering {
    tmr_profile_node *node;
    const struct member *first, *end;
};

#define FOR_EACH_MEMBER(each, gathering)                                                           \
    for (const struct member *each = (gathering).first; (each) != (gathering).end;                 \
         (each) = (each)->next)

/* Whether one thread of each process is known to have run the node and all its child regions. */
bool has_run_its_children(const tmr_profile_node *parent);

/* Keeps what the members settle, with their times of ranks, and leaves the rest absent. False if
 * memory runs out. */
bool spread_from_members(tmr_profile *room, struct gathering gathering, double process_count,
                         bool parent_ran_it);

/* Makes each maximum the sum of the members' maxima. */
void spread_add_maxima(struct gathering gathering);

/* Counts the threads of every node that has several members, and finds the slowest. False if memory
 * runs out. */
bool spread_from_threads(const struct gather_plan *plan, const struct profile_thread *threads);

#endif
