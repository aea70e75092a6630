#include "storage/node_copy.h"

#include "support/clock.h"
#include "support/racing.h"

#include <stdlib.h>

/* How long a reader waits for a write to end. A hook that blocks must not cost the profile. */
#define PATIENCE (2 * SECOND)

/* The share of a busy node's values that may come between its histogram's copy and the rest. */
#define MOST_LATE_VALUES 1e-4

enum {
    TRIES_BETWEEN_SLEEPS = 2000
};

bool node_copy_init(struct node_copy *copy) {
    *copy = (struct node_copy){.metric_count = metric_count()};
    return (copy->by_number = calloc(copy->metric_count, sizeof *copy->by_number)) != NULL;
}

void node_copy_release(struct node_copy *copy) {
    for (size_t i = 0; copy->by_number && i < copy->metric_count; i++)
        buffer_release(&copy->by_number[i].buckets);
    free(copy->by_number);
}

void node_copy_clear(struct node_copy *copy) {
    for (struct copied_metric *each = copy->first; each; each = each->next) {
        each->reading = (struct reading){0};
        buffer_truncate(&each->buckets, 0);
    }
    copy->first = NULL;
    copy->laps = 0;
}

/* NULL if the metric is passed over. */
static struct copied_metric *entry_for(struct node_copy *copy, const tmr_metric *metric) {
    if (metric->number >= copy->metric_count)
        return NULL;
    struct copied_metric *entry = &copy->by_number[metric->number];
    if (!entry->reading.metric) {
        entry->reading.metric = metric;
        entry->next = copy->first;
        copy->first = entry;
    }
    return entry;
}

void node_copy_add(struct node_copy *copy, const struct reading *reading) {
    struct copied_metric *entry = entry_for(copy, reading->metric);
    if (entry)
        reading_merge(&entry->reading, reading);
    if (entry && load_relaxed(&reading->metric->keeps_histogram) && reading->statistics.sum >= 0)
        buckets_add(&entry->buckets, bucket_of(fabs(reading->statistics.sum)), 1);
}

/* ---- The parts of a node ---- */

static void add_histogram(struct node_copy *copy, const tmr_metric *metric,
                          const histogram_place *histogram) {
    struct copied_metric *entry = entry_for(copy, metric);
    if (entry)
        buckets_add_histogram(&entry->buckets, histogram);
}

static void add_all_but_histogram(struct node_copy *copy, const tmr_metric *metric,
                                  const struct records *records, struct remarks remarks) {
    struct copied_metric *entry = entry_for(copy, metric);
    if (!entry)
        return;
    reading_merge(&entry->reading, &(struct reading){metric, records->statistics, remarks});
    for (size_t i = 0; i < FEW_VALUES && records->first_keys[i]; i++)
        buckets_add(&entry->buckets, records->first_keys[i] - 1, 1);
}

static void add_ticks(struct node_copy *copy, const struct tick_totals *totals) {
    struct copied_metric *entry = entry_for(copy, &metric_wall_clock);
    reading_merge(&entry->reading,
                  &(struct reading){.statistics = ticks_read(totals, &entry->buckets)});
    copy->laps += totals->count;
}

/* ---- What its own thread has written ---- */

static bool is_unchanged(const tmr_node *node, uint32_t sequence) {
    atomic_thread_fence(memory_order_acquire);
    return load_relaxed(&node->sequence) == sequence;
}

static const struct cell *first_own_cell(const tmr_node *node) {
    const struct node_extras *extras = load_acquire(&node->extras);
    return extras ? load_acquire(&extras->own_cells) : NULL;
}

/* Gives the sequence number of just before the part that must not overlap a write. That is kept
 * short, since a thread may write every few nanoseconds: histograms come first, and sums after. */
static uint32_t try_copy(const tmr_node *node, struct node_copy *copy, bool *is_whole) {
    struct records records;
    struct tick_totals ticks = {0};
    node_copy_clear(copy);
    add_histogram(copy, &metric_wall_clock, &node->clock.histogram);
    if (node_ticks(node))
        add_histogram(copy, &metric_wall_clock, &node_ticks(node)->histogram);
    for (const struct cell *cell = first_own_cell(node); cell; cell = cell->next)
        add_histogram(copy, cell->metric, &cell->records.histogram);

    uint32_t sequence = load_acquire(&node->sequence);
    for (const struct cell *cell = first_own_cell(node); cell; cell = cell->next) {
        copy_racing(&records, &cell->records, sizeof records);
        add_all_but_histogram(copy, cell->metric, &records, (struct remarks){0});
    }
    copy->laps = load_racing(&node->laps);
    copy_racing(&records, &node->clock, sizeof records);
    if (node_ticks(node))
        copy_racing(&ticks, node_ticks(node), offsetof(struct tick_totals, histogram));
    *is_whole = sequence % 2 == 0 && is_unchanged(node, sequence);

    add_all_but_histogram(copy, &metric_wall_clock, &records, (struct remarks){0});
    if (ticks.count > 0)
        add_ticks(copy, &ticks);
    return sequence;
}

/* Counts the values that came after their histogram was copied as if they were the mean. False if
 * they are enough to move a percentile. */
static bool place_late_values(struct node_copy *copy) {
    for (struct copied_metric *each = copy->first; each; each = each->next) {
        const struct statistics *all = &each->reading.statistics;
        const struct bucket *buckets = (const void *)each->buckets.bytes;
        double late = load_relaxed(&each->reading.metric->keeps_histogram) ? all->count : 0;
        for (size_t i = 0; i < each->buckets.length / sizeof *buckets; i++)
            late -= (double)buckets[i].count;
        if (late < 0 || late > all->count * MOST_LATE_VALUES)
            return false;
        if (late > 0)
            buckets_add(&each->buckets, bucket_of(all->sum / all->count), (uint64_t)late);
    }
    return true;
}

bool node_read_own(const tmr_node *node, struct node_copy *copy, bool patient) {
    uint64_t deadline = 0;
    for (unsigned tries = 1, whole_copies = 0;; tries++) {
        bool is_whole = false;
        uint32_t before = load_acquire(&node->sequence);
        uint32_t sequence = try_copy(node, copy, &is_whole);
        if (!patient || (is_whole && (sequence == before || place_late_values(copy) ||
                                      ++whole_copies == TRIES_BETWEEN_SLEEPS)))
            return is_whole;
        if (tries % TRIES_BETWEEN_SLEEPS != 0)
            continue;
        if (!deadline)
            deadline = clock_now() + PATIENCE;
        if (clock_now() > deadline)
            return false;
        clock_sleep(50 * MICROSECOND);
    }
}

uint64_t node_laps(const tmr_node *node) {
    const struct tick_totals *ticks = node_ticks(node);
    return load_racing(&node->laps) + (ticks ? load_racing(&ticks->count) : 0);
}

bool node_is_still(const tmr_node *node, const struct frame *running, uint64_t laps) {
    atomic_thread_fence(memory_order_acquire);
    return load_acquire(&node->running) == running &&
           (running || load_acquire(&node->sequence) % 2 == 0) && node_laps(node) == laps;
}

/* ---- What others have written ---- */

bool node_read_shared(const tmr_node *node, struct node_copy *copy, struct note **notes,
                      struct arena *arena) {
    const struct node_extras *extras = load_acquire(&node->extras);
    if (!extras)
        return true;
    HOLD(node->tree->lock);
    if (extras->epoch != load_relaxed(&node->tree->epoch))
        return true;
    copy->laps += extras->laps;
    for (const struct cell *cell = extras->shared_cells; cell; cell = cell->next) {
        add_histogram(copy, cell->metric, &cell->records.histogram);
        add_all_but_histogram(copy, cell->metric, &cell->records, *cell->remarks);
    }
    return notes_add_all(notes, extras->notes, arena);
}
