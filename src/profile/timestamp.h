/* Moments as RFC 3339 text in UTC, such as 2025-03-01T12:00:00.250000Z. */
#ifndef TMR_PROFILE_TIMESTAMP_H
#define TMR_PROFILE_TIMESTAMP_H

#include <stdint.h>

struct timestamp {
    char text[48];
};

/* From nanoseconds of CLOCK_REALTIME. */
struct timestamp timestamp_of(uint64_t nanoseconds);

/* Back again; NaN for NULL or other text. */
double timestamp_nanoseconds(const char *text);

/* -1 if the first is earlier, 1 if it is later, or else 0. They may differ in precision. */
int timestamp_compare(const char *first, const char *second);

#endif
