/* TMR_SIGNALS: SIGTERM and SIGINT write the profile, and then do what they would have done. */
#ifndef TMR_PROCESS_SIGNALS_H
#define TMR_PROCESS_SIGNALS_H

#include "preload/protocol.h"

#include <stdbool.h>

void signals_follow_setting(void);

/* Under `tmr run`, the program's sigaction() comes to the stand-in, which keeps our handler
 * outermost and unseen: Python, for one, installs its own only where it finds none. */
void signals_hide_from_program(sigaction_function *real_sigaction);
int signals_stand_in(int number, const struct sigaction *action, struct sigaction *old);

/* Whether this thread is in a handler of the program's that ours has called. */
bool signals_in_program_handler(void);

/* At exit: a signal that was still waiting for its profile takes effect. */
void signals_deliver_postponed(void);

void signals_after_fork(void);

#endif
