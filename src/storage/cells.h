/* What a node holds: its laps, its flags and attributes, and a cell of values for each metric.
 *
 * The tree's own thread writes "own" cells with no lock, between node_begin_write() and
 * node_end_write(). Other threads write "shared" ones, under the tree's lock. node_copy.h reads
 * both. Whatever returns bool gives false if memory runs out.
 */
#ifndef TMR_STORAGE_CELLS_H
#define TMR_STORAGE_CELLS_H

#include "storage/notes.h"
#include "storage/tick_totals.h"
#include "storage/tree.h"
#include "support/invariant.h"

/* How values differ from plain ones, which are recorded one at a time. */
struct remarks {
    bool summed;   /* they have no minimum, maximum or spread */
    bool has_gap;  /* some work went unmeasured */
    bool is_ratio; /* all are parts of this one, which is their mean */
    double numerator, denominator;
};

/* Some values of one metric, on their way into a node or out of it. */
struct reading {
    const tmr_metric *metric;
    struct statistics statistics;
    struct remarks remarks;
};

struct cell {
    const tmr_node *node;
    const tmr_metric *metric;
    struct cell *next;
    struct records records;
    struct remarks remarks[]; /* a shared cell has them */
};

struct node_extras {
    _Atomic(struct tick_totals *) ticks;
    _Atomic(struct cell *) own_cells; /* but for the clock's, which is in the node */

    /* Under the tree's lock, and stale unless the epoch is the tree's. */
    struct cell *shared_cells;
    struct note *notes;
    uint64_t laps;
    uint32_t epoch;
};

static inline struct reading reading_of(const tmr_metric *metric, double value) {
    return (struct reading){metric, {.count = 1, .sum = value, .min = value, .max = value}};
}

static inline bool reading_has_values(const struct reading *reading) {
    return reading->statistics.count > 0 || reading->remarks.summed;
}

void reading_merge(struct reading *reading, const struct reading *more);

/* ---- The tree's own thread ---- */

/* Gives what node_end_write() needs. Writes may nest. */
ALWAYS_INLINE uint32_t node_begin_write(tmr_node *node) {
    uint32_t sequence = load_relaxed(&node->sequence);
    store_relaxed(&node->sequence, sequence | 1);
    atomic_thread_fence(memory_order_release);
    return sequence;
}

/* The same, for the write that ends its open lap. */
ALWAYS_INLINE uint32_t node_begin_stop(tmr_node *node) {
    uint32_t sequence = load_relaxed(&node->sequence);
    store_relaxed(&node->sequence, sequence | 1);
    store_release(&node->running, NULL);
    atomic_thread_fence(memory_order_release);
    return sequence;
}

ALWAYS_INLINE void node_end_write(tmr_node *node, uint32_t sequence) {
    store_release(&node->sequence, sequence + 2);
}

bool node_record_own(tmr_node *node, const tmr_metric *metric, double value);
void node_add_own_lap(tmr_node *node);

/* NULL until node_add_ticks(). */
ALWAYS_INLINE struct tick_totals *node_ticks(const tmr_node *node) {
    const struct node_extras *extras = load_acquire(&node->extras);
    return extras ? load_acquire(&extras->ticks) : NULL;
}

struct tick_totals *node_add_ticks(tmr_node *node);

ALWAYS_INLINE bool tree_needs_clearing(const struct tree *tree) {
    return load_acquire(&tree->cleared_epoch) != load_relaxed(&tree->epoch);
}

/* Carries out the resets so far. An `abandoned` tree's last thread vanished at any point. */
void tree_clear(struct tree *tree, bool abandoned);

/* ---- Any thread ---- */

bool node_record_shared(tmr_node *node, const struct reading *reading);
bool node_add_shared_laps(tmr_node *node, uint64_t laps);
bool node_add_note(tmr_node *node, const struct note *note);
bool node_add_flag(tmr_node *node, const char *flag);

#endif
