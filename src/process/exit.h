/* Finishing as the process exits, in whichever way. */
#ifndef TMR_PROCESS_EXIT_H
#define TMR_PROCESS_EXIT_H

/* Has the deferred components finalized at exit before whatever exists now is torn down. */
void exit_finalizes_components_first(void);

/* On _exit() under `tmr run`, which may come from a signal's handler or a vfork child. */
void exit_is_immediate(void);

#endif
