/* libtmr-mpi.so: MPI's functions, each of which passes its call on, inside a region. */
#include "mpi/calls.h"
#include "mpi/reduction.h"
#include "mpi/requests.h"
#include "support/compiler.h"

#include <tmr/component.h>

enum {
    ERROR_OTHER = 15 /* any number but 0 is a failure */
};

/* Enough for the longest call in Fortran. To pass on words that a call does not have is harmless.
 */
#define PARAMETERS                                                                                 \
    mpi_word a, mpi_word b, mpi_word c, mpi_word d, mpi_word e, mpi_word f, mpi_word g,            \
        mpi_word h, mpi_word i, mpi_word j, mpi_word k, mpi_word l, mpi_word m, mpi_word n
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j, k, l, m, n

typedef int any_call(PARAMETERS);

struct call {
    const char *symbols[BINDING_COUNT]; /* the first is its label */
    size_t parameters;
    byte_rule *rule;
    unsigned counts; /* a bit for the place of each that may be large */
    _Atomic(any_call *) next[BINDING_COUNT];
    _Atomic bool lacks_large_form;
    _Atomic(tmr_bundle *) bundle;
};

typedef int call_handler(struct call *call, struct arguments given, any_call *next);

static _Atomic(tmr_metric *) mpi_bytes;
static _Atomic(tmr_node *) run_region;

/* MPI calls itself, from Fortran to C and from files to messages. Only the outer call counts. */
static THREAD_LOCAL bool is_inside;

/* ---- Passing a call on ---- */

ALWAYS_INLINE int pass_on(struct arguments given, any_call *next) {
    const mpi_word *w = given.words;
    return next(w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7], w[8], w[9], w[10], w[11], w[12],
                w[13]);
}

static OUT_OF_LINE any_call *find_next(struct call *call, enum binding binding,
                                       const void *caller) {
    void *address = mpi_find_next(call->symbols[binding], caller);
    if (!address && binding == BINDING_C_LARGE &&
        (address = mpi_find_next(call->symbols[BINDING_C], caller)))
        call->lacks_large_form = true;
    any_call *next = NULL;
    memcpy(&next, &address, sizeof next);
    if (!next)
        tmr_diagnose(TMR_CRITICAL, "no_mpi_function",
                     "the program calls %s, which it has found only in libtmr-mpi, so the call "
                     "fails; link with -Wl,--no-as-needed, and with an MPI that has it",
                     call->symbols[binding]);
    store_release(&call->next[binding], next);
    return next;
}

/* A count that fits an int is the same word in both forms. */
static bool fits_plain_form(const struct call *call, struct arguments given) {
    for (size_t place = 0; place < call->parameters; place++) {
        if (call->counts & AT(place) && count(given, place) != integer(given, place)) {
            tmr_diagnose(TMR_CRITICAL, "mpi_count_too_large",
                         "%s fails: this MPI has no large counts, and only libtmr-mpi offers it",
                         call->symbols[BINDING_C_LARGE]);
            return false;
        }
    }
    return true;
}

static void leave(const bool *unused) {
    is_inside = false;
}

static OUT_OF_LINE int dispatch(struct call *call, call_handler *handler, struct arguments given,
                                const void *caller) {
    any_call *next = load_acquire(&call->next[given.binding]);
    if (UNLIKELY(!next) && !(next = find_next(call, given.binding, caller)))
        return ERROR_OTHER;
    if (given.binding == BINDING_C_LARGE && call->lacks_large_form && !fits_plain_form(call, given))
        return ERROR_OTHER;
    if (is_inside)
        return pass_on(given, next);
    /* An error handler may throw. */
    const bool entered __attribute__((cleanup(leave), unused)) = is_inside = true;
    return handler(call, given, next);
}

/* Fortran has one more argument for that, which it may leave out. */
static bool has_succeeded(const struct call *call, struct arguments given, int result) {
    if (!is_fortran(given))
        return result == 0;
    return !given.words[call->parameters] || integer(given, call->parameters) == 0;
}

/* ---- Timing ---- */

static void note_run_region(void) {
    tmr_node *region = tmr_locate_work(NULL, NULL);
    while (tmr_node_parent(region))
        region = tmr_node_parent(region);
    run_region = region;
}

static OUT_OF_LINE tmr_bundle *prepare(struct call *call) {
    if (!mpi_bytes) { /* at the first call, which is on the main thread */
        tmr_metric *metric = tmr_metric_get("mpi_bytes", "bytes", TMR_EXCLUSIVE);
        (void)tmr_metric_set_sporadic(metric);
        note_run_region();
        mpi_bytes = metric;
    }
    tmr_bundle *bundle = tmr_bundle_get(call->symbols[BINDING_C], "wall_clock");
    store_release(&call->bundle, bundle);
    return bundle;
}

struct lap {
    tmr_bundle *bundle;
    bool is_adopted;
};

static void stop(const struct lap *lap) {
    (void)tmr_bundle_stop(lap->bundle);
    if (lap->is_adopted)
        (void)tmr_unadopt();
}

static void record_bytes(const struct call *call, struct arguments given, int result) {
    tmr_node *node = tmr_here();
    if (!node || !mpi.is_known || !has_succeeded(call, given, result))
        return;
    int64_t bytes = call->rule(given);
    if (bytes >= 0)
        (void)tmr_node_record(node, load_relaxed(&mpi_bytes), (double)bytes);
    else
        (void)tmr_node_record_gap(node, load_relaxed(&mpi_bytes));
}

/* A thread with no region cannot borrow the main thread's, which may be a call of its own. */
static int time_call(struct call *call, struct arguments given, any_call *next) {
    tmr_bundle *bundle = load_acquire(&call->bundle);
    if (UNLIKELY(!bundle))
        bundle = prepare(call);
    tmr_node *adopter = tmr_here() ? NULL : load_acquire(&run_region);
    const struct lap lap __attribute__((cleanup(stop), unused)) = {bundle, adopter != NULL};
    if (adopter)
        (void)tmr_adopt(adopter);
    (void)tmr_bundle_start(bundle);
    int result = pass_on(given, next);
    if (call->rule)
        record_bytes(call, given, result);
    return result;
}

/* ---- Calls that need more ---- */

static int follow_request(struct call *call, struct arguments given, any_call *next) {
    int result = pass_on(given, next);
    if (mpi.is_known && has_succeeded(call, given, result))
        (void)call->rule(given);
    return result;
}

static int free_request(struct call *call, struct arguments given, any_call *next) {
    if (mpi.is_known)
        request_forget(given);
    return pass_on(given, next);
}

static int gather_ranks(PARAMETERS) {
    return reduction_gather_ranks();
}

/* Only the wait for the other ranks can be in the profile. */
static int finalize(struct call *call, struct arguments given, any_call *next) {
    if (reduction_is_wanted() && time_call(call, given, gather_ranks) == 0)
        reduction_run();
    return pass_on(given, next);
}

/* ---- The functions ---- */

#define ENTRY(symbol, call, handler, binding)                                                      \
    __attribute__((visibility("default"))) any_call symbol;                                        \
    int symbol(PARAMETERS) {                                                                       \
        return dispatch(&(call), handler, (struct arguments){binding, (mpi_word[]){ARGUMENTS}},    \
                        __builtin_return_address(0));                                              \
    }

#define WRAP(handler, name, fortran, parameters, rule, counts)                                     \
    static struct call call_##name = {                                                             \
        {"MPI_" #name, "MPI_" #name "_c", "mpi_" #fortran "_", "mpi_" #fortran "_f08_"},           \
        parameters,                                                                                \
        rule,                                                                                      \
        counts};                                                                                   \
    ENTRY(MPI_##name, call_##name, handler, BINDING_C)                                             \
    ENTRY(mpi_##fortran##_, call_##name, handler, BINDING_FORTRAN)                                 \
    ENTRY(mpi_##fortran##_f08_, call_##name, handler, BINDING_FORTRAN_2008)

#define WRAP_COUNTED(handler, name, ...)                                                           \
    WRAP(handler, name, __VA_ARGS__)                                                               \
    ENTRY(MPI_##name##_c, call_##name, handler, BINDING_C_LARGE)

#define TIME(...) WRAP(time_call, __VA_ARGS__, 0)
#define TIME_COUNTED(...) WRAP_COUNTED(time_call, __VA_ARGS__)
#define FOLLOW_COUNTED(...) WRAP_COUNTED(follow_request, __VA_ARGS__)

TIMED_CALLS(TIME, TIME_COUNTED)
REQUEST_CALLS(FOLLOW_COUNTED)
WRAP(free_request, Request_free, request_free, 1, NULL, 0)
WRAP(finalize, Finalize, finalize, 0, NULL, 0)
