/* The kernels that Clang makes of OpenMP's target regions. */
#ifndef TMR_SWEEP_OPENMP_H
#define TMR_SWEEP_OPENMP_H

#include "gpu/calls.h"
#include "support/buffer.h"

/* Adds "function:line". False, with nothing added, for any other kernel. */
bool openmp_add_name(struct buffer *text, const char *symbol);

/* Both are false for other kernels, and for those of Clang 17 and earlier. */
struct openmp_facts {
    bool blocks_are_teams;   /* with no thread more than the region's */
    bool runtime_sets_teams; /* no clause does, so the region must be right for any number */
};

struct openmp_facts openmp_learn_facts(const struct gpu_call *call, const char *symbol);

#endif
