/* The system's clocks in nanoseconds, for all that is off the hot path. */
#ifndef TMR_SUPPORT_CLOCK_H
#define TMR_SUPPORT_CLOCK_H

#include <stdint.h>
#include <time.h>

#define MICROSECOND UINT64_C(1000)
#define MILLISECOND UINT64_C(1000000)
#define SECOND UINT64_C(1000000000)

static inline uint64_t clock_nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

/* 0 if the clock cannot be read. */
static inline uint64_t clock_read(clockid_t clock) {
    struct timespec now;
    return clock_gettime(clock, &now) == 0 ? clock_nanoseconds(now) : 0;
}

static inline uint64_t clock_now(void) {
    return clock_read(CLOCK_MONOTONIC);
}

static inline struct timespec clock_timespec(uint64_t nanoseconds) {
    return (struct timespec){(time_t)(nanoseconds / SECOND), (long)(nanoseconds % SECOND)};
}

/* A signal may cut it short. */
static inline void clock_sleep(uint64_t nanoseconds) {
    struct timespec pause = clock_timespec(nanoseconds);
    (void)nanosleep(&pause, NULL);
}

#endif
