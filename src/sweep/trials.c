#include "sweep/trials.h"

#include "formats/label.h"
#include "support/clock.h"
#include "support/progress.h"

#include <math.h>
#include <stdlib.h>

#define DEFAULT_SECONDS 5.0
#define CLOSE 1.05 /* to the best: a finalist */

enum {
    DEFAULT_REPEATS = 5,
    MOST_REPEATS = 256,
    MOST_FINALISTS = 8,
    FINAL_ROUNDS = 15
};

static double budget_of(const tmr_sweep *sweep) {
    return sweep->seconds > 0 ? sweep->seconds : DEFAULT_SECONDS;
}

void trials_begin(struct search *search) {
    search->deadline = (double)clock_now() / SECOND + budget_of(search->sweep);
}

static bool has_time(const struct search *search) {
    return !search->faulted && (double)clock_now() / SECOND < search->deadline;
}

/* ---- Timing ---- */

bool trial_launch(struct search *search, struct trial *trial, bool checks, double *milliseconds) {
    const tmr_sweep *sweep = search->sweep;
    trial->error = rigs()->time(search->rig, trial->shape, milliseconds, &search->faulted);
    bool wrong = !trial->error && checks && sweep->check && !sweep->check(sweep->context);
    search->faulted = search->faulted || !rigs()->restore(search->rig);
    if (search->faulted || trial->error || wrong) {
        trial->status = search->faulted ? TRIAL_FAULTED : wrong ? TRIAL_WRONG : TRIAL_FAILED;
        trial->milliseconds = trial->spread = NAN;
        return false;
    }
    return true;
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static void summarize(struct trial *trial, double *times, size_t count) {
    qsort(times, count, sizeof *times, ascending);
    trial->milliseconds = (times[(count - 1) / 2] + times[count / 2]) / 2;
    trial->spread = count > 1 ? times[count - 1] - times[0] : NAN;
}

void trial_try(struct search *search, struct trial *trial) {
    double best = search->best ? search->best->milliseconds : INFINITY;
    double times[MOST_REPEATS];
    trial->status = TRIAL_PRUNED;
    if (space_rules_out(&search->space, trial, &search->facts, best) ||
        !trial_launch(search, trial, true, &times[0]))
        return;
    size_t wanted = search->sweep->repeats ? search->sweep->repeats : DEFAULT_REPEATS;
    size_t count = 0;
    double least = INFINITY;

    /* The warm-up alone may be a hiccup, unless it is too slow even for that. */
    bool hopeless = times[0] > HOPELESS * best + 10;
    for (; !hopeless && count < wanted && count < MOST_REPEATS && (count == 0 || has_time(search));
         count++) {
        if (!trial_launch(search, trial, false, &times[count]))
            return;
        least = fmin(least, times[count]);
        hopeless = least > HOPELESS * best;
    }
    summarize(trial, times, count > 0 ? count : 1);
    trial->status = hopeless ? TRIAL_PRUNED : TRIAL_OK;
    if (!hopeless && trial->milliseconds < best)
        search->best = trial;
}

/* ---- The final: among many, one wins by luck, so the best few take turns again ---- */

static size_t choose_finalists(const struct search *search, struct trial **finalists) {
    size_t count = 0;
    for (struct trial *trial = search->space.trials;
         trial < search->space.trials + search->space.count; trial++) {
        if (trial->status != TRIAL_OK || trial->milliseconds > CLOSE * search->best->milliseconds)
            continue;
        size_t slowest = 0;
        for (size_t i = 0; i < count; i++)
            slowest = finalists[i]->milliseconds > finalists[slowest]->milliseconds ? i : slowest;
        if (count < MOST_FINALISTS)
            finalists[count++] = trial;
        else if (trial->milliseconds < finalists[slowest]->milliseconds)
            finalists[slowest] = trial;
    }
    return count;
}

void trials_take_turns(struct search *search, struct trial *const *finalists, size_t count) {
    double times[MOST_FINALISTS][FINAL_ROUNDS];
    size_t rounds = 0;
    for (; count > 1 && rounds < FINAL_ROUNDS && has_time(search); rounds++)
        for (size_t i = 0; i < count && !search->faulted; i++)
            if (finalists[i]->status == TRIAL_OK)
                (void)trial_launch(search, finalists[i], false, &times[i][rounds]);
    for (size_t i = 0; i < count && rounds >= DEFAULT_REPEATS && !search->faulted; i++)
        if (finalists[i]->status == TRIAL_OK)
            summarize(finalists[i], times[i], rounds);
    search->best = NULL;
    for (struct trial *trial = search->space.trials;
         trial < search->space.trials + search->space.count; trial++)
        if (trial->status == TRIAL_OK &&
            (!search->best || trial->milliseconds < search->best->milliseconds))
            search->best = trial;
}

/* ---- The whole space ---- */

void trials_finish(struct search *search) {
    struct buffer what = {0};
    buffer_add(&what, "sweeping ");
    label_add(&what, search->sweep->label, false, 40);
    struct progress progress = {buffer_text(&what)};
    for (size_t i = 0; i < search->space.count && has_time(search); i++) {
        progress_show(&progress, i, search->space.count);
        if (search->space.trials[i].status == TRIAL_NOT_TRIED)
            trial_try(search, &search->space.trials[i]);
    }
    search->deadline += budget_of(search->sweep) / 10;
    struct trial *finalists[MOST_FINALISTS];
    trials_take_turns(search, finalists, search->best ? choose_finalists(search, finalists) : 0);
    progress_clear(&progress);
    buffer_release(&what);
}
