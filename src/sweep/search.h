#ifndef TMR_SWEEP_SEARCH_H
#define TMR_SWEEP_SEARCH_H

#include <tmr/component.h>
#include <tmr/sweep.h>

enum search_outcome {
    SEARCH_DONE,      /* with memory as it was, and the winner set if there is one */
    SEARCH_POSTPONED, /* until a later call */
    SEARCH_FAULTED
};

/* Tries the sweep's space, and reports each trial in the profile and the log. */
enum search_outcome search(const tmr_sweep *sweep, tmr_launch_shape *winner);

#endif
