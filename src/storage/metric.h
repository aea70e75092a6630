/* The process's metrics, numbered in order of first use. */
#ifndef TMR_STORAGE_METRIC_H
#define TMR_STORAGE_METRIC_H

#include "support/compiler.h"

#include <stdbool.h>
#include <tmr/component.h>

/* Among the owners of a metric, which otherwise have one bit for each component. */
#define OWNED_BY_CORE (UINT64_C(1) << 63)

struct tmr_metric {
    const char *name, *unit;
    tmr_metric_kind kind;
    _Atomic bool sporadic; /* recorded when it happens, so fewer records than laps are no gap */
    _Atomic bool keeps_histogram;
    size_t number;
    _Atomic uint64_t owners; /* the components that asked for it in their init */
    _Atomic(tmr_metric *) next;
};

enum {
    MOST_METRICS = 1000000
};

/* The core records these two itself, so no component can give their names another meaning. They
 * begin the list. */
extern HIDDEN tmr_metric metric_wall_clock, metric_tool_time;

/* The metric of this name, whatever its unit and kind are if it exists. NULL if there are too many,
 * or memory runs out. */
tmr_metric *metric_intern(const char *name, const char *unit, tmr_metric_kind kind);

tmr_metric *metric_find(const char *name);
size_t metric_count(void);

#endif
