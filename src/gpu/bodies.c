#include "gpu/bodies.h"

#include "support/aging_map.h"
#include "support/sorted.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* Of one graph, after a flush: more than the driver queues. */
    SERIES_KEPT = 2048,
    OLDEST = 64 /* in rounds of forgetting, for a graph that is not launched again */
};

struct series {
    uint64_t entered;      /* as its launch was */
    struct launch *launch; /* a copy of its first */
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
    return series->revision == graph->revision && launches_are_alike(series->launch, launch);
}

static void add_series(struct history *history, const struct launch *launch,
                       const struct graph_facts *graph) {
    struct series *series = reallocarray(history->series, history->count + 1, sizeof *series);
    if (!series)
        return;
    history->series = series;
    struct launch *copy = malloc(launch->size);
    if (!copy)
        return;
    bool begins_now = graph->others_have_ended || history->count == 0;
    series[history->count++] =
        (struct series){launch->entered, memcpy(copy, launch, launch->size), graph->revision,
                        graph->opening_node, begins_now ? launch->entered : 0};
    new_series++;
}

/* An untraced launch writes its kernels' times over those of the graph's last traced one. */
static void spoil(struct launch *untraced, uint32_t graph) {
    const struct history *history = aging_map_find(&histories, graph);
    struct launch *latest = history ? launches_find(history->latest_launch) : NULL;
    if (latest)
        latest->is_spoilt = true;
    untraced->is_spoilt = true;
}

void bodies_add_launch(struct launch *launch, const struct graph_facts *graph) {
    if (graph->is_untraced) {
        spoil(launch, graph->id);
        return;
    }
    launch->graph_with_bodies = graph->id;
    struct history *history = aging_map_get(&histories, graph->id);
    if (!history)
        return;
    history->latest_launch = (uint32_t)launch->correlation;
    history->age = 0;
    if (history->count == 0 || !continues(&history->series[history->count - 1], launch, graph))
        add_series(history, launch, graph);
}

void bodies_withdraw_launch(const struct launch *launch) {
    struct history *history = aging_map_find(&histories, launch->graph_with_bodies);
    if (history && history->count > 0 &&
        history->series[history->count - 1].launch->correlation == launch->correlation)
        free(history->series[--history->count].launch);
}

/* ---- Records ---- */

/* How many series had been launched by then. */
static size_t launched_by(const struct history *history, uint64_t time) {
    return history
               ? sorted_count_up_to(history->series, history->count, sizeof *history->series, time)
               : 0;
}

void bodies_note_record(const struct launch *launch, const struct gpu_record *record) {
    struct history *history = aging_map_find(&histories, record->graph);
    size_t count = launched_by(history, launch->entered);
    struct series *series = count > 0 ? &history->series[count - 1] : NULL;
    if (!series || series->began || series->launch->correlation != launch->correlation ||
        series->opening_node != record->graph_node)
        return;
    series->began = record->start;
    series->opening_node = 0;
}

/* Back to the last series that is known to have begun. */
static void doubt_from(struct series *series, const struct series *first) {
    for (; !series->is_doubted; series--) {
        tell_doubtful(series->launch);
        tmr_diagnose(
            TMR_WARNING, "gpu_bodies_in_doubt",
            "a graph with conditional nodes was launched from another region while the GPU was "
            "still busy; the regions may have each other's work, and are flagged partial. "
            "Wait for the GPU between them, or begin the graph with a single kernel");
        series->is_doubted = true;
        if (series == first || series->began)
            break;
    }
}

struct body_owner bodies_find_owner(const struct gpu_record *record, bool can_wait) {
    struct history *history = aging_map_find(&histories, record->graph);
    if (!history || history->count == 0)
        return (struct body_owner){BODY_UNKNOWN};
    size_t count = launched_by(history, record->start ? record->start : UINT64_MAX);
    while (count > 1 && record->start && history->series[count - 1].began > record->start)
        count--;
    struct series *series = &history->series[count > 0 ? count - 1 : 0];
    if (count <= 1 || series->began)
        return (struct body_owner){BODY_OWNED, series->launch};
    if (can_wait && series->opening_node)
        return (struct body_owner){BODY_MUST_WAIT};
    doubt_from(series, history->series);
    return (struct body_owner){BODY_OWNED, series->launch};
}

void bodies_doubt_all(void) {
    size_t cursor = 0;
    for (const struct history *history; (history = aging_map_next(&histories, &cursor));)
        for (size_t i = 0; i < history->count; i++)
            tell_doubtful(history->series[i].launch);
}

/* ---- Forgetting ---- */

void bodies_reset(void) {
    size_t cursor = 0;
    for (const struct history *history; (history = aging_map_next(&histories, &cursor));)
        for (size_t i = 0; i < history->count; i++)
            launch_reset(history->series[i].launch);
}

bool bodies_are_many(void) {
    return load_relaxed(&new_series) >= SERIES_KEPT;
}

static void keep_newest(struct history *history, size_t count) {
    if (history->count <= count)
        return;
    size_t surplus = history->count - count;
    for (size_t i = 0; i < surplus; i++)
        free(history->series[i].launch);
    memmove(history->series, history->series + surplus, count * sizeof *history->series);
    history->count = count;
}

static bool is_recent(void *history) {
    return ((struct history *)history)->age++ < OLDEST;
}

static void release(void *history) {
    keep_newest(history, 0);
    free(((struct history *)history)->series);
}

void bodies_forget_old(void) {
    if (!bodies_are_many())
        return;
    new_series = 0;
    size_t cursor = 0;
    for (struct history *history; (history = aging_map_next(&histories, &cursor));)
        keep_newest(history, SERIES_KEPT);
    aging_map_age(&histories, is_recent, release);
}
