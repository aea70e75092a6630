#include "support/helper_thread.h"

#include "support/clock.h"

static _Atomic uint64_t ended_cpu_time;

void helper_note_end(void) {
    ended_cpu_time += clock_read(CLOCK_THREAD_CPUTIME_ID);
}

uint64_t helpers_ended_cpu_time(void) {
    return ended_cpu_time;
}
