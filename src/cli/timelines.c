#include "cli/timelines.h"

#include "cli/cli.h"
#include "formats/json_stream.h"
#include "formats/reader/json_input.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>

#define MICROSECONDS_A_DAY 86400e6

enum {
    PID_LIMIT = 1 << 22 /* the kernel's; those above it are free to give out */
};

struct join {
    int count;
    char **files;
    struct head *heads;
    double first_day;
};

/* What changes in the events of one file. */
struct moves {
    double pid_shift, time_shift;
};

bool is_timeline(const char *path) {
    struct stat status;
    FILE *stream = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    struct json_input *in = stream ? json_input_new(stream) : NULL;
    bool is_array = in && json_input_peek(in) == '[';
    json_input_free(in);
    if (stream)
        (void)fclose(stream);
    return is_array;
}

/* A file that was cut short has the events before the cut. */
static void read_events(const char *path, void (*take)(void *context, json_t *event),
                        void *context) {
    FILE *stream = fopen(path, "r");
    if (!stream)
        die("cannot open %s: %s", path, strerror(errno));
    struct json_input *in = json_input_new(stream);
    need_memory(in);
    size_t depth = json_input_enter(in, '[');
    if (!depth)
        die("%s is not a timeline, as the first file is; merge profiles and timelines apart", path);
    for (json_t *event; json_input_next(in, depth) && (event = json_input_value(in));) {
        if (!json_is_object(event))
            die("%s: line %ju: an event is not an object", path,
                (uintmax_t)json_input_position(in).line);
        json_input_note_progress(in);
        take(context, event);
    }
    if (in->fault && in->fault != INPUT_TRUNCATED)
        die("%s: line %ju: not a timeline: %s", path, (uintmax_t)json_input_position(in).line,
            in->detail);
    json_input_free(in);
    (void)fclose(stream);
}

/* ---- The first event of each file names its process ---- */

struct head {
    bool is_read;
    double pid, day; /* from whose midnight its times count; NaN if it does not say */
};

static void take_head(void *context, json_t *event) {
    struct head *head = context;
    const json_t *day = json_object_get(json_object_get(event, "args"), "day");
    if (!head->is_read)
        *head = (struct head){true, json_number_value(json_object_get(event, "pid")),
                              json_is_number(day) ? json_number_value(day) : NAN};
}

/* ---- Writing ---- */

struct copy {
    struct json_stream out;
    struct moves moves;
};

static void put_member(struct copy *copy, const char *key, json_t *value) {
    struct json_stream *out = &copy->out;
    put_text_key(out, key);
    char text[128];
    if (json_is_number(value) && strcmp(key, "pid") == 0) {
        put_number(out, json_number_value(value) + copy->moves.pid_shift);
    } else if (json_is_number(value) && (strcmp(key, "ts") == 0 || strcmp(key, "dur") == 0)) {
        (void)snprintf(text, sizeof text, "%.3f",
                       json_number_value(value) + (*key == 't' ? copy->moves.time_shift : 0));
        put_bytes(out, text, strlen(text));
        out->after_item = true;
    } else if (strcmp(key, "id") == 0 && json_is_string(value)) { /* its upper half is the pid */
        (void)snprintf(text, sizeof text, "0x%llx",
                       strtoull(json_string_value(value), NULL, 16) +
                           ((unsigned long long)copy->moves.pid_shift << 32));
        put_text(out, text);
    } else if (json_is_number(value)) {
        put_number(out, json_number_value(value));
    } else {
        put_json(out, value);
    }
}

static void copy_event(void *context, json_t *event) {
    struct copy *copy = context;
    const char *key;
    json_t *value;
    begin_line(&copy->out, 0);
    open_with(&copy->out, "{");
    json_object_foreach(event, key, value) {
        put_member(copy, key, value);
    }
    close_with(&copy->out, "}");
}

static bool write_joined(const void *subject, FILE *stream) {
    const struct join *join = subject;
    const struct head *heads = join->heads;
    struct copy copy = {{stream}};
    open_with(&copy.out, "[");
    for (int i = 0; i < join->count; i++) {
        copy.moves =
            (struct moves){0, fmax(0, heads[i].day - join->first_day) * MICROSECONDS_A_DAY};
        for (int earlier = 0; earlier < i; earlier++)
            if (heads[earlier].pid == heads[i].pid) /* on another host */
                copy.moves.pid_shift = PID_LIMIT + i - heads[i].pid;
        read_events(join->files[i], copy_event, &copy);
    }
    close_with(&copy.out, "]\n");
    return json_stream_end(&copy.out);
}

/* All are read once before anything is written, since a bad one ends the command. */
void timelines_join(int count, char **files, const char *output) {
    struct join join = {count, files, calloc((size_t)count, sizeof *join.heads), NAN};
    need_memory(join.heads);
    for (int i = 0; i < count; i++) {
        join.heads[i].day = NAN;
        read_events(files[i], take_head, &join.heads[i]);
        join.first_day = fmin(join.first_day, join.heads[i].day);
    }
    write_output(output, write_joined, &join);
    free(join.heads);
}
