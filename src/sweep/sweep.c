/* tmr_sweep_launch(): one launch, with the winner of a search that is made once. */
#include "core/diagnostics.h"
#include "measure/stack.h"
#include "support/guard.h"
#include "support/sized.h"
#include "sweep/search.h"
#include "sweep/settings.h"
#include "sweep/space.h"

const tmr_setting sweep_settings[] = {
    {SWEEP_SETTING, TMR_SETTING_SWITCH, "off", "search for the best launch parameters"},
    {SWEEP_LOG_SETTING, TMR_SETTING_PATH, "none", "a CSV file to which sweeps add their trials"},
    {NULL}};

/* Never freed. */
struct choice {
    const char *label;
    uint64_t problem_size;
    int device;
    tmr_launch_shape winner; /* zeros if the search found none */
};

static struct arena arena;
static struct index choices;

static uint32_t hash_of(const void *item) {
    const struct choice *choice = item;
    return hash_text(choice->label) ^ (uint32_t)hash_mix(choice->problem_size);
}

static bool same_problem(const void *item, const void *wanted) {
    const struct choice *choice = item;
    const struct choice *key = wanted;
    return choice->problem_size == key->problem_size && choice->device == key->device &&
           strcmp(choice->label, key->label) == 0;
}

static void remember(const struct choice *choice) {
    struct choice *copy = ARENA_NEW(&arena, struct choice);
    if (copy) {
        *copy = *choice;
        if ((copy->label = arena_copy_text(&arena, choice->label)))
            (void)index_add(&choices, copy, hash_of);
    }
}

/* Searches take turns, since each needs the GPU to itself. */
static enum search_outcome find_winner(const tmr_sweep *sweep, struct choice *choice) {
    static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
    HOLD_LONG(&lock);
    const struct choice *known = index_find(&choices, hash_of(choice), same_problem, choice);
    if (known)
        choice->winner = known->winner;
    if (known || frame_is_muted(thread_top(local.thread)))
        return SEARCH_DONE;
    enum search_outcome outcome = search(sweep, &choice->winner);
    if (outcome == SEARCH_FAULTED)
        choice->winner = (tmr_launch_shape){0};
    if (outcome != SEARCH_POSTPONED)
        remember(choice);
    return outcome;
}

/* False after a fault. */
static bool choose_shape(const tmr_sweep *sweep, tmr_launch_shape *shape) {
    GUARD_THREAD();
    tmr_status status = TMR_OK;
    if (!tmr_setting_number(SWEEP_SETTING) || !stack_enter(&status))
        return true;
    struct choice choice = {sweep->label, sweep->problem_size,
                            rigs() ? rigs()->current_device() : -1};
    enum search_outcome outcome = find_winner(sweep, &choice);
    if (choice.winner.threads)
        *shape = choice.winner;
    return outcome != SEARCH_FAULTED;
}

static const char *objection_to(const tmr_sweep *given, tmr_sweep *sweep) {
    if (!copy_sized(sweep, sizeof *sweep, given))
        return "its size is not sizeof(tmr_sweep)";
    if (!sweep->launch && !sweep->function)
        return "it has neither a launcher nor a function";
    if (!sweep->threads || (!sweep->blocks && !sweep->problem_size))
        return "it needs default threads, and default blocks or a problem size";
    return sweep->label ? NULL : "it has no label";
}

/* A launcher needs no back end, and reports its own errors. */
static bool launch(const tmr_sweep *sweep, tmr_launch_shape shape) {
    if (sweep->launch)
        return sweep->launch(sweep->context, shape.blocks, shape.threads) == 0;
    int error = rigs() ? rigs()->launch(sweep, shape) : -1;
    if (error)
        warn("launch_failed", "\"%.80s\" could not be launched: %s", sweep->label,
             rigs() ? rigs()->error_name(error) : NO_BACKEND);
    return !error;
}

tmr_status tmr_sweep_launch(const tmr_sweep *sweep, tmr_launch_shape *used) {
    tmr_sweep copy = {0};
    if (!sweep)
        return refuse_null(__func__);
    const char *objection = objection_to(sweep, &copy);
    if (objection) {
        diagnose_each(TMR_WARNING, "bad_sweep", "tmr_sweep_launch() launches nothing: %s",
                      objection);
        return TMR_INVALID;
    }
    tmr_launch_shape shape = sweep_defaults(&copy);
    bool survived = choose_shape(&copy, &shape);
    if (used)
        *used = shape;
    return survived && launch(&copy, shape) ? TMR_OK : TMR_LAUNCH_FAILED;
}
