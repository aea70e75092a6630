/* Sweeps one launch of the program's own, and says in the tree what came of it. */
#ifndef TMR_SWEEP_ADVICE_H
#define TMR_SWEEP_ADVICE_H

#include "gpu/calls.h"

struct advice {
    tmr_node *node;
    double saved_share; /* of the time of such launches, if it is followed; 0 if there is none */
};

/* From inside the call, in solitude. The node goes below this one. `objection` is NULL, or the
 * caller's reason to try nothing. */
struct advice advise(const struct gpu_call *call, const tmr_kernel *kernel, tmr_node *parent,
                     const char *objection);

#endif
