#include "profile/percentiles.h"

#include "support/compiler.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_WITHOUT_HISTOGRAM = 2,
    SIGN_OF_KEY = 0x8000
};

/* Above this a value's count is rounded, and could not be checked against its buckets. */
#define MOST_RECORDS (UINT64_C(1) << 53)

/* ---- Buckets ---- */

/* Rises with the bucket's values, and is the same for both zeros. */
static int place_of(const struct bucket *bucket) {
    return bucket->key & SIGN_OF_KEY ? SIGN_OF_KEY - bucket->key : bucket->key;
}

static int lowest_first(const void *left, const void *right) {
    return place_of(left) - place_of(right);
}

static double middle_of(const struct bucket *bucket) {
    if (place_of(bucket) == 0)
        return 0;
    return bucket_edge(bucket->key) / 2 + bucket_edge((bucket_key)(bucket->key + 1)) / 2;
}

/* Buckets in the order of a histogram. */
struct bucket_list {
    const struct bucket *buckets;
    size_t count;
};

static struct bucket_list put_in_order(struct bucket *buckets, size_t count) {
    size_t kept = 0;
    qsort(buckets, count, sizeof *buckets, lowest_first);
    for (size_t i = 0; i < count; i++) {
        if (kept > 0 && place_of(&buckets[kept - 1]) == place_of(&buckets[i]))
            buckets[kept - 1].count += buckets[i].count;
        else if (buckets[i].count > 0)
            buckets[kept++] = buckets[i];
    }
    return (struct bucket_list){buckets, kept};
}

/* ---- Histograms ---- */

static size_t size_of_union(const struct histogram *histogram, struct bucket_list more) {
    size_t old = histogram ? histogram->count : 0;
    size_t shared = 0;
    for (size_t i = 0, j = 0; i < old && j < more.count;) {
        int order = lowest_first(&histogram->buckets[i], &more.buckets[j]);
        shared += order == 0;
        i += order <= 0;
        j += order >= 0;
    }
    return old + more.count - shared;
}

/* The room doubles, so that a merge of many parts leaves little behind in the arena. */
static bool make_room(struct histogram **histogram, size_t needed, struct arena *arena) {
    const struct histogram *old = *histogram;
    if (old && needed <= old->capacity)
        return true;
    size_t capacity = old ? 2 * needed : needed;
    struct histogram *new = arena_allocate(arena, sizeof *new + capacity * sizeof(struct bucket),
                                           _Alignof(struct histogram));
    if (!new)
        return false;
    if (old)
        memcpy(new, old, sizeof *old + old->count * sizeof(struct bucket));
    new->capacity = (uint32_t)capacity;
    *histogram = new;
    return true;
}

/* From the end, so that no bucket is overwritten before it has moved. */
static bool add_buckets(struct histogram **histogram, struct bucket_list more,
                        struct arena *arena) {
    size_t end = size_of_union(*histogram, more);
    if (!make_room(histogram, end, arena))
        return false;
    struct bucket *buckets = (*histogram)->buckets;
    size_t old = (*histogram)->count;
    (*histogram)->count = (uint32_t)end;
    while (more.count > 0) {
        int order = old > 0 ? lowest_first(&buckets[old - 1], &more.buckets[more.count - 1]) : -1;
        struct bucket last = order >= 0 ? buckets[--old] : more.buckets[--more.count];
        if (order == 0)
            last.count += more.buckets[--more.count].count;
        buckets[--end] = last;
    }
    return true;
}

/* ---- Values ---- */

/* What percentiles need besides a histogram. */
struct extent {
    uint64_t count; /* 0 if any of the three is not known */
    double min, max;
};

static struct extent extent_of(const struct value *value) {
    double count = value_at(value, TMR_STAT_COUNT);
    bool known = value_has(value, TMR_STAT_COUNT) && value_has(value, TMR_STAT_MIN) &&
                 value_has(value, TMR_STAT_MAX) && count > 0 && count <= (double)MOST_RECORDS &&
                 count == floor(count);
    return (struct extent){known ? (uint64_t)count : 0, value_at(value, TMR_STAT_MIN),
                           value_at(value, TMR_STAT_MAX)};
}

/* The lowest record has rank 1. */
static double record_at(uint64_t rank, const struct histogram *histogram, struct extent extent) {
    if (rank == extent.count)
        return extent.max;
    if (rank == 1)
        return extent.min;
    const struct bucket *bucket = histogram->buckets;
    for (; rank > bucket->count; bucket++)
        rank -= bucket->count;
    return fmin(fmax(middle_of(bucket), extent.min), extent.max);
}

double percentiles_at(const struct value *value, double share) {
    struct extent extent = extent_of(value);
    if (!value->histogram || extent.count == 0)
        return NAN;
    return record_at((uint64_t)ceil(share * (double)extent.count), value->histogram, extent);
}

static void derive(struct value *value, struct extent extent) {
    static const struct {
        tmr_statistic statistic;
        uint64_t percent;
    } wanted[] = {{TMR_STAT_P50, 50}, {TMR_STAT_P90, 90}, {TMR_STAT_P99, 99}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        uint64_t rank = (extent.count * wanted[i].percent + 99) / 100;
        value_set(value, wanted[i].statistic, record_at(rank, value->histogram, extent));
    }
}

static void forget(struct value *value) {
    value->histogram = NULL;
    value->present &= ~(unsigned)PERCENTILES;
}

static bool add_up_to(const struct bucket *buckets, size_t count, uint64_t records) {
    for (size_t i = 0; i < count; i++) {
        if (buckets[i].count > records || !isfinite(bucket_edge(buckets[i].key)))
            return false;
        records -= buckets[i].count;
    }
    return records == 0;
}

bool percentiles_set(struct value *value, struct bucket *buckets, size_t count,
                     struct arena *arena) {
    struct extent extent = extent_of(value);
    forget(value);
    if (extent.count == 0 || !add_up_to(buckets, count, extent.count))
        return true;
    if (extent.count > MOST_WITHOUT_HISTOGRAM &&
        !add_buckets(&value->histogram, put_in_order(buckets, count), arena))
        return false;
    derive(value, extent);
    return true;
}

static bool can_merge(const struct value *value, struct extent extent) {
    return extent.count > 0 && value_has(value, TMR_STAT_P50) &&
           (value->histogram || extent.count <= MOST_WITHOUT_HISTOGRAM);
}

static bool add_records(struct histogram **histogram, const struct histogram *more,
                        struct extent extent, struct arena *arena) {
    if (more)
        return add_buckets(histogram, (struct bucket_list){more->buckets, more->count}, arena);
    struct bucket ends[] = {{bucket_of(extent.min), 1}, {bucket_of(extent.max), 1}};
    return extent.count == 0 || add_buckets(histogram, put_in_order(ends, extent.count), arena);
}

bool percentiles_merge(struct value *into, const struct value *from, struct arena *arena) {
    struct extent old = extent_of(into);
    struct extent more = extent_of(from);
    bool is_first = !value_has(into, TMR_STAT_COUNT);
    struct extent all = more;
    if (!is_first)
        all = (struct extent){old.count + more.count, fmin(old.min, more.min),
                              fmax(old.max, more.max)};
    if (!can_merge(from, more) || !(is_first || can_merge(into, old)) || all.count > MOST_RECORDS) {
        forget(into);
        return true;
    }
    if (all.count > MOST_WITHOUT_HISTOGRAM &&
        !((into->histogram || add_records(&into->histogram, NULL, old, arena)) &&
          add_records(&into->histogram, from->histogram, more, arena)))
        return false;
    derive(into, all);
    return true;
}
