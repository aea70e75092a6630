/* Which process of a `tmr run` gets the output's name as it was given: the one that takes the run's
 * ticket. That is a flag in shared memory with no name, so nothing stays behind, however the run
 * ends. The "command's process" is the one that `tmr run` itself became. */
#ifndef TMR_PROCESS_TICKET_H
#define TMR_PROCESS_TICKET_H

#include "support/buffer.h"

#include <sys/types.h>

/* In the command, before it becomes the program. Adds the text that leads to the ticket. */
void ticket_make(struct buffer *address);

/* As a process starts. If it finds none, only the command's own process gets the name. */
void ticket_find(const char *address, pid_t command);

/* The program wants to close this range. Gives the descriptor in it through which other processes
 * find the ticket, or -1. Async-signal-safe. */
int ticket_descriptor_to_spare(unsigned first, unsigned last);

bool ticket_is_free(void);
bool ticket_take(void);

/* This process will not get the name. */
void ticket_give_up(void);

#endif
