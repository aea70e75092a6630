/* The threads that have measured, each with its tree and its frames. */
#ifndef TMR_MEASURE_THREAD_H
#define TMR_MEASURE_THREAD_H

#include "measure/types.h"

/* ---- The calling thread ---- */

bool thread_is_attached(void);

/* Gives this thread a tree if it has none. NULL if memory runs out. */
struct thread *thread_attach(void);

/* The frame above the top, with this much scratch space. NULL if memory runs out. */
struct frame *thread_next_frame(struct thread *thread, size_t scratch_bytes);

/* Whether it is in the middle of a stop: in a hook, or in a signal's handler. */
bool thread_is_stopping(void);

/* ---- All threads ---- */

/* Each thread that has a tree calls this function as it ends. */
void threads_init(void (*close_stack)(void));

/* In order of first use; follow `next`. */
struct thread *threads_first(void);

#define FOR_EACH_THREAD(each)                                                                      \
    for (struct thread *each = threads_first(); each; (each) = load_acquire(&(each)->next))

/* NULL unless the process's main thread has used tmr and still runs. */
struct thread *threads_main(void);

/* NULL if memory runs out. */
json_t *thread_describe(struct thread *thread);

/* Makes tmr dormant if the calling thread has nothing open, and no other that lives has measured.
 */
void threads_doze_if_idle(void);

void threads_reset(void);

/* After plans_retire(): waits until no other thread is inside a hook of these components. */
void threads_wait_for_hooks(uint64_t components);

void threads_after_fork(void);

#endif
