/* Whether samples are wanted, and where. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_SCOPE_H
#define TMR_COMPONENTS_CPU_SAMPLING_SCOPE_H

#include "components/cpu_sampling/threads.h"

/* From the first region that asks, until the end. */
extern _Atomic bool sampling_is_on;

/* The thread that is recording samples for a snapshot, or 0. Neither that nor the waits for it are
 * the program's time. */
extern _Atomic pid_t flushing_thread;

void scope_read_settings(void);

/* ---- Safe in a signal's handler. The position may be NULL. ---- */

/* False if nobody asks for the samples of a thread there. */
bool scope_locate(const struct position *position, struct whereabouts *where);

/* The threads of a pool wait for work most of the time, which tells nobody anything. So waits are
 * sampled only in Python, in a thread's own regions, and in threads that use the GPU, other than
 * those of PyTorch's backward pass. */
bool scope_has_waits(const struct position *position, bool is_in_python);

/* Whether the sample says what held up the GPU. For a backward pass, those of the thread that waits
 * for it do, since they also cover the time before the pass. */
bool scope_can_explain_gaps(const struct position *position, const struct call_path *path);

/* Of the calling thread: where its samples begin, if that is not its region. */
tmr_node *scope_lent_node(const struct position *position);

/* Starts the thread's `sample`, with an empty path. */
void scope_begin_sample(struct sampled_thread *thread, enum sample_kind kind,
                        struct whereabouts where, uint64_t nanoseconds);

#endif
