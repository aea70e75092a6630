/* From a list of components, as a bundle names it, to the calls that make one lap. */
#ifndef TMR_CORE_PLAN_H
#define TMR_CORE_PLAN_H

#include "core/registry.h"
#include "support/compiler.h"

enum {
    LAP_ALIGNMENT = 16
};

/* The components that measured some of a node's laps, and those of them that missed others. */
struct coverage {
    uint64_t some, missed;
    const struct coverage *next;
};

typedef void lap_hook(void *context, void *lap, tmr_node *node);

struct step {
    _Atomic(lap_hook *) start, stop; /* never NULL */
    void *context;
    size_t lap_offset;
    const struct component *component;
};

/* There is one for each set of components, and it is never freed. */
struct plan {
    struct coverage coverage;
    uint64_t deferred;
    bool is_clock_alone; /* no other component has a hook for laps */
    size_t lap_bytes;    /* never 0 */
    struct step whole;   /* the only step, or one that runs them all */
    struct plan *next;
    struct step *end;
    struct step steps[]; /* in the order of starting */
};

/* A list of components as it was written. Its plan is NULL until the first start, and again after a
 * setting has changed or a component has been registered. */
struct selection {
    _Atomic(const struct plan *) plan;
    const char *list;
    _Atomic(struct selection *) next;
};

extern HIDDEN struct selection default_selection;

/* These give NULL if memory runs out. */
struct selection *selection_intern(const char *list);

/* Starts the components, and warns of those that cannot run. */
const struct plan *selection_resolve(struct selection *selection);

/* A node's coverage, which may be NULL, after one more lap by this plan. */
const struct coverage *coverage_with(const struct coverage *coverage, const struct plan *plan);

static inline bool coverage_includes(const struct coverage *coverage, const struct plan *plan) {
    uint64_t components = plan->coverage.some;
    return coverage == &plan->coverage || (coverage && !(components & ~coverage->some) &&
                                           !(coverage->some & ~components & ~coverage->missed));
}

void plans_invalidate(void);

/* Has laps that start from now on call these components, whatever their lists say. */
void plans_include_always(uint64_t components);

/* From now on no lap calls these components, not even one that is running. */
void plans_retire(uint64_t components);

#endif
