/* A thread's stays, and how to make their array shorter. A stay is the stretch between two changes
 * of the thread's innermost region. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_STAYS_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_STAYS_H

#include <tmr/component.h>

/* It lasts until the next one begins. */
struct stay {
    uint64_t from;
    tmr_node *place;
};

struct stay_range {
    size_t first, end;
};

/* Cuts the stays into runs, and joins those of each run that have the same place. A place keeps its
 * total time, but within a run the order is lost.
 *
 * The last stay, and those of the range, are spared. A run lasts at most 1 / `fineness` of the time
 * from its beginning to the next spared stay, so a stretch that reaches that far has at most this
 * share in the wrong place. Gives the new count. */
size_t stays_coarsen(struct stay *stays, size_t count, struct stay_range spared, unsigned fineness);

#endif
