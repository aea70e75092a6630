/* open() takes the lowest free number, if only for a moment. A program that has just closed
 * descriptor 0 counts on getting it back, so work that runs beside the program opens its files in a
 * table of descriptors of its own. Only the calls that open files move there, since
 * components' hooks need the process's descriptors. */
#ifndef TMR_SUPPORT_PRIVATE_TABLE_H
#define TMR_SUPPORT_PRIVATE_TABLE_H

#include <stdbool.h>

/* Whether the calling thread runs beside the program from now on. */
void private_table_want(bool wanted);

/* Calls a function that closes what it opens, and uses no other descriptor. If the thread wants a
 * private table, and the kernel has them, the call is made on a short-lived thread that has one. */
void private_table_call(void (*function)(void *), void *argument);

/* Gives the calling thread an empty table for good. */
void private_table_enter(void);

#endif
