#include "components/cupti_activity/forecast.h"

#include "support/fast_clock.h"
#include "support/index.h"

/* A synchronizing call that takes this long has been held up by the GPU. */
#define REAL_WAIT MILLISECOND

enum {
    LANES = 32 /* streams share them by their hashes */
};

static struct device {
    _Atomic uint64_t first_launch, free_from;
    _Atomic bool is_unsure;
    struct lane {
        _Atomic uint64_t free_from, unseen_until;
    } lanes[LANES];
} devices[MOST_CALLING_DEVICES];

/* Of this thread's last launch. */
static THREAD_LOCAL struct { unsigned device, lane; } last;

static uint64_t later(uint64_t one, uint64_t other) {
    return one > other ? one : other;
}

/* ---- Launches ---- */

struct outlook forecast_add_launch(unsigned device_index, const void *stream, uint64_t now,
                                   uint64_t usual_time) {
    last.device = device_index;
    last.lane = hash_pointer(stream) % LANES;
    struct device *device = &devices[last.device];
    struct lane *lane = &device->lanes[last.lane];
    struct outlook before = {load_relaxed(&device->free_from), load_relaxed(&device->is_unsure)};
    uint64_t end = later(now, load_relaxed(&lane->free_from)) + usual_time;
    if (before.free_from == 0)
        store_relaxed(&device->first_launch, now);
    store_relaxed(&lane->free_from, end);
    store_relaxed(&device->free_from, later(end, before.free_from));
    store_relaxed(&device->is_unsure,
                  usual_time == 0 || (before.is_unsure && now < before.free_from + LONG_PAUSE));
    return before;
}

void forecast_mark_unseen(void) {
    struct lane *lane = &devices[last.device].lanes[last.lane];
    store_relaxed(&lane->unseen_until, load_relaxed(&lane->free_from));
}

uint64_t forecast_others_unseen_until(void) {
    uint64_t end = 0;
    for (unsigned i = 0; i < LANES; i++)
        if (i != last.lane)
            end = later(end, load_relaxed(&devices[last.device].lanes[i].unseen_until));
    return end;
}

/* ---- Waits, which correct the guesses ---- */

static void end_lane(struct lane *lane, uint64_t now, bool was_busy) {
    if (was_busy || load_relaxed(&lane->free_from) > now)
        store_relaxed(&lane->free_from, now);
    store_relaxed(&lane->unseen_until, 0);
}

/* A free may wait for the device, but also takes milliseconds by itself. A wait for one stream is
 * taken to be for that of the thread's last launch. */
void forecast_note_wait(const struct gpu_wait *wait) {
    struct device *device = &devices[wait->device];
    if (!load_relaxed(&device->free_from) ||
        (wait->reason == WAIT_IN_FREE && wait->nanoseconds < LONG_PAUSE))
        return;
    uint64_t now = fast_clock_now();
    uint64_t free_from = 0;
    for (unsigned i = 0; i < LANES; i++) {
        if (wait->reason != WAIT_FOR_STREAM || i == last.lane)
            end_lane(&device->lanes[i], now, wait->nanoseconds >= REAL_WAIT);
        free_from = later(free_from, load_relaxed(&device->lanes[i].free_from));
    }
    store_relaxed(&device->free_from, free_from);
    store_relaxed(&device->is_unsure, false);
}

/* ---- All devices ---- */

struct device_time forecast_device_time(void) {
    struct device_time sum = {0};
    uint64_t now = fast_clock_now();
    for (const struct device *device = devices; device < devices + COUNT_OF(devices); device++) {
        uint64_t free_from = device->free_from;
        if (free_from == 0)
            continue;
        sum.until_now += (double)now - (double)device->first_launch;
        sum.until_last_work +=
            (double)(free_from < now ? free_from : now) - (double)device->first_launch;
    }
    return sum;
}

void forecast_reset(void) {
    for (struct device *device = devices; device < devices + COUNT_OF(devices); device++)
        device->free_from = 0;
}
