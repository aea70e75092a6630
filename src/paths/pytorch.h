/* Which forward code a part of PyTorch's backward pass is for.
 *
 * Each thread numbers the nodes that it adds to the autograd graph. In the forward pass, tmr notes
 * the call path for each number. In the backward pass, the running node's number leads back to that
 * path. The numbers come from private functions of PyTorch, which are called only in versions known
 * to have them. */
#ifndef TMR_PATHS_PYTORCH_H
#define TMR_PATHS_PYTORCH_H

#include "paths/outline.h"
#include "paths/position.h"

/* Takes the dynamic loader's lock, until it has found PyTorch. */
void pytorch_look_for(void);

/* For a position that has gone to a new thread, whose numbers begin anew. */
void pytorch_forget(struct position *own);

/* At a GPU call of the calling thread. */
void pytorch_note_forward(struct position *own, tmr_node *place);

/* Where that thread made the node which the calling thread is running; NULL if that is unknown. */
tmr_node *pytorch_find_forward(const struct position *maker);

/* Whether the calling thread has the name of one that runs backward passes. */
bool pytorch_is_engine_thread(void);

/* Whether a thread whose innermost frame this is waits for a backward pass. */
bool pytorch_is_backward(const struct named_frame *frame);

#endif
