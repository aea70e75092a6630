#ifndef TMR_PROCESS_FORK_H
#define TMR_PROCESS_FORK_H

/* Once: has the child of every fork begin a profile of its own. */
void fork_install_handlers(void);

#endif
