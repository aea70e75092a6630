#include "formats/report/columns.h"

#include "formats/quantity.h"
#include "profile/processes.h"
#include "profile/stalls.h"
#include "profile/view.h"
#include "storage/name.h"
#include "support/utf8.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DERIVED_COLUMNS = 32,
    LONGEST_WHOLE_TITLE = 32,
    TITLE_LINE = 20
};

static bool is_time(const struct profile_metric *metric) {
    return metric->kind != TMR_GAUGE && strcmp(metric->unit, "ns") == 0;
}

static double statistic_or_zero(const tmr_profile_node *node, const struct profile_metric *metric,
                                tmr_statistic statistic) {
    const struct value *value = value_find(node, metric);
    return value_has(value, statistic) ? value_at(value, statistic) : 0;
}

static bool has_threads(const tmr_profile_node *root, const struct profile_metric *wall) {
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));)
        if (statistic_or_zero(node, wall, TMR_STAT_THREADS) >
            fmax(1, statistic_or_zero(node, wall, TMR_STAT_PROCESSES)))
            return true;
    return false;
}

#define ADD(...) (*next++ = (struct column){__VA_ARGS__, .metric = wall})

/* Wall time is the usual answer to "how long", and needs no name in the titles. Gives the end. */
static struct column *add_wall_columns(struct column *next, const tmr_profile *profile,
                                       const struct entry *root, bool flat) {
    const struct profile_metric *wall = profile_find_metric(profile, "wall_clock");
    if (!wall)
        return next;
    bool merged = profile_process_count(profile) > 1 && !flat;
    bool threaded = has_threads(root->node, wall);
    if (!merged) {
        ADD(COLUMN_STATISTIC, "total", .statistic = TMR_STAT_SUM);
        ADD(COLUMN_STATISTIC, "self", .statistic = TMR_STAT_SELF);
    }
    ADD(flat ? COLUMN_SELF_SHARE : COLUMN_SHARE, "share", .total_of_roots = root->work);
    if (threaded)
        ADD(COLUMN_WHOLE_NUMBER, "threads", .statistic = TMR_STAT_THREADS);
    if (merged) {
        bool has_ranks = json_object_get(profile_process(profile), "rank");
        ADD(COLUMN_WHOLE_NUMBER, has_ranks ? "ranks" : "processes",
            .statistic = TMR_STAT_PROCESSES);
        ADD(COLUMN_STATISTIC, "min", .statistic = TMR_STAT_PROCESS_MIN);
        ADD(COLUMN_STATISTIC, "mean", .statistic = TMR_STAT_PROCESS_MEAN);
        ADD(COLUMN_STATISTIC, "max", .statistic = TMR_STAT_PROCESS_MAX);
        ADD(COLUMN_WHOLE_NUMBER, has_ranks ? "slowest rank" : "slowest pid",
            .statistic = TMR_STAT_SLOWEST_PROCESS);
    } else if (threaded) {
        ADD(COLUMN_STATISTIC, "slowest", .statistic = TMR_STAT_THREAD_MAX);
    }
    if (merged || threaded)
        ADD(COLUMN_IMBALANCE, "imbalance");
    return next;
}

static bool covers_some_laps(const tmr_profile_node *node, const struct value *value) {
    return value_has(value, TMR_STAT_COUNT) && value->partial &&
           value_at(value, TMR_STAT_COUNT) < (double)node->laps;
}

/* Of the metrics that count a node's own work, the first with a sum that lacks some laps. */
static const struct profile_metric *first_to_miss_laps(const tmr_profile *profile,
                                                       const tmr_profile_node *node) {
    const struct profile_metric *first = NULL;
    while ((node = next_parents_first(node))) {
        for (const struct value *value = node->values; value; value = value->next) {
            const struct profile_metric *metric = value->metric;
            if (covers_some_laps(node, value) && metric->kind == TMR_EXCLUSIVE &&
                !is_time(metric) && profile_lists(profile, metric) &&
                (!first || metric->number < first->number))
                first = metric;
        }
    }
    return first;
}

static bool is_stall_reason(const struct profile_metric *metric) {
    for (size_t i = 0; i < STALL_REASONS; i++)
        if (strcmp(metric->name, STALLS[i].metric) == 0)
            return true;
    return false;
}

static struct column *add_statistics(struct column *next, const struct profile_metric *metric,
                                     unsigned statistics, bool is_of_gpu) {
    static const struct {
        tmr_statistic statistic;
        const char *titles[2];
    } all[] = {
        {TMR_STAT_MIN, {"lap min", "gpu min"}},         {TMR_STAT_MEAN, {"lap mean", "gpu mean"}},
        {TMR_STAT_P50, {"lap p50", "gpu p50"}},         {TMR_STAT_P90, {"lap p90", "gpu p90"}},
        {TMR_STAT_P99, {"lap p99", "gpu p99"}},         {TMR_STAT_MAX, {"lap max", "gpu max"}},
        {TMR_STAT_STDDEV, {"lap stddev", "gpu stddev"}}};
    for (size_t i = 0; metric && i < COUNT_OF(all); i++)
        if (statistics & STATISTIC_BIT(all[i].statistic))
            *next++ = (struct column){COLUMN_STATISTIC, all[i].titles[is_of_gpu], .metric = metric,
                                      .statistic = all[i].statistic, .is_asked_for = true};
    return next;
}

/* Those that follow a metric's own column. */
static struct column *add_derived_columns(struct column *next, const tmr_profile *profile,
                                          const tmr_profile_node *root,
                                          const struct profile_metric *metric, bool flat,
                                          unsigned statistics) {
    const struct profile_metric *gpu_time = profile_find_metric(profile, "gpu_time");
    if (metric == gpu_time || strcmp(metric->name, "sampled_time") == 0)
        *next++ = (struct column){COLUMN_PART, metric == gpu_time ? "gpu%" : "cpu%",
                                  .metric = metric, .total_of_roots = total_of(root, metric->name)};
    if (strcmp(metric->name, "sampled_time") == 0 && !flat)
        *next++ = (struct column){COLUMN_STATISTIC, "cpu_self", .metric = metric,
                                  .statistic = TMR_STAT_SELF};
    if (metric == gpu_time)
        next = add_statistics(next, metric, statistics, true);
    if (strcmp(metric->name, GPU_SAMPLES_METRIC) == 0)
        *next++ = (struct column){COLUMN_STALL, "mostly", .metric = metric};
    if (gpu_time && strcmp(metric->name, "gpu_bytes") == 0)
        *next++ =
            (struct column){COLUMN_BANDWIDTH, "bandwidth", .metric = metric, .time = gpu_time};
    return next;
}

bool columns_make(struct columns *columns, const tmr_profile *profile, const struct entry *root,
                  bool flat, unsigned statistics) {
    struct column *next = calloc(MOST_DERIVED_COLUMNS + profile->listed_count, sizeof *next);
    if (!(columns->list = next))
        return false;
    const struct profile_metric *wall = profile_find_metric(profile, "wall_clock");
    *next++ = (struct column){.type = COLUMN_LAPS, .title = "laps"};
    next = add_statistics(add_wall_columns(next, profile, root, flat), wall, statistics, false);
    const struct profile_metric *samples = profile_find_metric(profile, GPU_SAMPLES_METRIC);
    const struct profile_metric *misses_laps = first_to_miss_laps(profile, root->node);
    for (size_t i = 0; i < profile->listed_count; i++) {
        const struct profile_metric *metric = profile->metrics[i];
        if (misses_laps && misses_laps->number == i)
            *next++ = (struct column){COLUMN_COVERED, "laps covered", .metric = metric};
        bool named = quantity_shows_unit(metric->unit) || strstr(metric->name, metric->unit);
        if (metric != wall && !(samples && is_stall_reason(metric)))
            *next++ = (struct column){
                COLUMN_STATISTIC, metric->name, named ? NULL : metric->unit, metric,
                .statistic = metric->kind == TMR_GAUGE ? TMR_STAT_MEAN : TMR_STAT_SUM};
        next = add_derived_columns(next, profile, root->node, metric, flat, statistics);
    }
    columns->count = (size_t)(next - columns->list);
    return true;
}

/* Up to the last mark that fits, or else the first. */
static size_t line_length(const char *title) {
    size_t length = 0;
    for (size_t next = 0; title[length] && (length == 0 || next <= TITLE_LINE);) {
        length = next;
        next += strcspn(title + next, "_. ");
        next += strspn(title + next, "_. ");
    }
    return length;
}

void column_add_title(struct buffer *text, const struct column *column, size_t line) {
    struct buffer whole = {0};
    utf8_add_printable(&whole, column->title);
    if (column->unit) {
        buffer_add(&whole, " (");
        utf8_add_printable(&whole, column->unit);
        buffer_add(&whole, ")");
    }
    const char *rest = buffer_text(&whole);
    size_t length = whole.length <= LONGEST_WHOLE_TITLE ? whole.length : line_length(rest);
    for (; line > 0; line--) {
        rest += length;
        length = line_length(rest);
    }
    buffer_add_bytes(text, rest, length);
    text->failed |= whole.failed;
    buffer_release(&whole);
}

static void add_share(struct buffer *text, const struct column *column, double part) {
    if (column->total_of_roots > 0)
        buffer_format(text, "%.1f%%", 100 * part / column->total_of_roots);
}

/* Only for a node's own work, and only if every lap has both values. */
static void add_bandwidth(struct buffer *text, const struct value *bytes, const struct value *time,
                          bool unicode) {
    if (value_has(bytes, TMR_STAT_SELF) && value_has(time, TMR_STAT_SELF) &&
        value_at(time, TMR_STAT_SELF) > 0 &&
        value_at(bytes, TMR_STAT_COUNT) == value_at(time, TMR_STAT_COUNT))
        quantity_add(text, 1e9 * value_at(bytes, TMR_STAT_SELF) / value_at(time, TMR_STAT_SELF),
                     "bytes/s", unicode);
}

static void add_commonest_stall(struct buffer *text, const tmr_profile_node *node,
                                const struct value *samples) {
    enum stall_reason reason = commonest_stall(node);
    double most = node_sum(node, STALLS[reason].metric);
    if (most > 0 && value_has(samples, TMR_STAT_SUM) && value_at(samples, TMR_STAT_SUM) > 0)
        buffer_format(text, "%s %3.0f%%", STALLS[reason].words,
                      100 * most / value_at(samples, TMR_STAT_SUM));
}

/* Over the processes if there are several, and otherwise over the threads; NaN for one. */
static double value_imbalance(const struct value *value) {
    if (value_has(value, TMR_STAT_IMBALANCE) && value_at(value, TMR_STAT_PROCESSES) > 1)
        return value_at(value, TMR_STAT_IMBALANCE);
    double threads = value_at(value, TMR_STAT_THREADS);
    if (!value_has(value, TMR_STAT_THREAD_MAX) || threads <= 1)
        return NAN;
    return value_at(value, TMR_STAT_THREAD_MAX) * threads / value_at(value, TMR_STAT_SUM) - 1;
}

/* A third more than the mean. */
bool column_cell_stands_out(const struct column *column, const tmr_profile_node *node) {
    const struct value *value = value_find(node, column->metric);
    return column->type == COLUMN_IMBALANCE && value && value_imbalance(value) >= 1.0 / 3;
}

void column_add_cell(struct buffer *text, const struct column *column, const struct row *row,
                     bool unicode) {
    const tmr_profile_node *node = row->node;
    const struct value *value = value_find(node, column->metric);
    if (column->type == COLUMN_LAPS && node->laps > 0)
        quantity_add_count(text, node->laps);
    if (!value || !value->present)
        return;
    if ((column->type == COLUMN_SHARE || column->type == COLUMN_SELF_SHARE) && !value->partial &&
        !node_is_kind(node, KIND_SPAN))
        add_share(text, column, row->work);
    if (column->type == COLUMN_PART && !value->partial && value_has(value, TMR_STAT_SUM))
        add_share(text, column, value_at(value, TMR_STAT_SUM));
    if (column->type == COLUMN_BANDWIDTH)
        add_bandwidth(text, value, value_find(node, column->time), unicode);
    if (column->type == COLUMN_STALL)
        add_commonest_stall(text, node, value);
    if (column->type == COLUMN_COVERED && covers_some_laps(node, value))
        quantity_add_count(text, (uint64_t)value_at(value, TMR_STAT_COUNT));
    if (column->type == COLUMN_IMBALANCE && isfinite(value_imbalance(value)))
        buffer_format(text, "%.0f%%", 100 * value_imbalance(value));
    if (column->type == COLUMN_WHOLE_NUMBER && value_has(value, column->statistic))
        buffer_format(text, "%.0f", value_at(value, column->statistic));
    if (column->type == COLUMN_STATISTIC && value_has(value, column->statistic)) {
        buffer_add(text, value->partial ? ">" : "");
        quantity_add(text, value_at(value, column->statistic), column->metric->unit, unicode);
    }
}
