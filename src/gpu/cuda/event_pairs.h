/* Times laps by a pair of CUDA events on the default stream, with no CUPTI. Nothing waits for the
 * GPU until the end: a lap is recorded once its events have passed. Thread-safe. */
#ifndef TMR_GPU_CUDA_EVENT_PAIRS_H
#define TMR_GPU_CUDA_EVENT_PAIRS_H

#include <stdbool.h>
#include <tmr/component.h>

struct event_pair;

/* Before all else. Gives NULL, or why not and what to do. */
const char *event_pairs_prepare(tmr_metric *to_record);

/* NULL if the lap cannot be timed. */
struct event_pair *event_pair_start(void);
void event_pair_stop(struct event_pair *pair, tmr_node *node);

/* Records the laps whose events have passed. */
void event_pairs_collect(void);

/* The laps that have stopped so far will not be recorded. */
void event_pairs_forget(void);

/* Waits a while for the last laps, and times no more. */
void event_pairs_close(void);

bool event_pairs_survive_fork(void);

#endif
