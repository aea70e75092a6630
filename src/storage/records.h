/* The values that one writer has recorded for one metric on one node. */
#ifndef TMR_STORAGE_RECORDS_H
#define TMR_STORAGE_RECORDS_H

#include "storage/histogram.h"
#include "storage/statistics.h"

#include <math.h>

/* This many values need no histogram: the keys of their buckets are kept instead. */
enum {
    FEW_VALUES = 8
};

/* All zeros is empty. */
struct records {
    struct statistics statistics;
    bucket_key first_keys[FEW_VALUES]; /* each plus 1, so that 0 is a value with no bucket */
    histogram_place histogram;         /* of the later ones */
};

ALWAYS_INLINE void records_add(struct records *records, double value, bool with_bucket) {
    double earlier = records->statistics.count;
    statistics_add(&records->statistics, value);
    if (!with_bucket || value < 0)
        return;
    bucket_key key = bucket_of(fabs(value)); /* which may be -0 */
    if (earlier < FEW_VALUES)
        records->first_keys[(int)earlier] = (bucket_key)(key + 1);
    else
        histogram_add_one(&records->histogram, key);
}

static inline void records_clear(struct records *records) {
    records->statistics = (struct statistics){0};
    memset(records->first_keys, 0, sizeof records->first_keys);
    histogram_clear(&records->histogram);
}

#endif
