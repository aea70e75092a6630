/* Stands for a C extension that has regions of its own. */
#include <tmr/tmr.h>

void solve(void (*callback)(void));

void solve(void (*callback)(void)) {
    TMR_SCOPE("solve");
    if (callback)
        callback();
}
