/* CLOCK_MONOTONIC at the price of reading the CPU's counter.
 *
 * Nothing waits for the counter's rate: the system's clock answers until enough time has passed to
 * compare the two, and the counter goes on from there.
 */
#ifndef TMR_SUPPORT_FAST_CLOCK_H
#define TMR_SUPPORT_FAST_CLOCK_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stdint.h>

__extension__ typedef unsigned __int128 uint128;

struct fast_clock {
    _Atomic uint64_t scale; /* nanoseconds a tick, times 2^32; 0 until known */
    uint64_t offset;
    double tick; /* in nanoseconds */
};

extern HIDDEN struct fast_clock fast_clock;

void fast_clock_init(void);
uint64_t fast_clock_uncalibrated(void);

ALWAYS_INLINE uint64_t counter_read(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return 0;
#endif
}

ALWAYS_INLINE uint64_t ticks_scaled(uint64_t ticks, uint64_t scale) {
    return (uint64_t)((uint128)ticks * scale >> 32);
}

/* Once it is, it stays so, and the next two functions may be called. */
ALWAYS_INLINE bool fast_clock_is_calibrated(void) {
    return LIKELY(load_acquire(&fast_clock.scale) != 0);
}

ALWAYS_INLINE uint64_t ticks_in_nanoseconds(uint64_t ticks) {
    return ticks_scaled(ticks, load_relaxed(&fast_clock.scale));
}

/* The time at which the counter had this value. */
ALWAYS_INLINE uint64_t fast_clock_at(uint64_t counter) {
    return ticks_in_nanoseconds(counter) + fast_clock.offset;
}

ALWAYS_INLINE uint64_t fast_clock_now(void) {
    return fast_clock_is_calibrated() ? fast_clock_at(counter_read()) : fast_clock_uncalibrated();
}

#endif
