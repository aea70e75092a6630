/* For callgrind, which is to count only what start_and_stop() runs. Prints its number of laps. */
#include "bench.h"

#include <tmr/tmr.h>

enum {
    LAPS = 100000
};

/* Under valgrind, tmr takes this long to learn the rate of the CPU's counter. */
#define WARM_UP_NS 2e9

static inline __attribute__((always_inline)) void run_laps(tmr_bundle *bundle) {
    for (int i = 0; i < LAPS; i++) {
        tmr_bundle_start(bundle);
        tmr_bundle_stop(bundle);
    }
}

void start_and_stop(tmr_bundle *bundle);
__attribute__((noinline)) void start_and_stop(tmr_bundle *bundle) {
    run_laps(bundle);
}

int main(void) {
    tmr_set("TMR_OUTPUT", "none");
    tmr_set("TMR_REPORT", "none");
    tmr_bundle *bundle = tmr_bundle_get("region", "wall_clock");
    for (double began = now_ns(); now_ns() - began < WARM_UP_NS;)
        run_laps(bundle);
    start_and_stop(bundle);
    printf("%d\n", LAPS);
    return 0;
}
