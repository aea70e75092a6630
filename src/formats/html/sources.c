#include "formats/html/sources.h"

#include "profile/host.h"
#include "profile/processes.h"
#include "profile/stalls.h"
#include "profile/timestamp.h"
#include "storage/name.h"
#include "support/clock.h"
#include "support/words.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BOM "\xef\xbb\xbf"

enum {
    LINES_AROUND = 5,
    LONGEST_LINE = 400
};

struct line_key {
    char text[24];
};

static struct line_key key_of(long line) {
    struct line_key key;
    (void)snprintf(key.text, sizeof key.text, "%ld", line);
    return key;
}

/* ---- Which lines are wanted. Each is null until it is read. ---- */

static bool want_lines_of(json_t *files, const tmr_profile_node *node) {
    const struct note *file = notes_find(node->notes, NOTE_TEXT, "file");
    const struct note *line = notes_find(node->notes, NOTE_NUMBER, "line");
    if (strcmp(node->kind, KIND_LINE) != 0 || !value_named(node, GPU_SAMPLES_METRIC) || !file ||
        !line || !(line->number >= 1 && line->number <= UINT32_MAX))
        return true;
    json_t *lines = json_object_within(json_object_within(files, file->text), "lines");
    bool added = lines != NULL;
    for (long i = -LINES_AROUND; i <= LINES_AROUND && added; i++)
        added = json_object_set_new(lines, key_of((long)line->number + i).text, json_null()) == 0;
    return added;
}

/* ---- Reading ---- */

static void fill_lines(json_t *lines, FILE *stream) {
    char *text = NULL;
    size_t room = 0;
    for (long number = 1; getline(&text, &room, stream) >= 0; number++) {
        if (!json_object_get(lines, key_of(number).text))
            continue;
        size_t length = strcspn(text, "\r\n");
        text[length < LONGEST_LINE ? length : LONGEST_LINE] = '\0';
        const char *start = text + (text_begins(text, BOM) ? strlen(BOM) : 0);
        json_object_set_new(lines, key_of(number).text, json_from_text(start));
    }
    free(text);
}

/* Gives NULL, or what the reader should know. */
static const char *read_file(const char *path, json_t *lines, double run_began) {
    struct stat status;
    if (stat(path, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode) || status.st_size == 0)
        return "It is no file of text";
    FILE *stream = fopen(path, "re");
    if (!stream)
        return strerror(errno);
    fill_lines(lines, stream);
    (void)fclose(stream);
    return (double)clock_nanoseconds(status.st_mtim) > run_began
               ? "It has been written since the run began, so its lines may have moved"
               : NULL;
}

json_t *sources_describe(const tmr_profile *profile) {
    json_t *sources = json_object();
    json_t *files = json_object_within(sources, "files");
    json_t *stalls = json_object_within(sources, "stalls");
    bool is_whole = files && stalls;
    for (size_t i = 0; i < STALL_REASONS && is_whole; i++)
        is_whole = json_object_set_new(stalls, STALLS[i].metric, json_string(STALLS[i].words)) == 0;
    for (const tmr_profile_node *node = profile->root;
         is_whole && (node = next_parents_first(node));)
        is_whole = want_lines_of(files, node);
    if (!is_whole) {
        json_decref(sources);
        return NULL;
    }
    double began = timestamp_nanoseconds(
        json_string_value(json_object_get(profile_process(profile), "began")));
    const char *path;
    json_t *file;
    json_object_foreach(files, path, file) {
        const char *remark = read_file(path, json_object_get(file, "lines"), began);
        if (remark)
            json_object_set_new(file, "remark", json_from_text(remark));
    }
    return sources;
}
