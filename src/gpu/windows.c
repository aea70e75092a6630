#include "gpu/windows.h"

#include "gpu/consumers.h"
#include "support/clock.h"
#include "support/fast_clock.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/parse.h"

/* Each period has one window. Turning records on and off again takes about 30 µs. */
#define SHORTEST_PERIOD (100 * MILLISECOND)
#define SHORTEST_WINDOW (10 * MILLISECOND)

enum {
    WITNESSES = 16 /* after a window; they cost about as much as to close it and open the next */
};

static _Atomic(const struct gpu_backend *) backend; /* NULL while all launches are timed */
static uint64_t period, length;

/* Not needed to learn that a launch is untimed. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool is_open = true;
static uint32_t openings, witnesses_left;
static _Atomic uint32_t holders;

static THREAD_LOCAL enum timing_role this_role;
static THREAD_LOCAL bool is_holding;

void windows_begin(const struct gpu_backend *recording, uint64_t share) {
    period = share ? SHORTEST_WINDOW * WHOLE_SHARE / share : 0;
    period = period > SHORTEST_PERIOD ? period : SHORTEST_PERIOD;
    length = period * share / WHOLE_SHARE;
    store_release(&backend, recording);
}

/* A window lies at a random place in its period, and wraps around the end of that. The first begins
 * with the first launch, so that a short run has some times too. */
static bool is_in_window(uint64_t now) {
    static _Atomic uint64_t first_launch;
    uint64_t origin = load_relaxed(&first_launch);
    if (!origin && atomic_compare_exchange_strong(&first_launch, &origin, now))
        origin = now;
    uint64_t elapsed = now > origin ? now - origin : 0;
    uint64_t shift = hash_mix(hash_mix(elapsed / period * (origin | 1))) / 2;
    return (elapsed + shift) % period < length;
}

static bool must_time_all(void) {
    static _Atomic bool has_warned;
    if (consumers_take_windows())
        return false;
    if (!load_relaxed(&has_warned) && !atomic_exchange(&has_warned, true))
        tmr_diagnose(TMR_WARNING, "gpu_timed_share",
                     TIMED_SHARE_SETTING " is ignored: a timeline, the kernel log, a tool or GPU "
                                         "counters need every launch to be timed");
    return true;
}

static struct timing open_and_hold(void) {
    HOLD_MUTEX(&lock);
    if (!is_open) {
        backend->switch_records(true);
        openings++;
        is_open = true;
    }
    witnesses_left = WITNESSES;
    holders += !is_holding;
    is_holding = true;
    return (struct timing){TIMED, openings};
}

static struct timing witness_or_close(void) {
    HOLD_MUTEX(&lock);
    if (is_open && witnesses_left == 0 && holders == 0) {
        backend->switch_records(false);
        is_open = false;
    }
    witnesses_left -= witnesses_left > 0;
    return (struct timing){is_open ? WITNESS : UNTIMED, openings};
}

/* Graphs are always timed. CUPTI rewrites a graph to trace it, and a launch with records off would
 * still write its times, over those of other launches. */
struct timing windows_enter(const struct gpu_call *call) {
    if (!load_acquire(&backend) || call->own)
        return (struct timing){TIMED};
    struct timing timing = {UNTIMED};
    if (is_in_window(fast_clock_now()) || call->kind == CALL_GRAPH || must_time_all())
        timing = open_and_hold();
    else if (load_relaxed(&is_open))
        timing = witness_or_close();
    this_role = timing.role;
    return timing;
}

enum timing_role windows_role_of_call(void) {
    return this_role;
}

void windows_hold_open(void) {
    if (load_acquire(&backend))
        (void)open_and_hold();
}

void windows_let_go(void) {
    if (is_holding)
        holders--;
    is_holding = false;
}
