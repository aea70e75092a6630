#include "support/fast_clock.h"

#include "support/clock.h"

#include <fcntl.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#if defined(__x86_64__)
#include <cpuid.h>
#endif

/* The rate is taken once both readings together are uncertain by at most 1 part in this many. */
enum {
    PRECISION = 50000,
    READING_TRIES = 5
};

#define SHORTEST_BASELINE (10 * MILLISECOND)

/* Both clocks at one moment. */
struct reading {
    uint64_t ticks, nanoseconds, uncertainty;
};

struct fast_clock fast_clock;

static struct reading first;
static _Atomic uint64_t calibrate_at = UINT64_MAX;

static bool counter_is_trusted(void) {
#if defined(__x86_64__)
    unsigned words[4];
    bool invariant =
        __get_cpuid(0x80000007, &words[0], &words[1], &words[2], &words[3]) && (words[3] & 1U << 8);
    char source[8] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    bool kernel_uses_it = read(file, source, sizeof source - 1) > 0 && strcmp(source, "tsc\n") == 0;
    (void)close(file);
    return invariant && kernel_uses_it;
#elif defined(__aarch64__)
    return true;
#else
    return false;
#endif
}

/* The best of a few tries, since an interrupt may come between the reads. */
static struct reading read_both(void) {
    struct reading best = {.uncertainty = UINT64_MAX};
    for (int i = 0; i < READING_TRIES; i++) {
        uint64_t before = clock_now();
        uint64_t ticks = counter_read();
        uint64_t width = clock_now() - before;
        if (width < best.uncertainty)
            best = (struct reading){ticks, before + width / 2, width};
    }
    return best;
}

void fast_clock_init(void) {
    if (!counter_is_trusted())
        return;
    first = read_both();
    store_release(&calibrate_at, first.nanoseconds + SHORTEST_BASELINE);
}

static void calibrate(void) {
    struct reading second = read_both();
    uint64_t baseline = second.nanoseconds - first.nanoseconds;
    if (second.ticks <= first.ticks)
        return;
    if ((first.uncertainty + second.uncertainty) / 2 > baseline / PRECISION) {
        store_release(&calibrate_at, second.nanoseconds + baseline);
        return;
    }
    uint64_t scale = (uint64_t)(((uint128)baseline << 32) / (second.ticks - first.ticks));
    fast_clock.tick = (double)scale * 0x1p-32;
    fast_clock.offset = second.nanoseconds - ticks_scaled(second.ticks, scale);
    store_release(&fast_clock.scale, scale);
}

uint64_t fast_clock_uncalibrated(void) {
    uint64_t now = clock_now();
    uint64_t due = load_acquire(&calibrate_at);
    if (now >= due && atomic_compare_exchange_strong(&calibrate_at, &due, UINT64_MAX))
        calibrate();
    return now;
}
