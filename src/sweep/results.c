#include "sweep/results.h"

#include "core/settings.h"
#include "measure/thread.h"
#include "support/csv.h"
#include "support/guard.h"
#include "sweep/log.h"
#include "sweep/settings.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* ---- In the profile ---- */

tmr_node *results_node(const tmr_sweep *sweep) {
    struct buffer label = {0};
    buffer_format(&label, sweep->problem_size ? "%s (%" PRIu64 ")" : "%s", sweep->label,
                  sweep->problem_size);
    tmr_node *node =
        tmr_node_child(frame_node(thread_top(local.thread)), "sweep", buffer_text(&label));
    buffer_release(&label);
    return node;
}

static void record_trial(tmr_node *parent, const struct trial *trial, tmr_metric *metric) {
    char label[32];
    (void)snprintf(label, sizeof label, "%" PRIu32 " x %" PRIu32, trial->shape.blocks,
                   trial->shape.threads);
    tmr_node *node = tmr_node_child(parent, "trial", label);
    if (!node)
        return;
    struct buffer status = {0};
    trial_add_status(trial, &status);
    tmr_node_annotate_number(node, "blocks", trial->shape.blocks);
    tmr_node_annotate_number(node, "threads", trial->shape.threads);
    tmr_node_annotate_text(node, "status", buffer_text(&status));
    buffer_release(&status);
    if (trial->status >= TRIAL_WRONG)
        tmr_node_flag(node, trial->status == TRIAL_WRONG ? "wrong_result" : "failed");
    if (metric && !isnan(trial->milliseconds))
        tmr_node_record_total(node, metric, trial->milliseconds * 1e6, 1);
}

void results_record(tmr_node *node, const tmr_sweep *sweep, const struct space *space,
                    const struct trial *best) {
    if (!node)
        return;
    tmr_metric *metric = tmr_metric_get("trial_time", "ns", TMR_GAUGE);
    tmr_node_add_laps(node, 1);
    if (sweep->problem_size)
        tmr_node_annotate_number(node, "problem_size", (double)sweep->problem_size);
    if (best) {
        tmr_node_annotate_number(node, "best_blocks", best->shape.blocks);
        tmr_node_annotate_number(node, "best_threads", best->shape.threads);
        record_trial(node, best, metric);
    }
    for (const struct trial *trial = space->trials; trial < space->trials + space->count; trial++)
        if (trial != best)
            record_trial(node, trial, metric);
}

/* ---- In the log ---- */

static void add_features(struct buffer *text, const tmr_sweep *sweep) {
    if (sweep->problem_size)
        buffer_format(text, "problem_size=%" PRIu64 " ", sweep->problem_size);
    for (const tmr_feature *feature = sweep->features; feature && feature->name; feature++) {
        for (const char *letter = feature->name; *letter; letter++)
            buffer_add_bytes(text, *letter == ' ' || *letter == '=' ? "_" : letter, 1);
        buffer_format(text, "=%.15g ", feature->value);
    }
    buffer_truncate(text, text->length ? text->length - 1 : 0);
}

static void add_milliseconds(struct buffer *rows, double milliseconds) {
    if (!isnan(milliseconds))
        buffer_format(rows, "%.6f", milliseconds);
    buffer_add(rows, ",");
}

void results_log(const tmr_sweep *sweep, const struct space *space, const struct rig *rig,
                 const struct rig_facts *facts) {
    if (!setting_names_file(SWEEP_LOG_SETTING))
        return;
    GUARD_IO();
    struct buffer rows = {0};
    struct buffer field = {0};
    for (const struct trial *trial = space->trials; trial < space->trials + space->count; trial++) {
        csv_add_text(&rows, facts->kernel ? facts->kernel : sweep->label);
        buffer_add(&rows, ",");
        buffer_truncate(&field, 0);
        rigs()->add_features(rig, trial->shape, &field);
        add_features(&field, sweep);
        csv_add_text(&rows, buffer_text(&field));
        buffer_add(&rows, ",");
        csv_add_text(&rows, facts->device);
        buffer_format(&rows, ",%" PRIu32 ",%" PRIu32 ",", trial->shape.blocks,
                      trial->shape.threads);
        add_milliseconds(&rows, trial->milliseconds);
        add_milliseconds(&rows, trial->spread);
        buffer_truncate(&field, 0);
        trial_add_status(trial, &field);
        csv_add_text(&rows, buffer_text(&field));
        buffer_add(&rows, "\n");
    }
    rows.failed |= field.failed;
    sweep_log_append(setting_path(SWEEP_LOG_SETTING, WRITER_ANYONE), &rows);
    buffer_release(&rows);
    buffer_release(&field);
}
