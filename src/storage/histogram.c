#include "storage/histogram.h"

#include "support/guard.h"
#include "support/locks.h"
#include "support/racing.h"

#include <stdlib.h>

/* The margin grows with the histogram, so that it is seldom replaced. */
static OUT_OF_LINE struct live_histogram *widened(struct live_histogram *old, uint32_t key) {
    GUARD_THREAD();
    COUNT_AS_LOCKED();
    uint32_t margin = BUCKETS_PER_OCTAVE + (old ? old->size / 2 : 0);
    uint32_t first = key > margin ? key - margin : 0;
    uint32_t end = key + margin;
    if (old && key < old->first_key)
        end = old->first_key + old->size;
    else if (old)
        first = old->first_key;
    struct live_histogram *wider =
        calloc(1, sizeof *wider + (end - first) * sizeof wider->counts[0]);
    if (wider)
        *wider = (struct live_histogram){old, old ? old->zeros : 0, first, end - first};
    if (wider && old)
        memcpy(wider->counts + (old->first_key - first), old->counts,
               old->size * sizeof old->counts[0]);
    return wider;
}

void histogram_add(histogram_place *place, bucket_key key, uint64_t count) {
    struct live_histogram *histogram = load_relaxed(place);
    bool is_zero = key == bucket_of(0);
    bool fits = histogram && (is_zero || key - histogram->first_key < histogram->size);
    if (count == 0 || (!fits && !(histogram = widened(histogram, is_zero ? bucket_of(1) : key))))
        return;
    *(is_zero ? &histogram->zeros : &histogram->counts[key - histogram->first_key]) += count;
    store_release(place, histogram);
}

void histogram_clear(histogram_place *place) {
    struct live_histogram *histogram = load_relaxed(place);
    if (histogram) {
        histogram->zeros = 0;
        memset(histogram->counts, 0, histogram->size * sizeof histogram->counts[0]);
    }
}

void buckets_add(struct buffer *buckets, bucket_key key, uint64_t count) {
    if (count > 0)
        buffer_add_bytes(buckets, (const char *)&(struct bucket){key, count},
                         sizeof(struct bucket));
}

void buckets_add_histogram(struct buffer *buckets, const histogram_place *place) {
    const struct live_histogram *histogram = load_acquire(place);
    if (!histogram)
        return;
    buckets_add(buckets, bucket_of(0), load_racing(&histogram->zeros));
    for (uint32_t i = 0; i < histogram->size; i++)
        buckets_add(buckets, (bucket_key)(histogram->first_key + i),
                    load_racing(&histogram->counts[i]));
}
