/* Loads a profile file. Unknown keys are ignored; a known key of the wrong type is an error. */
#include "formats/error.h"
#include "formats/json.h"
#include "private/libraries.h"
#include "profile/percentiles.h"
#include "support/buffer.h"
#include "support/guard.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Functions that give false or NULL have set `status`. */
struct reader {
    const char *path;
    tmr_error *error;
    tmr_status status;
    tmr_profile *profile;
    const char *label; /* of the node being read */
};

PRINTF_LIKE(2, 3) static bool refuse(struct reader *in, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    in->status = in->label ? fail(in->error, TMR_BAD_PROFILE, "%s: node \"%.60s\": %s", in->path,
                                  in->label, cause)
                           : fail(in->error, TMR_BAD_PROFILE, "%s: %s", in->path, cause);
    return false;
}

static bool allocated(struct reader *in, bool success) {
    if (!success)
        in->status = fail(in->error, TMR_NO_MEMORY, "%s: out of memory", in->path);
    return success;
}

/* ---- Members ---- */

static bool read_text(struct reader *in, const json_t *object, const char *key, const char **text) {
    const char *found = json_string_value(json_object_get(object, key));
    if (!found)
        return refuse(in, "\"%s\" is missing or is not a string", key);
    *text = arena_copy_text(&in->profile->arena, found);
    return allocated(in, *text);
}

static bool read_count(struct reader *in, const json_t *object, const char *key, uint64_t *count) {
    const json_t *found = json_object_get(object, key);
    double number = json_number_value(found);
    if (!json_is_number(found) || number < 0 || number >= 0x1p64 || number != floor(number))
        return refuse(in, "\"%s\" is missing or is not a count", key);
    *count = (uint64_t)number;
    return true;
}

static bool read_choice(struct reader *in, const json_t *object, const char *key,
                        const char *const *names, size_t count, size_t *choice) {
    const char *found = json_string_value(json_object_get(object, key));
    for (*choice = 0; found && *choice < count; ++*choice)
        if (strcmp(found, names[*choice]) == 0)
            return true;
    return refuse(in, "\"%s\" is missing or is not one such as \"%s\"", key, names[0]);
}

/* A member that is left out reads as empty. */
static bool read_optional(struct reader *in, const json_t *object, const char *key, json_type type,
                          json_t **member) {
    *member = json_object_get(object, key);
    return !*member || json_typeof(*member) == type ||
           refuse(in, "\"%s\" is not %s", key, type == JSON_ARRAY ? "an array" : "an object");
}

/* ---- Nodes ---- */

static bool read_label(struct reader *in, const json_t *json, const char **label) {
    if (!read_text(in, json, "name", label))
        return false;
    in->label = *label;
    if (!json_object_get(json, "name_hex"))
        return true;
    const char *hex = "";
    if (!read_text(in, json, "name_hex", &hex))
        return false;
    char *bytes = (char *)hex; /* our own copy, decoded in place */
    *label = bytes;
    for (; *hex; hex += 2) {
        char digits[] = {hex[0], hex[1], '\0'};
        if (strspn(digits, "0123456789abcdefABCDEF") != 2 || strcmp(digits, "00") == 0)
            return refuse(in, "\"name_hex\" is not the hex digits of a label");
        *bytes++ = (char)strtol(digits, NULL, 16);
    }
    *bytes = '\0';
    return true;
}

static const char *read_buckets(const json_t *pairs, struct bucket *buckets) {
    size_t i;
    const json_t *pair;
    json_array_foreach(pairs, i, pair) {
        double edge = json_number_value(json_array_get(pair, 0));
        double count = json_number_value(json_array_get(pair, 1));
        if (json_array_size(pair) != 2 || !json_is_number(json_array_get(pair, 0)) || count < 1 ||
            !is_exact_integer(count))
            return "has an item that is not a pair of an edge and a count from 1";
        buckets[i] = (struct bucket){bucket_of(edge), (uint64_t)count};
        if (bucket_edge(buckets[i].key) != edge)
            return "has a number that is no bucket's edge";
    }
    return NULL;
}

static bool read_histogram(struct reader *in, const json_t *pairs, struct value *value) {
    struct bucket *buckets = calloc(json_array_size(pairs) + 1, sizeof *buckets);
    if (!allocated(in, buckets))
        return false;
    const char *fault = json_is_array(pairs) ? read_buckets(pairs, buckets) : "is not an array";
    bool set =
        fault || percentiles_set(value, buckets, json_array_size(pairs), &in->profile->arena);
    free(buckets);
    if (!fault && set && !value_has(value, TMR_STAT_P50))
        fault = "does not add up to its \"count\", or lacks \"min\" and \"max\"";
    return fault ? refuse(in, "\"histogram\" of \"%.60s\" %s", value->metric->name, fault)
                 : allocated(in, set);
}

static bool read_value(struct reader *in, tmr_profile_node *node, const char *name, json_t *json) {
    const struct profile_metric *metric = profile_find_metric(in->profile, name);
    if (!metric)
        return refuse(in, "metric \"%.60s\" is not among the file's \"metrics\"", name);
    if (!json_is_object(json))
        return refuse(in, "metric \"%.60s\" is not an object", name);
    struct value *value = value_add(in->profile, node, metric, ALL_STATISTICS);
    if (!allocated(in, value))
        return false;
    for (tmr_statistic statistic = TMR_STAT_COUNT; statistic <= STAT_WEIGHT; statistic++) {
        const json_t *number = json_object_get(json, STATISTIC_KEYS[statistic]);
        if (json_is_number(number))
            value_set(value, statistic, json_number_value(number));
        else if (number && !json_is_null(number))
            return refuse(in, "\"%s\" of \"%.60s\" is not a number", STATISTIC_KEYS[statistic],
                          name);
    }
    value->partial = json_is_true(json_object_get(json, "partial"));
    value_complete(value);
    const json_t *histogram = json_object_get(json, "histogram");
    return !histogram || read_histogram(in, histogram, value);
}

static bool read_gaps(struct reader *in, const json_t *json, tmr_profile_node *node) {
    json_t *gaps;
    json_t *gap;
    size_t i;
    if (!read_optional(in, json, "gaps", JSON_ARRAY, &gaps))
        return false;
    json_array_foreach(gaps, i, gap) {
        if (!json_is_string(gap))
            return refuse(in, "a gap is not a string");
        const char *name = json_string_value(gap);
        const struct profile_metric *metric = profile_find_any_metric(in->profile, name);
        if (!metric)
            return refuse(in, "metric \"%.60s\" is not among the file's \"metrics\"", name);
        struct value *value = value_get(in->profile, node, metric);
        if (!allocated(in, value))
            return false;
        value->partial = true;
    }
    return true;
}

static bool read_values(struct reader *in, const json_t *json, tmr_profile_node *node) {
    json_t *values;
    json_t *value;
    const char *name;
    if (!read_optional(in, json, "metrics", JSON_OBJECT, &values))
        return false;
    json_object_foreach(values, name, value) {
        if (!read_value(in, node, name, value))
            return false;
    }
    return true;
}

static bool read_notes(struct reader *in, const json_t *json, tmr_profile_node *node) {
    json_t *flags;
    json_t *attributes;
    json_t *item;
    size_t i;
    const char *name;
    if (!read_optional(in, json, "flags", JSON_ARRAY, &flags) ||
        !read_optional(in, json, "attributes", JSON_OBJECT, &attributes))
        return false;
    json_array_foreach(flags, i, item) {
        if (!json_is_string(item))
            return refuse(in, "a flag is not a string");
        if (!allocated(in,
                       notes_add_flag(&node->notes, json_string_value(item), &in->profile->arena)))
            return false;
    }
    json_object_foreach(attributes, name, item) {
        if (!json_is_string(item) && !json_is_number(item))
            continue; /* of a later version */
        struct note note = {NULL, json_is_string(item) ? NOTE_TEXT : NOTE_NUMBER, name,
                            json_string_value(item), json_number_value(item)};
        if (!allocated(in, notes_add(&node->notes, &note, &in->profile->arena)))
            return false;
    }
    return true;
}

static tmr_profile_node *read_node(struct reader *in, const json_t *json,
                                   tmr_profile_node *parent) {
    tmr_profile_node *node = profile_add_node(in->profile, parent, NULL, NULL);
    bool read = allocated(in, node) && read_label(in, json, &node->label) &&
                read_text(in, json, "kind", &node->kind) &&
                read_count(in, json, "laps", &node->laps) && read_values(in, json, node) &&
                read_gaps(in, json, node) && read_notes(in, json, node);
    return read ? node : NULL;
}

/* jansson has bounded the depth already. */
static bool read_children(struct reader *in, const json_t *array, tmr_profile_node *parent) {
    size_t i;
    json_t *json;
    json_array_foreach(array, i, json) {
        in->label = NULL;
        tmr_profile_node *node = read_node(in, json, parent);
        json_t *children;
        if (!node || !read_optional(in, json, "children", JSON_ARRAY, &children) ||
            !read_children(in, children, node))
            return false;
    }
    in->label = NULL;
    return true;
}

static bool read_tree(struct reader *in, const json_t *owner, tmr_profile_node **root) {
    const json_t *tree = json_object_get(owner, "tree");
    if (!json_is_array(tree))
        return refuse(in, "\"tree\" is missing or is not an array");
    *root = profile_add_node(in->profile, NULL, "", "");
    return allocated(in, *root) && read_children(in, tree, *root);
}

/* ---- Sections ---- */

static bool read_header(struct reader *in, const json_t *file) {
    const char *format = json_string_value(json_object_get(file, "format"));
    if (!format || strcmp(format, FORMAT_NAME) != 0)
        return refuse(in, "not a tmr profile: it is JSON without \"format\": \"tmr\"");
    uint64_t version = 0;
    if (!read_count(in, file, "version", &version))
        return false;
    if (version > FORMAT_VERSION)
        return refuse(in, "format version %llu is newer than this tmr reads (%d); upgrade tmr",
                      (unsigned long long)version, FORMAT_VERSION);
    return version > 0 || refuse(in, "there is no format version 0");
}

static bool is_integer(const json_t *json) {
    return json_is_real(json) && is_exact_integer(json_real_value(json));
}

/* Every number was parsed as a real, since jansson refuses integers past 2^63. */
static void restore_integers(json_t *container) {
    size_t i;
    const char *key;
    json_t *item;
    json_array_foreach(container, i, item) {
        restore_integers(item);
        if (is_integer(item))
            json_array_set_new(container, i, json_integer((json_int_t)json_real_value(item)));
    }
    json_object_foreach(container, key, item) {
        restore_integers(item);
        if (is_integer(item))
            json_object_set_new(container, key, json_integer((json_int_t)json_real_value(item)));
    }
}

static bool read_description(struct reader *in, const json_t *file) {
    static const char *const keys[] = {"process", "hardware", "settings", "metadata", "tallies"};
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        json_t *section;
        if (!read_optional(in, file, keys[i], JSON_OBJECT, &section))
            return false;
        restore_integers(section);
        if (section && !allocated(in, !json_object_set(in->profile->description, keys[i], section)))
            return false;
    }
    return true;
}

static bool read_metrics(struct reader *in, const json_t *file, bool listed) {
    json_t *metrics;
    json_t *json;
    const char *key;
    if (!read_optional(in, file, listed ? "metrics" : "unmeasured_metrics", JSON_OBJECT, &metrics))
        return false;
    json_object_foreach(metrics, key, json) {
        const char *name = arena_copy_text(&in->profile->arena, key);
        const char *unit = NULL;
        size_t kind;
        if (!allocated(in, name) || !read_text(in, json, "unit", &unit) ||
            !read_choice(in, json, "kind", METRIC_KIND_NAMES, COUNT_OF(METRIC_KIND_NAMES), &kind) ||
            !allocated(in, profile_add_metric(in->profile, name, unit, (tmr_metric_kind)kind)))
            return false;
        if (listed)
            profile_list_metric(in->profile, profile_find_any_metric(in->profile, name));
    }
    return true;
}

static bool read_threads(struct reader *in, const json_t *file) {
    json_t *threads;
    json_t *json;
    size_t i;
    if (!read_optional(in, file, "threads", JSON_ARRAY, &threads))
        return false;
    json_array_foreach(threads, i, json) {
        tmr_profile_node *root = NULL;
        if (!read_tree(in, json, &root))
            return false;
        json_object_del(json, "tree");
        restore_integers(json);
        if (!allocated(in, profile_add_thread(in->profile, json_incref(json), root)))
            return false;
    }
    return true;
}

static bool read_diagnostics(struct reader *in, const json_t *file) {
    json_t *diagnostics;
    json_t *json;
    size_t i;
    if (!read_optional(in, file, "diagnostics", JSON_ARRAY, &diagnostics))
        return false;
    json_array_foreach(diagnostics, i, json) {
        struct profile_diagnostic entry = {0};
        const char *severity = "";
        if (!read_text(in, json, "severity", &severity) ||
            !read_text(in, json, "code", &entry.code) ||
            !read_text(in, json, "message", &entry.message) ||
            !read_count(in, json, "count", &entry.count))
            return false;
        entry.severity =
            strcmp(severity, SEVERITY_NAMES[TMR_CRITICAL]) == 0 ? TMR_CRITICAL : TMR_WARNING;
        if (!allocated(in, profile_add_diagnostic(in->profile, &entry)))
            return false;
    }
    return true;
}

/* ---- The file ---- */

/* Skips a UTF-8 byte order mark and spaces, and refuses at once what cannot be a profile. */
static bool find_opening_brace(struct reader *in, FILE *stream) {
    int first = getc(stream);
    if (first == 0xef && getc(stream) == 0xbb && getc(stream) == 0xbf)
        first = getc(stream);
    while (first == ' ' || first == '\t' || first == '\r' || first == '\n')
        first = getc(stream);
    if (first == '{')
        return ungetc(first, stream) != EOF;
    if (first == EOF)
        return refuse(in, "the file is empty");
    if (first == 0xff || first == 0xfe)
        return refuse(in, "the file is UTF-16; save it as UTF-8");
    if (first == 0x1f)
        return refuse(in, "the file is compressed; unpack it first");
    return refuse(in, "not a tmr profile: it does not begin with a JSON object");
}

static void explain(struct reader *in, const json_error_t *error, bool at_end) {
    enum json_error_code code = json_error_code(error);
    if (code == json_error_out_of_memory || errno == ENOMEM)
        allocated(in, false);
    else if (code == json_error_stack_overflow)
        refuse(in, "the tree is too deep: at most about 1,000 levels can be read");
    else if (code == json_error_premature_end_of_input || at_end)
        refuse(in, "the file is truncated: it ends in line %d, in the middle of the JSON",
               error->line);
    else
        refuse(in, "invalid JSON in line %d, column %d: %s", error->line, error->column,
               error->text);
}

static tmr_status cannot_read(const char *path, tmr_error *error) {
    return fail(error, TMR_IO_ERROR, "cannot read %s: %s", path, strerror(errno));
}

struct source {
    FILE *stream;
    bool is_used_up; /* the parser has asked for more than there is */
};

static size_t read_more(void *bytes, size_t most, void *context) {
    struct source *source = context;
    size_t count = fread(bytes, 1, most, source->stream);
    source->is_used_up = count == 0;
    return count;
}

static json_t *parse(struct reader *in, FILE *stream) {
    json_t *file = NULL;
    if (find_opening_brace(in, stream)) {
        json_error_t error;
        struct source source = {stream};
        errno = 0;
        file = json_load_callback(read_more, &source,
                                  JSON_REJECT_DUPLICATES | JSON_DECODE_INT_AS_REAL, &error);
        if (!file)
            explain(in, &error, source.is_used_up);
    }
    if (ferror(stream))
        in->status = cannot_read(in->path, in->error);
    return file;
}

tmr_status json_read(FILE *stream, const char *name, tmr_profile **profile, tmr_error *error) {
    const char *no_jansson = private_libraries_load()->no_jansson;
    if (no_jansson)
        return fail(error, TMR_UNAVAILABLE, "cannot read %s without jansson: %s", name, no_jansson);
    struct reader in = {.path = name, .error = error, .profile = profile_new()};
    json_t *file = allocated(&in, in.profile) ? parse(&in, stream) : NULL;
    if (file && read_header(&in, file) && read_description(&in, file) &&
        read_metrics(&in, file, true) && read_metrics(&in, file, false) &&
        read_tree(&in, file, &in.profile->root) && read_threads(&in, file) &&
        read_diagnostics(&in, file) && in.status == TMR_OK)
        *profile = in.profile;
    else
        tmr_profile_free(in.profile);
    json_decref(file);
    return in.status;
}

tmr_status tmr_profile_load(const char *path, tmr_profile **profile, tmr_error *error) {
    GUARD_IO();
    if (profile)
        *profile = NULL;
    if (!path || !profile)
        return fail(error, TMR_INVALID, "the path or the place for the profile is NULL");
    FILE *stream = fopen(path, "re");
    if (!stream)
        return cannot_read(path, error);
    tmr_status status = json_read(stream, path, profile, error);
    (void)fclose(stream);
    return status;
}
