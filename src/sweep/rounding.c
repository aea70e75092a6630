#include "sweep/rounding.h"

#include <stdint.h>
#include <string.h>

struct format {
    size_t bytes;
    uint64_t exponent;   /* its bits */
    uint64_t most_steps; /* from one number that it can hold to the next */
};

/* Those are about 4 parts in 10^4, and 1 in 10^11. */
static const struct format FLOAT = {4, 0x7f800000, 1 << 12};
static const struct format DOUBLE = {8, 0x7ff0000000000000, 1 << 16};

/* Small integers of either sign have an exponent of all zeros or all ones, and so must be equal. */
static bool is_close(const char *bytes, const char *others, size_t size, struct format format) {
    uint64_t one = 0;
    uint64_t other = 0;
    if (size < format.bytes)
        return false;
    memcpy(&one, bytes, format.bytes);
    memcpy(&other, others, format.bytes);
    uint64_t exponent = one & format.exponent;
    uint64_t steps = one > other ? one - other : other - one;
    return steps == 0 ||
           (exponent != 0 && exponent != format.exponent && steps <= format.most_steps);
}

static bool words_are_equal(const char *bytes, const char *others, size_t at) {
    return memcmp(bytes + at, others + at, WORD_BYTES) == 0;
}

void mark_differences(const char *bytes, const char *others, size_t size, bool *marks) {
    for (size_t at = 0; at + WORD_BYTES <= size; at += WORD_BYTES)
        marks[at / WORD_BYTES] |= !words_are_equal(bytes, others, at);
}

/* Rounding marks a double's first word, which has its last digits. */
bool differ_only_by_rounding(const char *bytes, const char *others, size_t size,
                             const bool *marks) {
    size_t at = 0;
    while (at + WORD_BYTES <= size) {
        bool is_marked = marks[at / WORD_BYTES];
        if (is_marked && at % DOUBLE.bytes == 0 &&
            is_close(bytes + at, others + at, size - at, DOUBLE))
            at += DOUBLE.bytes;
        else if (words_are_equal(bytes, others, at) ||
                 (is_marked && is_close(bytes + at, others + at, size - at, FLOAT)))
            at += WORD_BYTES;
        else
            break;
    }
    return memcmp(bytes + at, others + at, size - at) == 0;
}
