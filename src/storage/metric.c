#include "storage/metric.h"

#include "storage/name.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"

tmr_metric metric_tool_time = {"tool_time",      "ns",        TMR_EXCLUSIVE,
                               .sporadic = true, .number = 1, .owners = OWNED_BY_CORE};
tmr_metric metric_wall_clock = {"wall_clock",
                                "ns",
                                TMR_INCLUSIVE,
                                .keeps_histogram = true,
                                .owners = OWNED_BY_CORE,
                                .next = &metric_tool_time};

static struct arena arena;
static struct index by_name; /* all but those two */
static _Atomic(tmr_metric *) newest = &metric_tool_time;

static uint32_t hash_of(const void *metric) {
    return hash_text(((const tmr_metric *)metric)->name);
}

static bool has_name(const void *metric, const void *name) {
    return strcmp(((const tmr_metric *)metric)->name, name) == 0;
}

static tmr_metric *look_up(const char *name) {
    if (has_name(&metric_wall_clock, name))
        return &metric_wall_clock;
    tmr_metric *metric = index_find(&by_name, hash_text(name), has_name, name);
    return !metric && has_name(&metric_tool_time, name) ? &metric_tool_time : metric;
}

tmr_metric *metric_find(const char *name) {
    tmr_metric *metric = look_up(name);
    if (metric)
        return metric;
    HOLD(LOCK_METRICS); /* the index may have been growing */
    return look_up(name);
}

size_t metric_count(void) {
    return load_acquire(&newest)->number + 1;
}

tmr_metric *metric_intern(const char *name, const char *unit, tmr_metric_kind kind) {
    if (!(name = text_as_key(name)))
        return NULL;
    tmr_metric *metric = look_up(name);
    if (metric)
        return metric;
    HOLD(LOCK_METRICS);
    if ((metric = look_up(name)) || metric_count() == MOST_METRICS ||
        !(metric = ARENA_NEW(&arena, tmr_metric)))
        return metric;
    *metric = (tmr_metric){text_intern(name), text_intern(unit), kind, .number = metric_count()};
    if (!metric->name || !metric->unit || !index_add(&by_name, metric, hash_of))
        return NULL;
    store_release(&load_relaxed(&newest)->next, metric);
    store_release(&newest, metric);
    return metric;
}
