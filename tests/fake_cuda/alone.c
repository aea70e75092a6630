/* What the fake needs of the harness, for when it is a library of its own. */
#include "harness.h"

#include <time.h>

void check_failed(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: %s does not hold\n", file, line, condition);
    abort();
}

double now_ns(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}
