/* Sets of counters under plain names, and the metrics that are derived from them. */
#ifndef TMR_COMPONENTS_CUPTI_COMMON_PRESETS_H
#define TMR_COMPONENTS_CUPTI_COMMON_PRESETS_H

#include <stdbool.h>
#include <tmr/component.h>

/* What derived metrics are made of. Each is a weighted sum of counters, or NaN. */
enum quantity {
    NO_QUANTITY,
    DRAM_BYTES,
    DRAM_PEAK, /* a second */
    FP16_FLOPS,
    FP32_FLOPS,
    FP64_FLOPS,
    TENSOR_FLOPS,
    TENSOR_CYCLES,
    FP16_PEAK, /* these four, for a cycle of the SMs */
    FP32_PEAK,
    FP64_PEAK,
    TENSOR_PEAK,
    SM_CLOCK,
    BUSY_CYCLES,
    BUSY_CLOCK,
    DURATION,
    QUANTITY_COUNT
};

/* In the tables, `parts` is a set of these. */
enum preset_part {
    PART_MEMORY = 1 << 0,
    PART_FLOPS = 1 << 1,
    PART_INTENSITY = 1 << 2,
    PART_OCCUPANCY = 1 << 3,
    PART_CACHE = 1 << 4,
    PART_STALLS = 1 << 5,
    PART_DURATION = 1 << 6 /* no preset has it */
};

struct preset {
    const char *name, *description;
    unsigned parts;
};

/* A chip that lacks one does without it. */
struct preset_counter {
    const char *name;
    unsigned parts;
    bool shown; /* as a metric of its own */
    enum quantity quantity;
    double weight;
};

struct ratio {
    double numerator, denominator;
};

static inline double value_of(struct ratio ratio) {
    return ratio.numerator / ratio.denominator;
}

/* Either one quantity, or a ratio. */
struct derived_metric {
    const char *name, *unit;
    tmr_metric_kind kind;
    unsigned parts;
    enum quantity quantity;
    struct ratio (*ratio)(const double *quantities);
};

/* What every supported CUPTI can sample. That of CUDA 12 has no bytes of DRAM. */
#define SAMPLED_ANYWHERE "sm__inst_executed.sum,dram__throughput.avg.pct_of_peak_sustained_elapsed"

/* Each ends with a NULL name. */
extern const struct preset presets[];
extern const struct preset_counter preset_counters[];
extern const struct derived_metric derived_metrics[];

/* Puts the device's peaks into the profile's metadata, for a roofline. */
void presets_publish_peaks(const double *quantities);

#endif
