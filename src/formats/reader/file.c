/* Loads a profile file, or says why it cannot. */
#include "formats/error.h"
#include "formats/reader/sections.h"
#include "formats/reader/tree.h"
#include "formats/reader/values.h"
#include "private/libraries.h"
#include "support/guard.h"

#include <errno.h>
#include <inttypes.h>

enum file_key {
    PROCESS,
    HARDWARE,
    SETTINGS,
    METADATA,
    TALLIES,
    DESCRIPTION_COUNT,
    FORMAT = DESCRIPTION_COUNT,
    VERSION,
    METRICS,
    UNMEASURED_METRICS,
    TREE,
    THREADS,
    DIAGNOSTICS
};

static const char *const FILE_KEYS[] = {
    "process", "hardware",           "settings", "metadata", "tallies",     "format", "version",
    "metrics", "unmeasured_metrics", "tree",     "threads",  "diagnostics", NULL};

/* ---- What kind of file it is ---- */

/* That it is no profile, or of another version, explains whatever else was wrong. */
static bool refuse_file(struct reader *in, const char *cause) {
    in->status = TMR_BAD_PROFILE;
    in->node = NULL;
    in->position.line = 0;
    (void)snprintf(in->cause, sizeof in->cause, "%s", cause);
    return false;
}

static size_t enter_file(struct reader *in) {
    int first = json_input_peek(in->input);
    if (first == '{' || in->input->fault)
        return json_input_enter(in->input, '{');
    if (first == EOF)
        return refuse_file(in, "the file is empty");
    if (first == 0xff || first == 0xfe)
        return refuse_file(in, "the file is UTF-16; save it as UTF-8");
    if (first == 0x1f)
        return refuse_file(in, "the file is compressed; unpack it first");
    return refuse_file(in, "not a tmr profile: it does not begin with a JSON object");
}

static bool check_format(struct reader *in, const json_t *json) {
    const char *format = json_string_value(json);
    return !in->input->fault &&
           ((format && strcmp(format, FORMAT_NAME) == 0) ||
            refuse_file(in, "not a tmr profile: it is JSON without \"format\": \"tmr\""));
}

static void check_version(struct reader *in, const json_t *json) {
    uint64_t version = 0;
    if (!reader_count(in, json, "version", &version) || version == FORMAT_VERSION)
        return;
    char newer[128];
    (void)snprintf(newer, sizeof newer,
                   "format version %" PRIu64 " is newer than this tmr reads (%d); upgrade tmr",
                   version, FORMAT_VERSION);
    refuse_file(in, version > 0 ? newer : "there is no format version 0");
}

/* ---- Its members ---- */

static void read_section(struct reader *in, enum file_key key, json_t **descriptions) {
    if (key < DESCRIPTION_COUNT)
        descriptions[key] = read_description(in, FILE_KEYS[key]);
    else if (key == METRICS || key == UNMEASURED_METRICS)
        (void)read_metrics(in, FILE_KEYS[key], key == METRICS);
    else if (key == TREE)
        in->profile->root = read_tree(in);
    else if (key == THREADS)
        (void)read_threads(in);
    else
        (void)read_diagnostics(in);
}

/* After an error it reads on as far as the format and the version, which sorted keys put last. */
static bool is_worth_reading_on(const struct reader *in, const struct members *members) {
    bool knows_kind = members_had(members, FORMAT) && members_had(members, VERSION);
    return in->status == TMR_OK || (in->status == TMR_BAD_PROFILE && !knows_kind);
}

static void read_members(struct reader *in, json_t **descriptions) {
    struct members members = {enter_file(in), FILE_KEYS};
    if (!members.depth)
        return;
    while (is_worth_reading_on(in, &members) && reader_next_member(in, &members)) {
        if (members.key == FORMAT && !check_format(in, json_input_value(in->input)))
            return;
        if (members.key == VERSION)
            check_version(in, json_input_value(in->input));
        else if (members.key != FORMAT && reader_is_fine(in))
            read_section(in, (enum file_key)members.key, descriptions);
    }
    if (!members_had(&members, FORMAT) && in->status != TMR_NO_MEMORY)
        (void)check_format(in, NULL);
    if (!members_had(&members, VERSION))
        check_version(in, NULL);
    if (!members_had(&members, TREE))
        reader_refuse(in, "\"tree\" is missing");
}

static bool read_file(struct reader *in) {
    json_t *descriptions[DESCRIPTION_COUNT] = {0};
    read_members(in, descriptions);
    for (size_t i = 0; i < DESCRIPTION_COUNT; i++) /* in one order, whatever the file's */
        if (descriptions[i])
            reader_allocated(in, json_object_set_new(in->profile->description, FILE_KEYS[i],
                                                     descriptions[i]) == 0);
    if (reader_is_fine(in))
        json_input_expect_end(in->input);
    bool whole = reader_is_fine(in) && complete_values(in, in->profile->root);
    for (const struct profile_thread *thread = in->profile->threads; whole && thread;
         thread = thread->next)
        whole = complete_values(in, thread->root);
    return whole;
}

/* ---- Errors ---- */

#define LINE_AND_COLUMN "line %" PRIu64 ", column %" PRIu64

static tmr_status cannot_read(const char *name, const char *cause, tmr_error *error) {
    return fail(error, TMR_IO_ERROR, "cannot read %s: %s", name, cause);
}

static tmr_status explain_input(const struct json_input *input, const char *name,
                                tmr_error *error) {
    struct text_position at = json_input_position(input);
    switch (input->fault) {
    case INPUT_UNREADABLE:
        return cannot_read(name, input->detail, error);
    case INPUT_TRUNCATED:
        return fail(error, TMR_BAD_PROFILE,
                    "%s: the file is truncated: it ends in line %" PRIu64
                    ", in the middle of the JSON",
                    name, at.line);
    case INPUT_INVALID:
        return fail(error, TMR_BAD_PROFILE, "%s: invalid JSON in " LINE_AND_COLUMN ": %s", name,
                    at.line, at.column, input->detail);
    case INPUT_TOO_DEEP:
        return fail(error, TMR_BAD_PROFILE, "%s: the JSON is nested too deeply in " LINE_AND_COLUMN,
                    name, at.line, at.column);
    case INPUT_TOO_LONG:
        return fail(error, TMR_BAD_PROFILE, "%s: the file is too large: at most %d TiB can be read",
                    name, (int)(MOST_FILE_BYTES >> 40));
    case INPUT_STRETCH_TOO_LONG:
        return fail(
            error, TMR_BAD_PROFILE,
            "%s: too large for a tmr profile: a value, or what is ignored, goes past %d MiB "
            "of text or %d MiB of memory in " LINE_AND_COLUMN,
            name, MOST_STRETCH_BYTES >> 20, (int)(input->scratch.most >> 20), at.line, at.column);
    default:
        return TMR_NO_MEMORY;
    }
}

/* Being out of memory gets no text here, since writing it needs some. */
static tmr_status explain(const struct reader *in, const char *name, tmr_error *error) {
    if (in->status == TMR_NO_MEMORY)
        return TMR_NO_MEMORY;
    if (in->status == TMR_OK)
        return explain_input(in->input, name, error);
    char node[80] = "";
    char position[80] = "";
    if (in->node && in->node->label)
        (void)snprintf(node, sizeof node, "node \"%.60s\": ", in->node->label);
    if (in->position.line > 0)
        (void)snprintf(position, sizeof position, " (" LINE_AND_COLUMN ")", in->position.line,
                       in->position.column);
    return fail(error, in->status, "%s: %s%s%s", name, node, in->cause, position);
}

/* ---- Loading ---- */

tmr_status json_read(FILE *stream, const char *name, tmr_profile **profile, tmr_error *error) {
    const char *no_jansson = private_libraries_load()->no_jansson;
    if (no_jansson)
        return fail(error, TMR_UNAVAILABLE, "cannot read %s without jansson: %s", name, no_jansson);
    struct reader in = {json_input_new(stream), profile_new()};
    tmr_status status = TMR_NO_MEMORY;
    if (in.input && in.profile)
        status = read_file(&in) ? TMR_OK : explain(&in, name, error);
    json_input_free(in.input);
    index_release(&in.words);
    if (status == TMR_OK)
        *profile = in.profile;
    else
        tmr_profile_free(in.profile);
    return status == TMR_NO_MEMORY ? fail(error, status, "%s: out of memory", name) : status;
}

tmr_status tmr_profile_load(const char *path, tmr_profile **profile, tmr_error *error) {
    GUARD_IO();
    if (profile)
        *profile = NULL;
    if (!path || !profile)
        return fail(error, TMR_INVALID, "the path or the place for the profile is NULL");
    FILE *stream = fopen(path, "re");
    if (!stream)
        return cannot_read(path, strerror(errno), error);
    tmr_status status = json_read(stream, path, profile, error);
    (void)fclose(stream);
    return status;
}
