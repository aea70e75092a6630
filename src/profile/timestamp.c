#include "profile/timestamp.h"

#include "support/clock.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SECONDS_PER_DAY = 24 * 60 * 60,
    LENGTH_TO_SECONDS = sizeof "2025-03-01T12:00:00" - 1
};

static unsigned days_in(unsigned year, unsigned month) {
    static const unsigned days[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    bool is_leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
    return days[month] + (month == 1 && is_leap);
}

/* Not gmtime_r(): that takes the lock of the time zone, which a thread of the program may hold at a
 * fatal signal or a fork, and a profile is written after both. */
struct timestamp timestamp_of(uint64_t nanoseconds) {
    unsigned second = (unsigned)(nanoseconds / SECOND % SECONDS_PER_DAY);
    unsigned day = (unsigned)(nanoseconds / SECOND / SECONDS_PER_DAY);
    unsigned month = 0;
    unsigned year = 1970;
    while (day >= days_in(year, month)) {
        day -= days_in(year, month);
        month = (month + 1) % 12;
        year += month == 0;
    }
    struct timestamp stamp;
    (void)snprintf(stamp.text, sizeof stamp.text, "%u-%02u-%02uT%02u:%02u:%02u.%06uZ", year,
                   month + 1, day + 1, second / 3600, second / 60 % 60, second % 60,
                   (unsigned)(nanoseconds % SECOND / MICROSECOND));
    return stamp;
}

static double fraction_of(const char *text) {
    return strtod(text + strnlen(text, LENGTH_TO_SECONDS), NULL);
}

int timestamp_compare(const char *first, const char *second) {
    int order = strncmp(first, second, LENGTH_TO_SECONDS);
    double difference = order != 0 ? order : fraction_of(first) - fraction_of(second);
    return (difference > 0) - (difference < 0);
}

double timestamp_nanoseconds(const char *text) {
    struct tm parts = {0};
    const char *fraction = text ? strptime(text, "%Y-%m-%dT%H:%M:%S", &parts) : NULL;
    return fraction ? 1e9 * ((double)timegm(&parts) + strtod(fraction, NULL)) : NAN;
}
