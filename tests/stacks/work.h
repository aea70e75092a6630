/* Work for samples to find. */
#ifndef TMR_TESTS_STACKS_WORK_H
#define TMR_TESTS_STACKS_WORK_H

#include <time.h>

/* It keeps its name and its frame, whatever the optimizer would like. */
#ifdef __clang__
#define APART __attribute__((noinline)) static
#else
#define APART __attribute__((noipa)) static
#endif

static inline double cpu_milliseconds(void) {
    struct timespec now;
    (void)clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* By the thread's own clock, so that a busy machine changes nothing. */
__attribute__((always_inline)) static inline void burn(double milliseconds) {
    for (double end = cpu_milliseconds() + milliseconds; cpu_milliseconds() < end;)
        for (volatile int i = 0; i < 50000; i = i + 1)
            ;
}

#endif
