/* Counts of values for a range of buckets. One thread writes it, and any may read it. */
#ifndef TMR_STORAGE_HISTOGRAM_H
#define TMR_STORAGE_HISTOGRAM_H

#include "storage/buckets.h"
#include "support/buffer.h"

/* A wider one takes its place when a value falls outside. NULL is empty. */
struct live_histogram {
    struct live_histogram *outgrown; /* kept, since a reader may still be in it */
    uint64_t zeros;
    uint32_t first_key, size;
    uint64_t counts[];
};

typedef _Atomic(struct live_histogram *) histogram_place;

/* For values that are not negative. Leaves them out if memory runs out. */
void histogram_add(histogram_place *place, bucket_key key, uint64_t count);

static inline void histogram_add_one(histogram_place *place, bucket_key key) {
    struct live_histogram *histogram = load_relaxed(place);
    if (LIKELY(histogram && key - histogram->first_key < histogram->size))
        histogram->counts[key - histogram->first_key]++;
    else
        histogram_add(place, key, 1);
}

void histogram_clear(histogram_place *place);

/* These add to a list of `struct bucket`. */
void buckets_add(struct buffer *buckets, bucket_key key, uint64_t count);
void buckets_add_histogram(struct buffer *buckets, const histogram_place *place);

#endif
