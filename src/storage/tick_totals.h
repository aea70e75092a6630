/* The wall time of a node with many laps, kept as cheaply as can be: in whole ticks of the CPU's
 * counter, which become nanoseconds only in a snapshot. */
#ifndef TMR_STORAGE_TICK_TOTALS_H
#define TMR_STORAGE_TICK_TOTALS_H

#include "storage/histogram.h"
#include "storage/statistics.h"
#include "support/fast_clock.h"
#include "support/invariant.h"

/* A lap's bucket is counted only when the next one ends, because the CPU would otherwise have to
 * wait for the clock to learn which counter to write. */
struct tick_totals {
    _Alignas(64) uint128 squares;
    uint64_t count, sum, min, max, latest;
    histogram_place histogram; /* has room for all from `min` to `max` */
    uint32_t first_key;        /* the histogram's, at hand */

    /* The short lap that followed this node's last time, in the same frame: see measure/regions.c.
     */
    struct successor {
        uint64_t generation;
        const struct tmr_bundle *bundle;
        struct tmr_node *node;
        struct tick_totals *totals;
    } successor;
};

static inline void ticks_clear(struct tick_totals *totals) {
    totals->squares = totals->count = totals->sum = totals->max = 0;
    totals->min = UINT64_MAX;
    histogram_clear(&totals->histogram);
}

/* A coarse counter often gives 0, whose bucket is far from all others: it counts as 1/16 ns. */
ALWAYS_INLINE bucket_key bucket_of_ticks(uint64_t ticks) {
    return bucket_of((double)(int64_t)ticks * fast_clock.tick + 0x1p-4);
}

ALWAYS_INLINE bool ticks_are_usual(const struct tick_totals *totals, uint64_t ticks) {
    return LIKELY(ticks >= totals->min) && LIKELY(ticks <= totals->max);
}

/* Before a lap that is not usual is added. False if memory runs out. */
static inline bool ticks_make_room(struct tick_totals *totals, uint64_t ticks) {
    const struct live_histogram *histogram =
        histogram_make_room(&totals->histogram, bucket_of_ticks(ticks));
    if (histogram)
        totals->first_key = histogram->first_key;
    return histogram != NULL;
}

ALWAYS_INLINE void ticks_count_latest(struct tick_totals *totals) {
    struct live_histogram *histogram = load_relaxed(&totals->histogram);
    uint32_t place = bucket_of_ticks(totals->latest) - totals->first_key;
    INVARIANT(place < histogram->size);
    histogram->counts[place]++;
}

ALWAYS_INLINE void ticks_add(struct tick_totals *totals, uint64_t ticks) {
    totals->count++;
    totals->latest = ticks;
    totals->sum += ticks;
    totals->squares += (uint128)ticks * ticks;
}

/* In nanoseconds. The totals must have a lap. */
static inline struct statistics ticks_statistics(const struct tick_totals *totals) {
    double count = (double)totals->count;
    double sum = (double)ticks_in_nanoseconds(totals->sum);
    double max = (double)ticks_in_nanoseconds(totals->max);
    uint128 square_of_sum = (uint128)totals->sum * totals->sum;
    uint128 whole_spread = totals->squares - square_of_sum / totals->count;
    double spread = (double)whole_spread - (double)(square_of_sum % totals->count) / count;
    return (struct statistics){count, sum, (double)ticks_in_nanoseconds(totals->min),
                               max * count < sum ? max + 1 : max, /* which was rounded down */
                               spread * fast_clock.tick * fast_clock.tick};
}

#endif
