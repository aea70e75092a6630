/* The buckets of a histogram. Each power of two is cut into 16 of equal width, so a bucket's middle
 * is within 3.2% of all its values.
 *
 * A value's key is the first 16 bits of it as a double: its sign, its exponent and four binary
 * digits. So every finite value has a bucket, and finding it takes one shift. */
#ifndef TMR_STORAGE_BUCKETS_H
#define TMR_STORAGE_BUCKETS_H

#include <stdint.h>
#include <string.h>

enum {
    BUCKETS_PER_OCTAVE = 16,
    BUCKET_KEY_SHIFT = 48
};

typedef uint16_t bucket_key;

struct bucket {
    bucket_key key;
    uint64_t count;
};

static inline bucket_key bucket_of(double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return (bucket_key)(bits >> BUCKET_KEY_SHIFT);
}

/* The bucket's value that is nearest to zero. */
static inline double bucket_edge(bucket_key key) {
    uint64_t bits = (uint64_t)key << BUCKET_KEY_SHIFT;
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

#endif
