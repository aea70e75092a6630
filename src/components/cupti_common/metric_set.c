#include "components/cupti_common/metric_set.h"

#include "support/words.h"

#include <math.h>
#include <stdlib.h>

/* ---- Names, which read unit__quantity.rollup.submetric ---- */

static bool adds_up(const char *name) {
    const char *last = strrchr(name, '.');
    return last && strcmp(last, ".sum") == 0;
}

static const char *unit_of(const char *name) {
    static const struct {
        const char *part, *unit, *each_second;
    } units[] = {{".pct", "%", "%"},
                 {".ratio", "", ""},
                 {".per_cycle", "", ""},
                 {".peak_sustained", "", ""},
                 {"_bytes", "bytes", "bytes/s"},
                 {"__time_", "ns", ""},
                 {"cycles", "cycles", "cycles/s"},
                 {"", "", "1/s"}};
    size_t i = 0;
    while (!strstr(name, units[i].part))
        i++;
    return strstr(name, ".per_second") ? units[i].each_second : units[i].unit;
}

/* ---- Sets ---- */

static struct counter *find(struct metric_set *set, struct word name) {
    for (struct counter *counter = set->counters; counter < set->counters + set->count; counter++)
        if (strncmp(counter->name, name.text, name.length) == 0 && !counter->name[name.length])
            return counter;
    return NULL;
}

static struct counter *add(struct metric_set *set, struct word name, bool shown) {
    struct counter *counter = find(set, name);
    if (!counter && set->count == MOST_COUNTER_METRICS) {
        tmr_diagnose(TMR_WARNING, "too_many_gpu_metrics",
                     "TMR_GPU_METRICS: only the first %d are used", MOST_COUNTER_METRICS);
        return NULL;
    }
    if (!counter) {
        const char *copy = strndup(name.text, name.length);
        if (!copy)
            return NULL;
        counter = &set->counters[set->count++];
        *counter = (struct counter){copy, .patched = strstr(copy, "sass") != NULL};
    }
    if (shown)
        counter->metric = tmr_metric_get(counter->name, unit_of(counter->name),
                                         adds_up(counter->name) ? TMR_EXCLUSIVE : TMR_GAUGE);
    return counter;
}

static void add_parts(struct metric_set *set, unsigned parts) {
    set->parts |= parts;
    for (const struct preset_counter *row = preset_counters; row->name; row++) {
        struct counter *counter =
            row->parts & parts ? add(set, word_trimmed(row->name), row->shown) : NULL;
        if (counter) {
            counter->quantity = row->quantity;
            counter->weight = row->weight;
        }
    }
    for (const struct derived_metric *row = derived_metrics; row->name; row++)
        if (row->parts & parts)
            set->derived[row - derived_metrics] = tmr_metric_get(row->name, row->unit, row->kind);
}

void metric_set_parse(struct metric_set *set, const char *list, unsigned parts) {
    for (struct word word; word_next(&list, WORD_LIST_SEPARATORS, &word);) {
        const struct preset *preset = presets;
        while (preset->name && !word_is(word, preset->name))
            preset++;
        struct counter *counter = preset->name ? NULL : add(set, word, true);
        if (counter)
            counter->named = true;
        add_parts(set, preset->parts);
    }
    if (set->count > 0)
        add_parts(set, parts);
}

void metric_set_record_gap(const struct metric_set *set, tmr_node *node) {
    for (const struct counter *counter = set->counters; counter < set->counters + set->count;
         counter++)
        if (counter->metric && adds_up(counter->name))
            tmr_node_record_gap(node, counter->metric);
    for (const struct derived_metric *row = derived_metrics; row->name; row++)
        if (set->derived[row - derived_metrics] && row->kind == TMR_EXCLUSIVE)
            tmr_node_record_gap(node, set->derived[row - derived_metrics]);
}

/* ---- Plans ---- */

/* NVIDIA's names have two underscores, so a word without them was meant for a preset. */
static void add_complaint(struct buffer *text, const struct chip *chip, const char *name) {
    buffer_format(text, "%s%.80s (nearest: ", text->length ? "; " : "", name);
    struct guess preset = {.typed = word_trimmed(name)};
    for (const struct preset *row = presets; row->name; row++)
        guess_consider(&preset, row->name);
    if (!strchr(name, '_'))
        buffer_format(text, "the preset %s", preset.nearest);
    else
        chip_nearest_metrics(chip, name, text);
    buffer_add(text, ")");
}

static bool has_quantity(const struct metric_plan *plan, enum quantity quantity) {
    for (size_t i = 0; i < plan->config.count; i++)
        if (plan->counters[i]->quantity == quantity)
            return true;
    return false;
}

static bool has_part(const struct metric_plan *plan, unsigned part) {
    for (const struct preset_counter *row = preset_counters; row->name; row++)
        for (size_t i = 0; (row->parts & part) && i < plan->config.count; i++)
            if (strcmp(plan->config.names[i], row->name) == 0)
                return true;
    return false;
}

/* Chips differ in their counters' names, so a preset lists them all, and suffers only if a chip has
 * none of those for some purpose. */
static void warn_of_presets(const struct metric_plan *plan, const char *chip,
                            CUpti_ProfilerType type) {
    double quantities[QUANTITY_COUNT];
    for (enum quantity quantity = NO_QUANTITY; quantity < QUANTITY_COUNT; quantity++)
        quantities[quantity] = has_quantity(plan, quantity) ? 1 : NAN;
    struct buffer lost = {0};
    for (const struct derived_metric *row = derived_metrics; row->name; row++)
        if ((row->parts & plan->set->parts) &&
            isnan(row->ratio ? value_of(row->ratio(quantities)) : quantities[row->quantity]))
            buffer_format(&lost, "%s%s", lost.length ? ", " : "", row->name);
    for (const struct preset *row = presets; row->name; row++)
        if ((row->parts & plan->set->parts) == row->parts && !has_part(plan, row->parts))
            buffer_format(&lost, "%sall of %s", lost.length ? ", " : "", row->name);
    if (lost.length > 0)
        tmr_diagnose(TMR_WARNING, "gpu_preset_incomplete",
                     "TMR_GPU_METRICS: chip %s lacks the counters for %s%s", chip,
                     buffer_text(&lost),
                     type == CUPTI_PROFILER_TYPE_PM_SAMPLING
                         ? " in this libcupti's sampling; use cupti_perfworks, or a newer libcupti"
                         : "; tmr list metrics shows what it has");
    buffer_release(&lost);
}

CUptiResult metric_plan_make(struct metric_plan *plan, const struct metric_set *set,
                             const char *chip, CUpti_ProfilerType type) {
    *plan = (struct metric_plan){.set = set};
    struct counter_config *config = &plan->config;
    CUPTI_TRY(chip_open(&config->chip, chip, type));
    struct buffer unknown = {0};
    bool any_wanted = false;
    for (const struct counter *counter = set->counters; counter < set->counters + set->count;
         counter++) {
        if (chip_has_metric(&config->chip, counter->name)) {
            plan->counters[config->count] = counter;
            config->names[config->count++] = counter->name;
            plan->patched |= counter->patched;
            any_wanted |= counter->metric || counter->quantity != DURATION;
        } else if (counter->named) {
            add_complaint(&unknown, &config->chip, counter->name);
        }
    }
    if (unknown.length > 0)
        tmr_diagnose(TMR_WARNING, "unknown_gpu_metric",
                     "TMR_GPU_METRICS: chip %s has no metric %s%s", chip,
                     type == CUPTI_PROFILER_TYPE_PM_SAMPLING ? "for sampling named " : "",
                     buffer_text(&unknown));
    else if (!any_wanted)
        tmr_diagnose(TMR_WARNING, "unknown_gpu_metric", "TMR_GPU_METRICS: chip %s has none of them",
                     chip);
    buffer_release(&unknown);
    if (any_wanted)
        warn_of_presets(plan, chip, type);
    return any_wanted ? counter_config_schedule(config) : CUPTI_SUCCESS;
}

double metric_plan_quantity(const struct metric_plan *plan, const double *values,
                            enum quantity quantity) {
    double sum = 0;
    for (size_t i = 0; i < plan->config.count; i++)
        if (plan->counters[i]->quantity == quantity)
            sum += plan->counters[i]->weight * values[i];
    return has_quantity(plan, quantity) ? sum : NAN;
}

static bool record(tmr_node *node, tmr_metric *metric, bool is_sum, double value, uint64_t laps,
                   uint64_t weight) {
    if (!metric)
        return true;
    if (isfinite(value))
        tmr_node_record_total(node, metric, value, is_sum ? laps : weight);
    else if (is_sum)
        tmr_node_record_gap(node, metric);
    return isfinite(value) || !is_sum;
}

static void record_ratio(tmr_node *node, tmr_metric *metric, struct ratio ratio, uint64_t laps) {
    if (isfinite(value_of(ratio)) && isfinite(ratio.denominator))
        tmr_node_record_ratio(node, metric, ratio.numerator, ratio.denominator, laps);
}

bool metric_accumulates(const char *name) {
    static const char *const rollups[] = {".sum", ".avg", ".min", ".max"};
    const char *last = strrchr(name, '.');
    for (size_t i = 0; last && i < COUNT_OF(rollups); i++)
        if (strcmp(last, rollups[i]) == 0)
            return true;
    return false;
}

static bool record_counter(tmr_node *node, const struct counter *counter, double value,
                           uint64_t laps, uint64_t weight) {
    bool is_sum = adds_up(counter->name);
    if (!is_sum && metric_accumulates(counter->name)) /* the gauge is for one lap */
        return record(node, counter->metric, false, value / (double)laps, 0, laps);
    return record(node, counter->metric, is_sum, value, laps, weight);
}

bool metric_plan_record(struct metric_plan *plan, tmr_node *node, const double *values,
                        uint64_t laps, uint64_t weight) {
    bool whole = true;
    for (size_t i = 0; i < plan->config.count; i++)
        whole &= record_counter(node, plan->counters[i], values[i], laps, weight);
    if (!plan->set->parts)
        return whole;
    double quantities[QUANTITY_COUNT];
    for (enum quantity quantity = NO_QUANTITY; quantity < QUANTITY_COUNT; quantity++)
        quantities[quantity] = metric_plan_quantity(plan, values, quantity);
    for (const struct derived_metric *row = derived_metrics; row->name; row++) {
        tmr_metric *metric = plan->set->derived[row - derived_metrics];
        if (!row->ratio && has_quantity(plan, row->quantity))
            whole &= record(node, metric, true, quantities[row->quantity], laps, weight);
        else if (row->ratio && metric && weight > 0)
            record_ratio(node, metric, row->ratio(quantities), weight);
    }
    if (whole && !plan->has_published_peaks)
        presets_publish_peaks(quantities);
    plan->has_published_peaks |= whole;
    return whole;
}

void metric_plan_record_idle(const struct metric_plan *plan, tmr_node *node, uint64_t laps) {
    for (size_t i = 0; i < plan->config.count; i++)
        if (adds_up(plan->counters[i]->name))
            (void)record(node, plan->counters[i]->metric, true, 0, laps, 0);
    for (const struct derived_metric *row = derived_metrics; row->name; row++)
        if (!row->ratio && has_quantity(plan, row->quantity))
            (void)record(node, plan->set->derived[row - derived_metrics], true, 0, laps, 0);
}
