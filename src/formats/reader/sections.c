#include "formats/reader/sections.h"

#include "formats/reader/tree.h"

/* A copy that outlasts the input's value, with its whole numbers as integers again. NULL if memory
 * runs out. */
static json_t *lasting_copy(json_t *json) {
    if (json_is_real(json) && is_exact_integer(json_real_value(json)))
        return json_integer((json_int_t)json_real_value(json));
    if (!json_is_array(json) && !json_is_object(json))
        return json_deep_copy(json);
    json_t *copy = json_is_array(json) ? json_array() : json_object();
    bool whole = true;
    size_t i;
    const char *key;
    json_t *item;
    json_array_foreach(json, i, item) {
        whole = whole && json_array_append_new(copy, lasting_copy(item)) == 0;
    }
    json_object_foreach(json, key, item) {
        whole = whole && json_object_set_new(copy, key, lasting_copy(item)) == 0;
    }
    if (whole)
        return copy;
    json_decref(copy);
    return NULL;
}

/* Member by member, since a program may have any amount of metadata. */
json_t *read_description(struct reader *in, const char *key) {
    size_t depth = reader_enter(in, key, '{');
    json_t *object = depth ? json_object() : NULL;
    bool is_whole = depth && reader_allocated(in, object);
    while (is_whole && json_input_next(in->input, depth)) {
        const char *name = buffer_text(&in->input->key);
        json_t *member = json_input_value(in->input);
        if (member && json_object_get(object, name))
            is_whole = reader_refuse(in, "duplicate key \"%.60s\" in \"%s\"", name, key);
        else if (member)
            is_whole =
                reader_allocated(in, json_object_set_new(object, name, lasting_copy(member)) == 0);
        json_input_note_progress(in->input);
    }
    if (is_whole && reader_is_fine(in))
        return object;
    json_decref(object);
    return NULL;
}

/* ---- Metrics ---- */

static bool declare(struct reader *in, struct profile_metric *metric, const json_t *json) {
    if (metric->unit)
        return reader_refuse(in, "duplicate metric \"%.60s\"", metric->name);
    if (!(metric->unit = reader_keep_text(in, json_object_get(json, "unit"), "unit")))
        return false;
    const char *kind = json_string_value(json_object_get(json, "kind"));
    for (size_t i = 0; kind && i < COUNT_OF(METRIC_KIND_NAMES); i++) {
        metric->kind = (tmr_metric_kind)i;
        if (strcmp(kind, METRIC_KIND_NAMES[i]) == 0)
            return true;
    }
    return reader_refuse(in, "\"kind\" is missing or is not one such as \"%s\"",
                         METRIC_KIND_NAMES[0]);
}

bool read_metrics(struct reader *in, const char *key, bool are_listed) {
    size_t depth = reader_enter(in, key, '{');
    while (depth && json_input_next(in->input, depth)) {
        struct profile_metric *metric = reader_metric(in, buffer_text(&in->input->key));
        if (!metric || !declare(in, metric, json_input_value(in->input)))
            return false;
        if (are_listed)
            profile_list_metric(in->profile, metric);
        json_input_note_progress(in->input);
    }
    in->has_all_metrics |= are_listed;
    return reader_is_fine(in);
}

/* ---- Threads ---- */

/* Every member but the tree describes the thread. */
static tmr_profile_node *read_thread_members(struct reader *in, json_t *description) {
    tmr_profile_node *root = NULL;
    size_t depth = json_input_enter(in->input, '{');
    if (!depth && json_input_value(in->input))
        reader_refuse(in, "a thread is not an object");
    while (reader_is_fine(in) && json_input_next(in->input, depth)) {
        const char *key = buffer_text(&in->input->key);
        bool is_tree = strcmp(key, "tree") == 0;
        if (is_tree ? root != NULL : json_object_get(description, key) != NULL)
            reader_refuse(in, "duplicate key \"%.60s\"", key);
        else if (is_tree)
            root = read_tree(in);
        else
            reader_allocated(in,
                             json_object_set_new(description, key,
                                                 lasting_copy(json_input_value(in->input))) == 0);
    }
    if (!root)
        reader_refuse(in, "a thread's \"tree\" is missing");
    return reader_is_fine(in) ? root : NULL;
}

bool read_threads(struct reader *in) {
    size_t depth = reader_enter(in, "threads", '[');
    while (reader_is_fine(in) && json_input_next(in->input, depth)) {
        json_input_note_progress(in->input);
        json_t *description = json_object();
        tmr_profile_node *root =
            reader_allocated(in, description) ? read_thread_members(in, description) : NULL;
        if (root)
            reader_allocated(in, profile_add_thread(in->profile, description, root));
        else
            json_decref(description);
    }
    return reader_is_fine(in);
}

/* ---- Diagnostics ---- */

static bool read_diagnostic(struct reader *in, const json_t *json) {
    struct profile_diagnostic entry = {0};
    const char *severity = reader_text(in, json_object_get(json, "severity"), "severity");
    if (!severity || !(entry.code = reader_keep_text(in, json_object_get(json, "code"), "code")) ||
        !(entry.message = reader_keep_text(in, json_object_get(json, "message"), "message")) ||
        !reader_count(in, json_object_get(json, "count"), "count", &entry.count))
        return false;
    entry.severity =
        strcmp(severity, SEVERITY_NAMES[TMR_CRITICAL]) == 0 ? TMR_CRITICAL : TMR_WARNING;
    json_input_note_progress(in->input);
    return reader_allocated(in, profile_add_diagnostic(in->profile, &entry));
}

bool read_diagnostics(struct reader *in) {
    size_t depth = reader_enter(in, "diagnostics", '[');
    while (depth && json_input_next(in->input, depth))
        if (!read_diagnostic(in, json_input_value(in->input)))
            return false;
    return reader_is_fine(in);
}
