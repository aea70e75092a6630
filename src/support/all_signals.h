#ifndef TMR_SUPPORT_ALL_SIGNALS_H
#define TMR_SUPPORT_ALL_SIGNALS_H

#include <signal.h>

/* For tmr's own masks. Under `tmr run`, a set that has SIGKILL too would let CPU samples through.
 */
static inline void fill_with_blockable_signals(sigset_t *set) {
    sigfillset(set);
    sigdelset(set, SIGKILL);
}

#endif
