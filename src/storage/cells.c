#include "storage/cells.h"

#include "support/guard.h"

void reading_merge(struct reading *reading, const struct reading *more) {
    struct remarks *remarks = &reading->remarks;
    if (reading_has_values(more))
        remarks->is_ratio =
            more->remarks.is_ratio && (remarks->is_ratio || !reading_has_values(reading));
    remarks->summed |= more->remarks.summed;
    remarks->has_gap |= more->remarks.has_gap;
    remarks->numerator += more->remarks.numerator;
    remarks->denominator += more->remarks.denominator;
    statistics_merge(&reading->statistics, &more->statistics);
}

/* ---- Finding and making cells ---- */

static uint32_t hash_of(const void *item) {
    const struct cell *cell = item;
    return hash_pointer(cell->node) ^ (uint32_t)hash_mix(cell->metric->number);
}

static bool is_same_cell(const void *item, const void *wanted) {
    const struct cell *cell = item;
    const struct cell *key = wanted;
    return cell->node == key->node && cell->metric == key->metric;
}

static struct cell *find_cell(const struct index *cells, const tmr_node *node,
                              const tmr_metric *metric) {
    struct cell key;
    key.node = node;
    key.metric = metric;
    return index_find(cells, hash_of(&key), is_same_cell, &key);
}

static struct cell *new_cell(struct index *cells, const tmr_node *node, const tmr_metric *metric,
                             struct cell *next) {
    size_t size =
        sizeof(struct cell) + (cells == &node->tree->shared_cells ? sizeof(struct remarks) : 0);
    struct cell *cell = arena_allocate(&node->tree->arena, size, _Alignof(struct cell));
    if (cell)
        *cell = (struct cell){node, metric, next};
    return cell && index_add(cells, cell, hash_of) ? cell : NULL;
}

/* With the shared part as of the latest reset. */
static struct node_extras *extras_of(tmr_node *node) {
    INVARIANT(lock_is_held(node->tree->lock));
    struct node_extras *extras = load_relaxed(&node->extras);
    if (!extras && !(extras = ARENA_NEW(&node->tree->arena, struct node_extras)))
        return NULL;
    store_release(&node->extras, extras);
    uint32_t epoch = load_relaxed(&node->tree->epoch);
    if (extras->epoch != epoch) {
        for (struct cell *cell = extras->shared_cells; cell; cell = cell->next) {
            records_clear(&cell->records);
            *cell->remarks = (struct remarks){0};
        }
        extras->notes = NULL;
        extras->laps = 0;
        extras->epoch = epoch;
    }
    return extras;
}

/* ---- The tree's own thread ---- */

static OUT_OF_LINE struct cell *add_own_cell(tmr_node *node, const tmr_metric *metric) {
    GUARD_THREAD();
    HOLD(node->tree->lock);
    struct node_extras *extras = extras_of(node);
    struct cell *cell =
        extras ? new_cell(&node->tree->own_cells, node, metric, load_relaxed(&extras->own_cells))
               : NULL;
    if (cell)
        store_release(&extras->own_cells, cell);
    return cell;
}

bool node_record_own(tmr_node *node, const tmr_metric *metric, double value) {
    struct records *records = &node->clock;
    if (metric != &metric_wall_clock) {
        struct cell *cell = find_cell(&node->tree->own_cells, node, metric);
        if (!cell && !(cell = add_own_cell(node, metric)))
            return false;
        records = &cell->records;
    }
    uint32_t sequence = node_begin_write(node);
    records_add(records, value, load_relaxed(&metric->keeps_histogram));
    node_end_write(node, sequence);
    return true;
}

void node_add_own_lap(tmr_node *node) {
    uint32_t sequence = node_begin_write(node);
    node->laps++;
    node_end_write(node, sequence);
}

struct tick_totals *node_add_ticks(tmr_node *node) {
    GUARD_THREAD();
    HOLD(node->tree->lock);
    struct node_extras *extras = extras_of(node);
    struct tick_totals *totals = extras ? ARENA_NEW(&node->tree->arena, struct tick_totals) : NULL;
    if (totals) {
        ticks_clear(totals);
        store_release(&extras->ticks, totals);
    }
    return totals;
}

static void clear_own_values(tmr_node *node) {
    const struct node_extras *extras = load_relaxed(&node->extras);
    node->laps = 0;
    records_clear(&node->clock);
    if (node_ticks(node))
        ticks_clear(node_ticks(node));
    for (struct cell *cell = extras ? load_relaxed(&extras->own_cells) : NULL; cell;
         cell = cell->next)
        records_clear(&cell->records);
}

void tree_clear(struct tree *tree, bool abandoned) {
    HOLD(tree->lock);
    uint32_t epoch = load_relaxed(&tree->epoch);
    size_t cursor = 0;
    for (tmr_node *node; (node = index_next(&tree->nodes, &cursor));) {
        uint32_t sequence = node_begin_write(node);
        clear_own_values(node);
        if (abandoned)
            store_relaxed(&node->running, NULL);
        if (!load_relaxed(&node->running))
            store_relaxed(&node->coverage, NULL);
        node_end_write(node, abandoned ? sequence & ~1U : sequence);
    }
    store_release(&tree->cleared_epoch, epoch);
}

/* ---- Any thread ---- */

bool node_record_shared(tmr_node *node, const struct reading *reading) {
    struct index *cells = &node->tree->shared_cells;
    HOLD(node->tree->lock);
    struct node_extras *extras = extras_of(node);
    struct cell *cell = find_cell(cells, node, reading->metric);
    if (!cell && extras && (cell = new_cell(cells, node, reading->metric, extras->shared_cells)))
        extras->shared_cells = cell;
    if (!cell)
        return false;
    if (reading->remarks.summed || reading->remarks.has_gap) {
        struct reading all = {cell->metric, cell->records.statistics, *cell->remarks};
        reading_merge(&all, reading);
        cell->records.statistics = all.statistics;
        *cell->remarks = all.remarks;
    } else {
        records_add(&cell->records, reading->statistics.sum,
                    load_relaxed(&cell->metric->keeps_histogram));
        cell->remarks->is_ratio = false;
    }
    return true;
}

bool node_add_shared_laps(tmr_node *node, uint64_t laps) {
    HOLD(node->tree->lock);
    struct node_extras *extras = extras_of(node);
    if (extras)
        extras->laps += laps;
    return extras != NULL;
}

bool node_add_note(tmr_node *node, const struct note *note) {
    HOLD(node->tree->lock);
    struct node_extras *extras = extras_of(node);
    return extras && notes_add(&extras->notes, note, &node->tree->arena);
}

bool node_add_flag(tmr_node *node, const char *flag) {
    return node_add_note(node, &(struct note){.type = NOTE_FLAG, .name = flag});
}
