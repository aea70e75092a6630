#include "sweep/search.h"

#include "measure/stack.h"
#include "sweep/results.h"
#include "sweep/trials.h"

#include <stdlib.h>

/* A launcher's first launch tells which kernel it is, and so how wide its blocks can be. */
static void try_all(struct search *search) {
    trials_begin(search);
    if (search->space.count > 0)
        trial_try(search, search->space.trials);
    if (!search->faulted)
        rigs()->learn_facts(search->rig, &search->facts);
    if (!search->sweep->thread_counts)
        space_narrow(&search->space,
                     (struct space_limits){1, search->facts.most_threads, UINT64_MAX});
    trials_finish(search);
}

/* Gives NULL, or why not. */
static const char *run(struct search *search, tmr_node *node, tmr_launch_shape *winner) {
    rigs()->learn_facts(search->rig, &search->facts);
    const char *why_not = rigs()->save(search->rig);
    if (why_not || !space_make(&search->space, search->sweep, &search->facts))
        return why_not ? why_not : "out of memory";
    try_all(search);
    results_record(node, search->sweep, &search->space, search->best);
    results_log(search->sweep, &search->space, search->rig, &search->facts);
    if (search->best)
        *winner = search->best->shape;
    free(search->space.trials);
    return search->best || search->faulted ? NULL : "no configuration worked";
}

static enum search_outcome refuse(const tmr_sweep *sweep, const char *why) {
    tmr_diagnose(TMR_WARNING, "not_swept",
                 "\"%.80s\" is launched with its defaults and no search: %s", sweep->label, why);
    return SEARCH_DONE;
}

enum search_outcome search(const tmr_sweep *sweep, tmr_launch_shape *winner) {
    struct search search = {sweep};
    const char *why_not = NULL;
    if (!rigs())
        return refuse(sweep, NO_BACKEND);
    if (!rigs()->wait(sweep)) /* the program's own time */
        return SEARCH_POSTPONED;
    tmr_node *node = results_node(sweep);
    bool muted = tmr_mute() == TMR_OK;
    if ((search.rig = rigs()->open(sweep, &why_not))) {
        why_not = run(&search, node, winner);
        rigs()->close(search.rig);
    }
    if (muted)
        (void)mute_end(node);
    if (search.faulted)
        tmr_diagnose(TMR_CRITICAL, "sweep_faulted",
                     "a trial of \"%.80s\" faulted, or its memory could not be restored; the sweep "
                     "has ended, and the CUDA context may be lost",
                     sweep->label);
    if (why_not)
        return refuse(sweep, why_not);
    return search.faulted ? SEARCH_FAULTED : SEARCH_DONE;
}
