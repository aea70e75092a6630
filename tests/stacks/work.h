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

static inline double milliseconds_on(clockid_t clock) {
    struct timespec now;
    (void)clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

/* Takes that much CPU time, also on a busy machine: a long step is one in which another thread had
 * the core. To read the thread's own clock would make the scheduler switch between its ticks, which
 * is when samples are taken. */
__attribute__((always_inline)) static inline void burn(double milliseconds) {
    for (double last = milliseconds_on(CLOCK_MONOTONIC); milliseconds > 0;) {
        for (volatile int i = 0; i < 20000; i = i + 1)
            ;
        double now = milliseconds_on(CLOCK_MONOTONIC);
        milliseconds -= now - last < 1 ? now - last : 0.02;
        last = now;
    }
}

#endif
