#include "components/cupti_activity/settling.h"

#include "gpu/tracer.h"
#include "support/fast_clock.h"
#include "support/locks.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_DEVICES = 256,
    BATCH = 1 << 14,
    MOST_WAITING = 4 * BATCH,

    /* So much of the newest work stays for the next batch, since nothing says how many records a
     * graph's loop gives. */
    KEPT_BACK = BATCH / 4
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct device_work *waiting; /* has room for the most; only the pages in use take memory */
static size_t count, next_batch = BATCH;
static struct overlap *devices;
static size_t device_limit; /* the highest index so far, plus 1 */
static uint64_t last_reset;

static _Atomic uint64_t doubt_since = UINT64_MAX;
static _Atomic bool flush_is_requested;

void settling_doubt(uint64_t since) {
    uint64_t earliest = doubt_since;
    while (since < earliest && !atomic_compare_exchange_weak(&doubt_since, &earliest, since))
        ;
}

bool settling_take_flush_request(void) {
    return load_relaxed(&flush_is_requested) && atomic_exchange(&flush_is_requested, false);
}

/* ---- Settling, with the lock held ---- */

static int by_start(const void *a, const void *b) {
    uint64_t first = ((const struct device_work *)a)->start;
    uint64_t second = ((const struct device_work *)b)->start;
    return (first > second) - (first < second);
}

static void sort_waiting(void) {
    size_t in_order = 1;
    while (in_order < count && waiting[in_order - 1].start <= waiting[in_order].start)
        in_order++;
    if (in_order < count)
        qsort(waiting, count, sizeof *waiting, by_start);
}

/* Needs them sorted. */
static void settle_until(uint64_t time) {
    struct idle_sums sums;
    idle_begin(&sums);
    size_t done = 0;
    for (; done < count && waiting[done].start <= time; done++)
        overlap_begin(&devices[waiting[done].device], &waiting[done], load_relaxed(&doubt_since),
                      &sums);
    for (size_t i = 0; i < device_limit; i++)
        overlap_advance(&devices[i], time);
    idle_end(&sums);
    if (done > 0) {
        trails_settle(waiting[done - 1].start + waiting[done - 1].regions_ahead);
        memmove(waiting, waiting + done, (count -= done) * sizeof *waiting);
    }
    next_batch = count + BATCH < MOST_WAITING ? count + BATCH : MOST_WAITING;
}

/* A kernel that runs for very long, or whose record is lost, must not hold up the rest for ever. */
static void settle_batch(void) {
    struct backlog_times backlog = tracer_backlog();
    sort_waiting();
    uint64_t time = waiting[count - KEPT_BACK].start;
    time = backlog.possible < time ? backlog.possible : time;
    if (count == MOST_WAITING && time < waiting[count / 2].start)
        time = waiting[count / 2].start;
    if (backlog.owed < time)
        settling_doubt(backlog.owed);
    settle_until(time);
    if (count >= MOST_WAITING / 4)
        store_relaxed(&flush_is_requested, true);
}

/* ---- The rest ---- */

static bool has_room_for(const struct device_work *work) {
    if (!waiting)
        waiting = malloc(MOST_WAITING * sizeof *waiting);
    if (!devices)
        devices = calloc(MOST_DEVICES, sizeof *devices);
    return waiting && devices && work->device < MOST_DEVICES;
}

void settling_add(const struct device_work *work) {
    HOLD_MUTEX(&lock);
    if (!work->node && work->end <= last_reset)
        return;
    if (!has_room_for(work)) {
        if (work->node)
            tmr_node_record_gap(work->node, work_metrics[GPU_BUSY]);
        settling_doubt(work->start);
        return;
    }
    device_limit = work->device < device_limit ? device_limit : work->device + 1U;
    waiting[count] = *work;
    if (!work->node && work->start < last_reset)
        waiting[count].start = last_reset;
    if (++count == next_batch)
        settle_batch();
}

void settling_advance(void) {
    HOLD_MUTEX(&lock);
    uint64_t now = fast_clock_now();
    uint64_t time = tracer_backlog().possible;
    sort_waiting();
    settle_until(time);
    if (time == UINT64_MAX)
        trails_settle(now);
}

void settling_reset(uint64_t now) {
    HOLD_MUTEX(&lock);
    last_reset = now;
    for (; device_limit > 0; device_limit--)
        overlap_release(&devices[device_limit - 1]);
    count = 0;
    next_batch = BATCH;
    doubt_since = UINT64_MAX;
    idle_reset();
}
