#include "storage/tick_totals.h"

#include <math.h>

static void empty_counter(struct tick_totals *totals, uint64_t place) {
    histogram_add(&totals->histogram, (bucket_key)(totals->first_near_key + place),
                  totals->near[place]);
    totals->near[place] = 0;
}

static void count_latest(struct tick_totals *totals) {
    uint64_t place = near_place_of_latest(totals);
    if (place < NEAR_BUCKETS && totals->near[place] == UINT8_MAX)
        empty_counter(totals, place);
    if (place < NEAR_BUCKETS)
        totals->near[place]++;
    else
        histogram_add_one(&totals->histogram, bucket_of_ticks(totals->latest));
}

static void lower_near_buckets(struct tick_totals *totals, bucket_key first_key) {
    uint64_t shift = totals->first_near_key - first_key;
    for (uint64_t place = NEAR_BUCKETS; place-- > 0; totals->near[place] = 0) {
        if (place + shift < NEAR_BUCKETS)
            totals->near[place + shift] = totals->near[place];
        else
            empty_counter(totals, place);
    }
    totals->first_near_key = first_key;
}

void ticks_add(struct tick_totals *totals, uint64_t ticks) {
    if (totals->count > 0)
        count_latest(totals);
    if (ticks > 0 && bucket_of_ticks(ticks) < totals->first_near_key)
        lower_near_buckets(totals, bucket_of_ticks(ticks));
    totals->min = ticks < totals->min ? ticks : totals->min;
    totals->max = ticks > totals->max ? ticks : totals->max;
    ticks_add_to_sums(totals, ticks);
}

void ticks_clear(struct tick_totals *totals) {
    memset(totals, 0, offsetof(struct tick_totals, histogram));
    totals->min = UINT64_MAX;
    totals->first_near_key = bucket_of(INFINITY);
    histogram_clear(&totals->histogram);
}

struct statistics ticks_read(const struct tick_totals *totals, struct buffer *buckets) {
    buckets_add(buckets, bucket_of_ticks(totals->latest), 1);
    for (uint64_t place = 0; place < NEAR_BUCKETS; place++)
        buckets_add(buckets, (bucket_key)(totals->first_near_key + place), totals->near[place]);

    double count = (double)totals->count;
    double sum = (double)ticks_in_nanoseconds(totals->sum);
    double max = (double)ticks_in_nanoseconds(totals->max);
    uint128 squares = (uint128)totals->squares_carried << 64 | totals->squares;
    uint128 square_of_sum = (uint128)totals->sum * totals->sum;
    uint128 whole_spread = squares - square_of_sum / totals->count;
    double spread = (double)whole_spread - (double)(square_of_sum % totals->count) / count;
    return (struct statistics){count, sum, (double)ticks_in_nanoseconds(totals->min),
                               max * count < sum ? max + 1 : max, /* which was rounded down */
                               spread * fast_clock.tick * fast_clock.tick};
}
