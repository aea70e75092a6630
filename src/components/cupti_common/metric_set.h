/* From a list of Perfworks names and presets to values on nodes. */
#ifndef TMR_COMPONENTS_CUPTI_COMMON_METRIC_SET_H
#define TMR_COMPONENTS_CUPTI_COMMON_METRIC_SET_H

#include "components/cupti_common/presets.h"
#include "gpu/cuda/counter_config.h"

struct counter {
    const char *name;
    tmr_metric *metric; /* NULL if it only feeds a quantity */
    enum quantity quantity;
    double weight;
    bool named;   /* by the user, so a chip that lacks it costs a warning */
    bool patched; /* into the kernel's code, which slows it, and misses the kernels of graphs */
};

/* What is asked for, whatever the chip. */
struct metric_set {
    struct counter counters[MOST_COUNTER_METRICS];
    size_t count;
    unsigned parts;
    tmr_metric *derived[QUANTITY_COUNT]; /* in the order of derived_metrics */
};

/* What one chip can give of it. Values come in the order of the config's names. */
struct metric_plan {
    const struct metric_set *set;
    const struct counter *counters[MOST_COUNTER_METRICS];
    struct counter_config config;
    bool patched;
    bool has_published_peaks;
};

/* Whether a name is a counter, which grows with time, and not a rate or a ratio. */
bool metric_accumulates(const char *name);

/* Into a set that is all zeros. `parts` are added to those of the presets. */
void metric_set_parse(struct metric_set *set, const char *list, unsigned parts);

/* Says that the node's sums lack some work. */
void metric_set_record_gap(const struct metric_set *set, tmr_node *node);

/* Warns of wrong names. A plan with no name left has no passes. Release its config afterwards. */
CUptiResult metric_plan_make(struct metric_plan *plan, const struct metric_set *set,
                             const char *chip, CUpti_ProfilerType type);

double metric_plan_quantity(const struct metric_plan *plan, const double *values,
                            enum quantity quantity);

/* Sums cover `laps`, and gauges count `weight` times. False if a sum was NaN, and is left out. */
bool metric_plan_record(struct metric_plan *plan, tmr_node *node, const double *values,
                        uint64_t laps, uint64_t weight);

/* Counts more laps for the sums, which add nothing. */
void metric_plan_record_idle(const struct metric_plan *plan, tmr_node *node, uint64_t laps);

#endif
