#include "gpu/cuda/bodies.h"

#include "support/aging_map.h"
#include "support/compiler.h"

#include <stdlib.h>

enum {
    /* Of one graph, after a flush: more than the driver queues. */
    SERIES_KEPT = 2048,
    OLDEST = 64 /* in rounds of forgetting, for a graph that is not launched again */
};

struct series {
    struct launch launch; /* its first */
    uint32_t revision;
    uint64_t opening_node; /* whose record is awaited; or 0 */
    uint64_t began;        /* between the last series' work and its own; 0 if that is unknown */
    bool is_doubted;
};

struct history {
    uint64_t graph;
    struct series *series; /* the oldest first */
    size_t count;
    uint32_t latest_launch;
    uint8_t age;
};

static struct aging_map histories = {.item_size = sizeof(struct history)};
static _Atomic size_t new_series;

/* ---- Launches ---- */

static bool continues(const struct series *series, const struct launch *launch,
                      const struct graph_facts *graph) {
    const struct launch *first = &series->launch;
    return series->revision == graph->revision && first->region == launch->region &&
           first->adopted == launch->adopted && first->sampled_region == launch->sampled_region &&
           first->account == launch->account && first->node == launch->node &&
           first->has_user_id == launch->has_user_id && first->user_id == launch->user_id;
}

void bodies_add_launch(const struct launch *launch, const struct graph_facts *graph,
                       bool others_have_ended) {
    if (!aging_map_find(&histories, graph->id))
        (void)aging_map_put(&histories, &(struct history){graph->id});
    struct history *history = aging_map_find(&histories, graph->id);
    if (!history)
        return;
    others_have_ended |= history->count == 0;
    history->latest_launch = (uint32_t)launch->correlation;
    history->age = 0;
    if (history->count > 0 && continues(&history->series[history->count - 1], launch, graph))
        return;
    struct series *series = reallocarray(history->series, history->count + 1, sizeof *series);
    if (!series)
        return;
    series[history->count++] = (struct series){*launch, graph->revision, graph->opening_node,
                                               others_have_ended ? launch->entered : 0};
    history->series = series;
    new_series++;
}

bool bodies_latest_launch(uint32_t graph, uint32_t *correlation) {
    const struct history *history = aging_map_find(&histories, graph);
    *correlation = history ? history->latest_launch : 0;
    return history != NULL;
}

void bodies_withdraw_launch(uint32_t graph, uint32_t correlation) {
    struct history *history = aging_map_find(&histories, graph);
    if (history && history->count > 0 &&
        history->series[history->count - 1].launch.correlation == correlation)
        history->count--;
}

/* ---- Records ---- */

/* How many series had been launched by then. */
static size_t launched_by(const struct history *history, uint64_t time) {
    size_t count = 0;
    for (size_t end = history ? history->count : 0; count < end;) {
        size_t middle = (count + end) / 2;
        if (history->series[middle].launch.entered > time)
            end = middle;
        else
            count = middle + 1;
    }
    return count;
}

void bodies_note_record(const struct launch *launch, const struct gpu_record *record) {
    struct history *history = aging_map_find(&histories, record->graph);
    size_t count = launched_by(history, launch->entered);
    struct series *series = count > 0 ? &history->series[count - 1] : NULL;
    if (!series || series->began || series->launch.correlation != launch->correlation ||
        series->opening_node != record->graph_node)
        return;
    series->began = record->start;
    series->opening_node = 0;
}

/* Back to the last series that is known to have begun. */
static void doubt_from(struct series *series, const struct series *first,
                       void (*doubt)(const struct launch *launch)) {
    for (; !series->is_doubted; series--) {
        doubt(&series->launch);
        series->is_doubted = true;
        if (series == first || series->began)
            break;
    }
}

struct body_owner bodies_find_owner(const struct gpu_record *record, bool can_wait,
                                    void (*doubt)(const struct launch *launch)) {
    struct history *history = aging_map_find(&histories, record->graph);
    if (!history || history->count == 0)
        return (struct body_owner){BODY_UNKNOWN};
    size_t count = launched_by(history, record->start ? record->start : UINT64_MAX);
    while (count > 1 && record->start && history->series[count - 1].began > record->start)
        count--;
    struct series *series = &history->series[count > 0 ? count - 1 : 0];
    if (count <= 1 || series->began)
        return (struct body_owner){BODY_OWNED, &series->launch};
    if (can_wait && series->opening_node)
        return (struct body_owner){BODY_MUST_WAIT};
    doubt_from(series, history->series, doubt);
    return (struct body_owner){BODY_OWNED, &series->launch};
}

/* ---- Forgetting ---- */

static void (*launch_visitor)(struct launch *launch);

static void visit_history(void *item) {
    const struct history *history = item;
    for (size_t i = 0; i < history->count; i++)
        launch_visitor(&history->series[i].launch);
}

void bodies_visit_launches(void (*visit)(struct launch *launch)) {
    launch_visitor = visit;
    aging_map_visit(&histories, visit_history);
}

bool bodies_are_many(void) {
    return load_relaxed(&new_series) >= SERIES_KEPT;
}

static void shorten(void *item) {
    struct history *history = item;
    if (history->count <= SERIES_KEPT)
        return;
    memmove(history->series, history->series + history->count - SERIES_KEPT,
            SERIES_KEPT * sizeof *history->series);
    history->count = SERIES_KEPT;
}

static bool is_recent(void *history) {
    return ((struct history *)history)->age++ < OLDEST;
}

static void release(void *history) {
    free(((struct history *)history)->series);
}

void bodies_forget_old(void) {
    if (!bodies_are_many())
        return;
    new_series = 0;
    aging_map_visit(&histories, shorten);
    aging_map_age(&histories, is_recent, release);
}
