/* Timing the shapes of a space, and finding the fastest. */
#ifndef TMR_SWEEP_TRIALS_H
#define TMR_SWEEP_TRIALS_H

#include "sweep/space.h"

/* With the rig open, its memory saved, and the space made. */
struct search {
    const tmr_sweep *sweep;
    struct rig *rig;
    struct rig_facts facts;
    struct space space;
    double deadline; /* in seconds; only the first trial goes past it */
    struct trial *best;
    bool faulted;
};

/* Starts the clock of the sweep's budget. */
void trials_begin(struct search *search);

/* One launch, which leaves memory as it was. False, with the trial's status set, if it gave no
 * time.
 */
bool trial_launch(struct search *search, struct trial *trial, bool checks, double *milliseconds);

void trial_try(struct search *search, struct trial *trial);

/* Times a few trials anew and in turns, if the time allows, and settles again which is best. */
void trials_take_turns(struct search *search, struct trial *const *finalists, size_t count);

/* Tries those that are left, as far as the time allows, and settles which is best. */
void trials_finish(struct search *search);

#endif
