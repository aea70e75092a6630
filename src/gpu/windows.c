#include "gpu/windows.h"

#include "gpu/consumers.h"
#include "support/fast_clock.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/parse.h"

/* Each period has one window. Turning records on and off again takes about 30 µs. */
#define SHORTEST_PERIOD (100 * MILLISECOND)
#define SHORTEST_WINDOW (10 * MILLISECOND)
#define BEGINNING (100 * MILLISECOND)

enum {
    WITNESSES = 16 /* after a window; they cost about as much as to close it and open the next */
};

static _Atomic(const struct gpu_backend *) backend; /* NULL while all launches are timed */
static uint64_t period, length;
static _Atomic uint64_t first_launch;

/* Not needed to learn that a launch is untimed. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool is_open = true;
static uint32_t openings, witnesses_left;
static _Atomic uint32_t holders;
static _Atomic uint64_t awaited_devices; /* a bit for each that owes a witness */
static uint64_t last_timed;

static THREAD_LOCAL struct timing this_timing;
static THREAD_LOCAL bool is_holding;

void windows_begin(const struct gpu_backend *recording, uint64_t share) {
    period = share ? SHORTEST_WINDOW * WHOLE_SHARE / share : 0;
    period = period > SHORTEST_PERIOD ? period : SHORTEST_PERIOD;
    length = period * share / WHOLE_SHARE;
    store_release(&backend, recording);
}

void windows_restart(void) {
    first_launch = 0;
}

bool windows_are_in_use(void) {
    return load_acquire(&backend) && consumers_take_windows();
}

static uint64_t bit_of(unsigned device) {
    return UINT64_C(1) << device;
}

bool windows_await_witness(unsigned device) {
    return load_relaxed(&awaited_devices) & bit_of(device);
}

static uint64_t time_since_first_launch(uint64_t now) {
    uint64_t first = load_relaxed(&first_launch);
    if (!first && atomic_compare_exchange_strong(&first_launch, &first, now))
        first = now;
    return now > first ? now - first : 0;
}

/* A window lies at a random place in its period, and wraps around the end of that. */
static bool is_in_window(uint64_t elapsed) {
    uint64_t seed = load_relaxed(&first_launch);
    uint64_t shift = hash_mix(hash_mix(elapsed / period + seed)) / 2;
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

/* Needs the lock. */
static void open_and_hold(void) {
    if (!is_open) {
        backend->switch_records(true);
        openings++;
        is_open = true;
    }
    witnesses_left = WITNESSES;
    holders += !is_holding;
    is_holding = true;
}

static struct timing time_launch(unsigned device, uint64_t now, bool is_sampled) {
    HOLD_MUTEX(&lock);
    open_and_hold();
    awaited_devices |= bit_of(device);
    last_timed = now;
    return (struct timing){TIMED, openings, is_sampled};
}

static struct timing witness_or_close(unsigned device, uint64_t now) {
    HOLD_MUTEX(&lock);
    bool needs_witness = witnesses_left > 0 || windows_await_witness(device) ||
                         (awaited_devices && now < last_timed + LONG_PAUSE);
    if (is_open && !needs_witness && holders == 0) {
        backend->switch_records(false);
        is_open = false;
        awaited_devices = 0;
    }
    awaited_devices &= ~bit_of(device);
    witnesses_left -= witnesses_left > 0;
    return (struct timing){is_open ? WITNESS : UNTIMED, openings};
}

/* Graphs are always timed. CUPTI rewrites a graph to trace it, and a launch with records off would
 * still write its times, over those of other launches. */
struct timing windows_enter(const struct gpu_call *call) {
    if (!load_acquire(&backend) || call->own)
        return (struct timing){TIMED};
    uint64_t now = fast_clock_now();
    uint64_t elapsed = time_since_first_launch(now);
    bool is_certain = must_time_all() || elapsed < BEGINNING || call->kind == CALL_GRAPH;
    if (is_certain || is_in_window(elapsed))
        this_timing = time_launch(call->device, now, !is_certain);
    else if (load_relaxed(&is_open))
        this_timing = witness_or_close(call->device, now);
    else
        this_timing = (struct timing){UNTIMED};
    return this_timing;
}

struct timing windows_timing_of_call(void) {
    return this_timing;
}

void windows_hold_open(void) {
    if (!load_acquire(&backend))
        return;
    HOLD_MUTEX(&lock);
    open_and_hold();
}

void windows_let_go(void) {
    if (is_holding)
        holders--;
    is_holding = false;
}
