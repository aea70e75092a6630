/* Putting memory back would undo other threads' work. So a search needs its context to itself, and
 * no other thread may call the GPU until it is over. */
#ifndef TMR_SWEEP_SOLITUDE_H
#define TMR_SWEEP_SOLITUDE_H

#include <stdbool.h>

/* As each of the program's calls enters, with its context if it has one. Waits for a search. */
void solitude_note_call(const void *context);

/* A search would break a capture, whose context is not known. So that uses all of them. */
void solitude_note_capture(void);

/* Other threads' calls wait between these. */
void solitude_begin(void);
void solitude_end(void);

/* Meanwhile: whether another thread has used the context, and still lives. */
bool solitude_is_shared(const void *context);

#endif
