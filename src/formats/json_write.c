/* Writes a profile as JSON, one node a line. No tree of jansson's is built. */
#include "formats/error.h"
#include "formats/file.h"
#include "formats/json.h"
#include "formats/json_stream.h"
#include "profile/host.h"
#include "profile/percentiles.h"
#include "profile/rank_times.h"
#include "support/guard.h"
#include "support/index.h"
#include "support/utf8.h"

#include <stdlib.h>

struct writer {
    struct json_stream json;
    const tmr_profile *profile;
    struct index lookalikes;     /* the valid labels that a repaired one might equal */
    const struct value **values; /* room for one node's */
};

/* ---- Labels that are not UTF-8 ---- */

static uint32_t hash_label(const void *label) {
    return hash_text(label);
}

static bool same_label(const void *label, const void *wanted) {
    return strcmp(label, wanted) == 0;
}

static bool is_lookalike(const struct writer *out, const char *text) {
    return index_find(&out->lookalikes, hash_text(text), same_label, text) != NULL;
}

static void find_lookalikes(struct writer *out) {
    for (const tmr_profile_node *node = out->profile->root; (node = next_parents_first(node));)
        if (strstr(node->label, "\\x") && !is_lookalike(out, node->label))
            out->json.out_of_memory |=
                !index_add(&out->lookalikes, (void *)node->label, hash_label);
}

static void put_label(struct writer *out, const char *label) {
    if (utf8_is_valid(label)) {
        put_text_member(&out->json, "name", label);
        return;
    }
    struct buffer text = {0};
    utf8_add_repaired(&text, label);
    while (!text.failed && is_lookalike(out, buffer_text(&text)))
        buffer_add(&text, "\\~"); /* no repair ends like this */
    put_text_member(&out->json, "name", buffer_text(&text));

    buffer_truncate(&text, 0);
    for (; *label; label++)
        buffer_format(&text, "%02x", (unsigned char)*label);
    put_text_member(&out->json, "name_hex", buffer_text(&text));
    out->json.out_of_memory |= text.failed;
    buffer_release(&text);
}

/* ---- Trees ---- */

static bool is_implied(const struct value *value, tmr_statistic statistic) {
    if (statistic == TMR_STAT_THREADS || statistic == TMR_STAT_THREAD_MAX)
        return value_at(value, TMR_STAT_THREADS) <= 1;
    return statistic == TMR_STAT_MEAN && value->metric->kind != TMR_GAUGE;
}

static void put_histogram(struct writer *out, const struct histogram *histogram) {
    put_key(&out->json, "histogram");
    open_with(&out->json, "[");
    for (size_t i = 0; i < histogram->count; i++) {
        open_with(&out->json, "[");
        put_number(&out->json, bucket_edge(histogram->buckets[i].key));
        put_number(&out->json, (double)histogram->buckets[i].count);
        close_with(&out->json, "]");
    }
    close_with(&out->json, "]");
}

static void put_value(struct writer *out, const struct value *value) {
    put_text_key(&out->json, value->metric->name);
    open_with(&out->json, "{");
    for (tmr_statistic statistic = TMR_STAT_COUNT; statistic <= STAT_WEIGHT; statistic++)
        if (value_has(value, statistic) && !is_implied(value, statistic))
            put_number_member(&out->json, STATISTIC_KEYS[statistic], value_at(value, statistic));
    if (value->partial) {
        put_key(&out->json, "partial");
        put_json(&out->json, json_true());
    }
    if (value->histogram)
        put_histogram(out, value->histogram);
    close_with(&out->json, "}");
}

static int by_metric(const void *left, const void *right) {
    size_t a = (*(const struct value *const *)left)->metric->number;
    size_t b = (*(const struct value *const *)right)->metric->number;
    return (a > b) - (a < b);
}

/* Gaps have a key of their own, so that no reader meets a value without statistics. */
static void put_values(struct writer *out, const tmr_profile_node *node) {
    size_t count = 0;
    bool has_gaps = false;
    for (const struct value *value = node->values; value; value = value->next) {
        out->values[count++] = value;
        has_gaps |= value_is_gap(value);
    }
    qsort(out->values, count, sizeof(struct value *), by_metric);
    put_key(&out->json, "metrics");
    open_with(&out->json, "{");
    for (size_t i = 0; i < count; i++)
        if (out->values[i]->present)
            put_value(out, out->values[i]);
    close_with(&out->json, "}");
    if (!has_gaps)
        return;
    put_key(&out->json, "gaps");
    open_with(&out->json, "[");
    for (size_t i = 0; i < count; i++)
        if (value_is_gap(out->values[i]))
            put_text(&out->json, out->values[i]->metric->name);
    close_with(&out->json, "]");
}

static void put_notes(struct writer *out, const struct note *note, bool flags) {
    bool opened = false;
    for (; note; note = note->next) {
        if ((note->type == NOTE_FLAG) != flags)
            continue;
        if (!opened) {
            put_key(&out->json, flags ? "flags" : "attributes");
            open_with(&out->json, flags ? "[" : "{");
            opened = true;
        }
        if (!flags)
            put_text_key(&out->json, note->name);
        if (note->type == NOTE_NUMBER)
            put_number(&out->json, note->number);
        else
            put_text(&out->json, flags ? note->name : note->text);
    }
    if (opened)
        close_with(&out->json, flags ? "]" : "}");
}

/* Each run of consecutive ranks is a list: its first rank, and then their times. */
static void put_rank_times(struct writer *out, const struct rank_times *list) {
    put_key(&out->json, "rank_times");
    open_with(&out->json, "[");
    for (size_t i = 0; i < list->count;) {
        open_with(&out->json, "[");
        put_number(&out->json, list->times[i].rank);
        do
            put_number(&out->json, rintf(list->times[i].nanoseconds));
        while (++i < list->count && list->times[i].rank == list->times[i - 1].rank + 1);
        close_with(&out->json, "]");
    }
    close_with(&out->json, "]");
}

static void put_node_members(struct writer *out, const tmr_profile_node *node) {
    put_label(out, node->label);
    put_text_member(&out->json, "kind", node->kind);
    put_number_member(&out->json, "laps", (double)node->laps);
    put_notes(out, node->notes, true);
    put_notes(out, node->notes, false);
    put_values(out, node);
    if (node->rank_times)
        put_rank_times(out, node->rank_times);
}

static void put_tree(struct writer *out, const tmr_profile_node *root, size_t indent) {
    put_key(&out->json, "tree");
    open_with(&out->json, "[");
    for (const tmr_profile_node *node = root->first_child; node && !out->json.has_failed;) {
        begin_line(&out->json, indent);
        open_with(&out->json, "{");
        put_node_members(out, node);
        if (node->first_child) {
            put_key(&out->json, "children");
            open_with(&out->json, "[");
            indent++;
            node = node->first_child;
            continue;
        }
        close_with(&out->json, "}");
        for (; !node->next_sibling && node->parent != root; node = node->parent, indent--)
            close_with(&out->json, "]}");
        node = node->next_sibling;
    }
    close_with(&out->json, "]");
}

/* ---- The file ---- */

static void put_metric(struct writer *out, const struct profile_metric *metric) {
    begin_line(&out->json, 2);
    put_text_key(&out->json, metric->name);
    open_with(&out->json, "{");
    put_text_member(&out->json, "unit", metric->unit);
    put_text_member(&out->json, "kind", METRIC_KIND_NAMES[metric->kind]);
    close_with(&out->json, "}");
}

static void put_metrics(struct writer *out) {
    put_key(&out->json, "metrics");
    open_with(&out->json, "{");
    for (size_t i = 0; i < out->profile->listed_count; i++)
        put_metric(out, out->profile->metrics[i]);
    close_with(&out->json, "}");
}

static void put_unmeasured_metrics(struct writer *out) {
    bool opened = false;
    for (size_t i = out->profile->listed_count; i < out->profile->metric_count; i++) {
        if (!out->profile->metrics[i]->used)
            continue;
        if (!opened) {
            begin_line(&out->json, 1);
            put_key(&out->json, "unmeasured_metrics");
            open_with(&out->json, "{");
            opened = true;
        }
        put_metric(out, out->profile->metrics[i]);
    }
    if (opened)
        close_with(&out->json, "}");
}

static void put_threads(struct writer *out) {
    put_key(&out->json, "threads");
    open_with(&out->json, "[");
    for (const struct profile_thread *thread = out->profile->threads; thread;
         thread = thread->next) {
        begin_line(&out->json, 2);
        open_with(&out->json, "{");
        if (*thread->description)
            close_with(&out->json, thread->description);
        put_tree(out, thread->root, 3);
        close_with(&out->json, "}");
    }
    close_with(&out->json, "]");
}

static void put_diagnostics(struct writer *out) {
    put_key(&out->json, "diagnostics");
    open_with(&out->json, "[");
    for (const struct profile_diagnostic *entry = out->profile->diagnostics; entry;
         entry = entry->next) {
        begin_line(&out->json, 2);
        open_with(&out->json, "{");
        put_text_member(&out->json, "severity", SEVERITY_NAMES[entry->severity]);
        put_text_member(&out->json, "code", entry->code);
        put_number_member(&out->json, "count", (double)entry->count);
        put_text_member(&out->json, "message", entry->message);
        close_with(&out->json, "}");
    }
    close_with(&out->json, "]");
}

bool json_write(const void *subject, FILE *stream) {
    const tmr_profile *profile = subject;
    struct writer out = {{stream}, profile};
    if (!(out.values = malloc((profile->metric_count + 1) * sizeof(struct value *))))
        return false;
    find_lookalikes(&out);
    open_with(&out.json, "{");
    put_text_member(&out.json, "format", FORMAT_NAME);
    put_number_member(&out.json, "version", FORMAT_VERSION);
    put_members(&out.json, profile->description, 1);
    begin_line(&out.json, 1);
    put_metrics(&out);
    put_unmeasured_metrics(&out);
    begin_line(&out.json, 1);
    put_tree(&out, profile->root, 2);
    begin_line(&out.json, 1);
    put_threads(&out);
    begin_line(&out.json, 1);
    put_diagnostics(&out);
    close_with(&out.json, "}\n");
    free(out.values);
    index_release(&out.lookalikes);
    return json_stream_end(&out.json);
}

tmr_status tmr_profile_save(const tmr_profile *profile, const char *path, tmr_error *error) {
    GUARD_IO();
    if (!profile || !path)
        return fail(error, TMR_INVALID, "the profile or the path is NULL");
    return file_write(path, json_write, profile, error);
}
