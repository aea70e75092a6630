/* The wall time of a node with many laps, kept as cheaply as can be: in whole ticks of the CPU's
 * counter, which become nanoseconds only in a snapshot. */
#ifndef TMR_STORAGE_TICK_TOTALS_H
#define TMR_STORAGE_TICK_TOTALS_H

#include "storage/histogram.h"
#include "storage/statistics.h"
#include "support/fast_clock.h"

/* So that its square fits one word. */
#define MOST_TICKS UINT32_MAX

enum {
    NEAR_BUCKETS = 64
};

/* Three lines of cache. */
struct tick_totals {
    _Alignas(64) uint64_t count;
    uint64_t min, sum, max, latest;
    uint64_t squares, squares_carried; /* the low and the high word of their sum */

    /* Most laps take less than 16 times the shortest, and are counted in these small counters. The
     * histogram has the others, and what the counters cannot hold.
     *
     * The latest lap is in neither until the next one ends. The CPU would otherwise have to wait
     * for the clock to learn which counter to write. */
    uint64_t first_near_key;
    uint8_t near[NEAR_BUCKETS];
    histogram_place histogram;

    /* The short lap that followed this node's last time, in the same frame: see measure/regions.c.
     */
    struct successor {
        uint64_t generation;
        const struct tmr_bundle *bundle;
        const struct plan *plan;
        struct tmr_node *node;
        struct tick_totals *totals;
    } successor;
};

ALWAYS_INLINE bucket_key bucket_of_ticks(uint64_t ticks) {
    return bucket_of((double)(int64_t)ticks * fast_clock.tick);
}

ALWAYS_INLINE uint64_t near_place_of_latest(const struct tick_totals *totals) {
    return bucket_of_ticks(totals->latest) - totals->first_near_key;
}

/* Whether ticks_add_usual() can take the lap. */
ALWAYS_INLINE bool ticks_are_usual(const struct tick_totals *totals, uint64_t ticks,
                                   uint64_t place_of_latest) {
    return LIKELY(ticks >= totals->min) && LIKELY(ticks <= totals->max) &&
           LIKELY(place_of_latest < NEAR_BUCKETS) &&
           LIKELY(totals->near[place_of_latest] < UINT8_MAX);
}

ALWAYS_INLINE void ticks_add_to_sums(struct tick_totals *totals, uint64_t ticks) {
    totals->latest = ticks;
    totals->count++;
    totals->sum += ticks;
    if (UNLIKELY(__builtin_add_overflow(totals->squares, ticks * ticks, &totals->squares)))
        totals->squares_carried++;
}

ALWAYS_INLINE void ticks_add_usual(struct tick_totals *totals, uint64_t ticks,
                                   uint64_t place_of_latest) {
    totals->near[place_of_latest]++;
    ticks_add_to_sums(totals, ticks);
}

/* Any lap up to MOST_TICKS. */
void ticks_add(struct tick_totals *totals, uint64_t ticks);

void ticks_clear(struct tick_totals *totals);

/* In nanoseconds, for totals that have a lap. Also lists the buckets that the histogram lacks. */
struct statistics ticks_read(const struct tick_totals *totals, struct buffer *buckets);

#endif
