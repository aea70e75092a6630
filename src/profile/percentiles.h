/* A value's percentiles, and the histogram that lets them merge.
 *
 * A value with one or two records has percentiles but no histogram, since its minimum and maximum
 * are its records. Functions that give bool give false if memory runs out. */
#ifndef TMR_PROFILE_PERCENTILES_H
#define TMR_PROFILE_PERCENTILES_H

#include "profile/value.h"
#include "storage/buckets.h"

/* The buckets that are not empty, from the lowest values to the highest. */
struct histogram {
    uint32_t count, capacity;
    struct bucket buckets[];
};

/* For a value whose other statistics are set. The buckets may come in any order and repeat a key,
 * and are rearranged. The value gets no percentiles if it has no minimum and maximum, or if the
 * buckets do not add up to its count. */
bool percentiles_set(struct value *value, struct bucket *buckets, size_t count,
                     struct arena *arena);

/* Takes the percentiles of both values' records, or none if either lacks them. Call it before the
 * other statistics are merged. `into` may have no records yet. */
bool percentiles_merge(struct value *into, const struct value *from, struct arena *arena);

/* The record with this share of all at or below it; NaN if the value has no histogram. */
double percentiles_at(const struct value *value, double share);

#endif
