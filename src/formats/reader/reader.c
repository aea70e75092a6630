#include "formats/reader/reader.h"

bool reader_refuse(struct reader *in, const char *format, ...) {
    if (!reader_is_fine(in))
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(in->cause, sizeof in->cause, format, arguments);
    va_end(arguments);
    in->status = TMR_BAD_PROFILE;
    in->position = json_input_position(in->input);
    return false;
}

bool reader_allocated(struct reader *in, bool success) {
    if (!success && reader_is_fine(in))
        in->status = TMR_NO_MEMORY;
    return success;
}

size_t reader_enter(struct reader *in, const char *key, char bracket) {
    size_t depth = json_input_enter(in->input, bracket);
    if (!depth && json_input_value(in->input)) /* or else it is no JSON at all */
        reader_refuse(in, "\"%s\" is not %s", key, bracket == '[' ? "an array" : "an object");
    return depth;
}

bool reader_next_member(struct reader *in, struct members *members) {
    while (json_input_next(in->input, members->depth)) {
        const char *key = buffer_text(&in->input->key);
        for (members->key = 0; members->keys[members->key]; members->key++) {
            if (strcmp(key, members->keys[members->key]) != 0)
                continue;
            if (members_had(members, members->key))
                reader_refuse(in, "duplicate key \"%s\"", key);
            members->seen |= 1U << members->key;
            return true;
        }
    }
    return false;
}

const char *reader_text(struct reader *in, const json_t *json, const char *key) {
    const char *text = json_string_value(json);
    if (!text)
        reader_refuse(in, "\"%s\" is missing or is not a string", key);
    return text;
}

const char *reader_keep_text(struct reader *in, const json_t *json, const char *key) {
    const char *text = reader_text(in, json, key);
    const char *copy = text ? arena_copy_text(&in->profile->arena, text) : NULL;
    return reader_allocated(in, copy) ? copy : NULL;
}

bool reader_count(struct reader *in, const json_t *json, const char *key, uint64_t *count) {
    double number = json_number_value(json);
    if (!json_is_number(json) || number < 0 || number >= 0x1p64 || number != floor(number))
        return reader_refuse(in, "\"%s\" is missing or is not a count", key);
    *count = (uint64_t)number;
    return true;
}

struct profile_metric *reader_metric(struct reader *in, const char *name) {
    struct profile_metric *metric = profile_find_any_metric(in->profile, name);
    if (metric)
        return metric;
    if (in->profile->metric_count == MOST_PROFILE_METRICS) {
        reader_refuse(in, "too many metrics: at most %d can be read", MOST_PROFILE_METRICS);
        return NULL;
    }
    if ((name = arena_copy_text(&in->profile->arena, name)))
        metric = profile_add_metric(in->profile, name, NULL, TMR_GAUGE);
    return reader_allocated(in, metric) ? metric : NULL;
}
