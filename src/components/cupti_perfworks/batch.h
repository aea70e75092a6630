/* A context's range profiler, and the ranges that it has made since its data was last cleared.
 *
 * The work of each node that gets counters (a target, see targets.h) is counted in a slot
 * (slots.h). If the counters need to see the work several times, each lap of the lead region
 * provides one of those passes. A cycle is a full set of passes: once it is complete, its slots
 * hold one lap's values.
 *
 * After any error, call batch_abandon() before all else.
 */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_BATCH_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_BATCH_H

#include "components/cupti_perfworks/slots.h"
#include "support/arena.h"
#include "support/index.h"

enum {
    MOST_PASSES = 63
};

/* All zeros is empty. The atomic fields may be read without the owner's lock. */
struct batch {
    struct metric_plan plan;
    struct ranges ranges;
    _Atomic size_t passes; /* 0 until the profiler is enabled */
    uint64_t paused_at;

    struct slots slots;
    struct slot *open_slot;
    _Atomic(struct target *) open; /* that slot's */

    size_t pass;     /* of the config's, counted from when the profiler was enabled */
    uint64_t stops;  /* of the profiler */
    size_t openings; /* since the last stop */

    struct index cycles; /* by lead */
    struct arena arena;
    size_t laps_running; /* while there are any, the pass must not end */
};

/* Before the profiler is touched: waits for the context's work, which is the program's own time.
 * The time from then to the resumption, less `useful`, is the payer's tool time. */
void batch_pause(struct batch *batch);
void batch_resume(struct batch *batch, const struct target *payer, uint64_t useful);

enum batch_outcome {
    BATCH_MISSED,
    BATCH_COUNTING,
    BATCH_OTHER_LAP /* this lap serves as no pass */
};

/* Gives the context's next work to a target. */
CUptiResult batch_open(struct batch *batch, const struct work *work, enum batch_outcome *outcome);
CUptiResult batch_close(struct batch *batch);

/* After work has gone into the open range. */
void batch_note_work(struct batch *batch, const struct work *work, bool is_graph);

CUptiResult batch_end_lap(struct batch *batch, const struct target *lead);

/* Whether the lead has had a lap, since this was last asked, whose work still lacks passes. */
bool batch_needs_pass(struct batch *batch, const struct target *lead);

/* These forget the passes that cycles have taken so far. A NULL lead stands for all. */
void batch_drop_cycle(struct batch *batch, const struct target *lead);
void batch_drop_running_laps(struct batch *batch);

/* Records all the values that can be had now. */
CUptiResult batch_collect(struct batch *batch);

/* Forgets what was not recorded, with no call to the profiler; the first flags it as missed. */
void batch_abandon(struct batch *batch);
void batch_forget(struct batch *batch);

#endif
