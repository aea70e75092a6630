/* laps MILLISECONDS...: a region "main" around "work", whose laps are recorded as these times. An
 * argument "kill" ends the program with SIGTERM. */
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <tmr/component.h>

int main(int argc, char **argv) {
    TMR_SCOPE("main");
    tmr_metric *wall_clock = tmr_metric_get("wall_clock", "ns", TMR_INCLUSIVE);
    tmr_node *work = tmr_node_child(tmr_here(), "region", "work");
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "kill") == 0)
            return raise(SIGTERM);
        tmr_node_add_laps(work, 1);
        tmr_node_record(work, wall_clock, strtod(argv[i], NULL) * 1e6);
    }
    return 0;
}
