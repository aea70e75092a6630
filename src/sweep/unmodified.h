/* Searches for a better shape for a launch of an unmodified program. Nobody has promised that its
 * kernel works with other shapes, so that is tested too. */
#ifndef TMR_SWEEP_UNMODIFIED_H
#define TMR_SWEEP_UNMODIFIED_H

#include "gpu/modules.h"

#include <tmr/sweep.h>

struct verdict {
    const char *no_advice; /* why, or NULL */
    bool is_refusal;       /* nothing was tried */
    tmr_launch_shape best;
    double saved_share; /* of the kernel's time */
};

/* From inside the call, which goes ahead afterwards as if nothing had happened. The GPU must be
 * idle and stay so. The trials go below the node and to the log, under this name. */
struct verdict search_unmodified(const struct gpu_call *call, const tmr_kernel *kernel,
                                 const struct module *module, const char *name, tmr_node *node);

#endif
