/* The recording half of <tmr/component.h>: metrics, values, notes and tool time. */
#include "core/diagnostics.h"
#include "measure/deductions.h"
#include "measure/followers.h"
#include "measure/peek.h"
#include "measure/thread.h"
#include "measure/tool_time.h"
#include "support/guard.h"

#include <math.h>

/* ---- Metrics ---- */

tmr_metric *tmr_metric_get(const char *name, const char *unit, tmr_metric_kind kind) {
    if (!name || !unit || (unsigned)kind > TMR_GAUGE) {
        (void)refuse_null(__func__);
        return NULL;
    }
    GUARD_THREAD();
    tmr_metric *metric = metric_intern(name, unit, kind);
    if (!metric && metric_count() == MOST_METRICS) {
        warn("too_many_metrics", "\"%.80s\" is left out: there are %d metrics already", name,
             MOST_METRICS);
    } else if (!metric) {
        (void)report_no_memory();
    } else if (metric->kind != kind || strcmp(metric->unit, unit) != 0) {
        diagnose_each(TMR_WARNING, "metric_conflict",
                      "metric \"%.80s\" exists already with another unit or kind", name);
        return NULL;
    } else {
        atomic_fetch_or(&metric->owners, components_starting_here());
    }
    return metric;
}

tmr_status tmr_metric_keep_histogram(tmr_metric *metric) {
    if (!metric)
        return refuse_null(__func__);
    store_relaxed(&metric->keeps_histogram, true);
    return TMR_OK;
}

tmr_status tmr_metric_set_sporadic(tmr_metric *metric) {
    if (!metric)
        return refuse_null(__func__);
    store_relaxed(&metric->sporadic, true);
    return TMR_OK;
}

/* ---- Values ---- */

static tmr_status check_node(const tmr_node *node, bool others_given, const char *function) {
    if (!node || !others_given) {
        (void)refuse_null(function);
        return TMR_INVALID;
    }
    if (local.peek)
        return TMR_UNAVAILABLE; /* a peek leaves no trace */
    /* A lap that ends as tmr is finalized is counted, so it must get its values. */
    return process_is_finalized() && node != local.thread->stopping ? TMR_FINALIZED : TMR_OK;
}

static tmr_status check_number(const char *name, double number) {
    if (isfinite(number))
        return TMR_OK;
    warn("not_finite", "a value of \"%.80s\" was NaN or infinite, and is left out", name);
    return TMR_INVALID;
}

static tmr_status status_of(bool stored) {
    return stored ? TMR_OK : report_no_memory();
}

static OUT_OF_LINE tmr_status record_own(tmr_node *node, const tmr_metric *metric, double value) {
    return status_of(node_record_own(node, metric, value));
}

ALWAYS_INLINE tmr_status record_in_stop(struct thread *thread, const tmr_metric *metric,
                                        double value) {
    size_t count = thread->last_record_count;
    if (LIKELY(count < MOST_LAST_RECORDS)) {
        thread->last_records[count].metric = metric;
        thread->last_records[count].value = value;
        thread->last_record_count = count + 1;
    }
    if (metric != &metric_wall_clock)
        return record_own(thread->stopping, metric, value);
    records_add(&thread->stopping->clock, value, true); /* within the write of the stop */
    return TMR_OK;
}

/* `given` is the caller's number, which must be finite. */
static OUT_OF_LINE tmr_status record(tmr_node *node, struct reading reading, double given,
                                     const char *function) {
    struct peek *peek = local.peek;
    if (peek && peek->node == node && reading.metric && isfinite(given) &&
        !reading.remarks.has_gap) {
        buffer_add_bytes(&peek->readings, (const char *)&reading, sizeof reading);
        return TMR_OK;
    }
    tmr_status status = check_node(node, reading.metric, function);
    if (status != TMR_OK || (status = check_number(reading.metric->name, given)) != TMR_OK)
        return status;
    GUARD_THREAD();
    struct thread *thread = local.thread;
    if (thread->ending && frame_node(thread->ending) == node)
        deductions_apply(thread->ending, &reading);
    bool is_plain = !reading.remarks.summed && !reading.remarks.has_gap;
    if (is_plain && node == thread->stopping)
        return record_in_stop(thread, reading.metric, reading.statistics.sum);
    if (is_plain && node->tree == &thread->tree && !tree_needs_clearing(node->tree))
        return record_own(node, reading.metric, reading.statistics.sum);
    return status_of(node_record_shared(node, &reading));
}

static OUT_OF_LINE tmr_status record_value(tmr_node *node, tmr_metric *metric, double value) {
    return record(node, reading_of(metric, value), value, "tmr_node_record");
}

tmr_status tmr_node_record(tmr_node *node, tmr_metric *metric, double value) {
    struct thread *thread = local.thread;
    if (UNLIKELY(node != thread->stopping || thread->ending || !node || !metric ||
                 !isfinite(value)))
        return record_value(node, metric, value);
    return record_in_stop(thread, metric, value);
}

tmr_status tmr_node_record_total(tmr_node *node, tmr_metric *metric, double total, uint64_t laps) {
    bool is_mean = metric && metric->kind == TMR_GAUGE && isfinite(total);
    struct statistics values = {.count = (double)laps,
                                .sum = is_mean ? total * (double)laps : total};
    return record(node, (struct reading){metric, values, {.summed = true}}, total, __func__);
}

tmr_status tmr_node_record_ratio(tmr_node *node, tmr_metric *metric, double numerator,
                                 double denominator, uint64_t laps) {
    if (metric && (metric->kind != TMR_GAUGE || denominator <= 0)) {
        warn("bad_ratio",
             "a ratio of \"%.80s\" is left out: it needs a gauge, and a positive denominator",
             metric->name);
        return TMR_INVALID;
    }
    double ratio = numerator / denominator;
    struct reading reading = {metric,
                              {.count = (double)laps, .sum = ratio * (double)laps},
                              {.summed = true, .is_ratio = true, numerator, denominator}};
    return record(node, reading, ratio + denominator, __func__);
}

tmr_status tmr_node_record_gap(tmr_node *node, tmr_metric *metric) {
    return record(node, (struct reading){metric, .remarks.has_gap = true}, 0, __func__);
}

tmr_status tmr_node_add_laps(tmr_node *node, uint64_t laps) {
    GUARD_THREAD();
    tmr_status status = check_node(node, true, __func__);
    return status != TMR_OK ? status : status_of(node_add_shared_laps(node, laps));
}

/* ---- Notes ---- */

static tmr_status add_note(tmr_node *node, const struct note *note, const char *function) {
    GUARD_THREAD();
    tmr_status status =
        check_node(node, note->name && (note->text || note->type != NOTE_TEXT), function);
    if (status != TMR_OK || (status = check_number(note->name, note->number)) != TMR_OK)
        return status;
    struct note keyed = *note;
    keyed.name = text_as_key(note->name);
    return status_of(keyed.name && node_add_note(node, &keyed));
}

tmr_status tmr_node_flag(tmr_node *node, const char *flag) {
    return add_note(node, &(struct note){.type = NOTE_FLAG, .name = flag}, __func__);
}

tmr_status tmr_node_annotate_number(tmr_node *node, const char *attribute, double number) {
    return add_note(node, &(struct note){.type = NOTE_NUMBER, .name = attribute, .number = number},
                    __func__);
}

tmr_status tmr_node_annotate_text(tmr_node *node, const char *attribute, const char *text) {
    return add_note(node, &(struct note){.type = NOTE_TEXT, .name = attribute, .text = text},
                    __func__);
}

tmr_status tmr_node_warn(tmr_node *node, const char *flag, const char *code, const char *format,
                         ...) {
    tmr_status status = code && format ? tmr_node_flag(node, flag) : TMR_INVALID;
    va_list arguments;
    va_start(arguments, format);
    if (status == TMR_OK)
        warn_of_node(node, code, format, arguments);
    va_end(arguments);
    return status;
}

/* ---- Tool time ---- */

tmr_status tmr_tool_time_add(tmr_node *node, uint64_t nanoseconds) {
    tmr_status status = check_node(node, true, __func__);
    if (status != TMR_OK)
        return status;
    GUARD_THREAD();
    thread_of_node(node)->tool_time += tool_time_note_wait(thread_of_node(node), nanoseconds);
    if (thread_is_attached() && local.thread != thread_of_node(node))
        local.thread->tool_time += tool_time_note_wait(local.thread, nanoseconds);
    followers_tell_of_tool_time(nanoseconds);
    return tmr_node_record(node, &metric_tool_time, (double)nanoseconds);
}

uint64_t tmr_tool_time(const tmr_node *node) {
    return LIKELY(node) ? load_relaxed(&thread_of_node(node)->tool_time) : 0;
}
