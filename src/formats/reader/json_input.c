#include "formats/reader/json_input.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    /* jansson copies all that it is given, though most values are short. */
    BYTES_AT_A_TIME = 128,
    /* Enough for the longest string, whose buffer jansson doubles as it goes. */
    MOST_VALUE_MEMORY = 8 * MOST_STRETCH_BYTES
};

static bool stop(struct json_input *in, enum input_fault fault, const char *detail) {
    if (!in->fault) {
        in->fault = fault == INPUT_INVALID && in->is_used_up ? INPUT_TRUNCATED : fault;
        (void)snprintf(in->detail, sizeof in->detail, "%s", detail);
    }
    return false;
}

/* ---- Bytes ---- */

static struct text_position position_after(const struct json_input *in, size_t length) {
    struct text_position position = in->position;
    const char *byte = in->window;
    const char *end = byte + length;
    for (const char *newline; (newline = memchr(byte, '\n', (size_t)(end - byte)));) {
        position = (struct text_position){position.line + 1, 1};
        byte = newline + 1;
    }
    for (; byte < end; byte++)
        position.column += (*byte & 0xc0) != 0x80;
    return position;
}

struct text_position json_input_position(const struct json_input *in) {
    struct text_position position = position_after(in, in->at);
    position.column -= position.column > 1;
    return position;
}

static bool refill(struct json_input *in) {
    if (in->fault || in->is_used_up)
        return false;
    in->position = position_after(in, in->end);
    in->offset += in->end;
    in->at = in->end = 0;
    if (in->offset - in->stretch > MOST_STRETCH_BYTES)
        return stop(in, INPUT_STRETCH_TOO_LONG, "");
    if (in->offset > MOST_FILE_BYTES)
        return stop(in, INPUT_TOO_LONG, "");
    in->end = fread(in->window, 1, sizeof in->window, in->stream);
    if (ferror(in->stream))
        return stop(in, INPUT_UNREADABLE, strerror(errno));
    in->is_used_up = in->end == 0;
    return !in->is_used_up;
}

int json_input_peek(struct json_input *in) {
    for (; !in->fault && (in->at < in->end || refill(in)); in->at++) {
        char byte = in->window[in->at];
        if (byte != ' ' && byte != '\n' && byte != '\r' && byte != '\t')
            return (unsigned char)byte;
    }
    return EOF;
}

static bool take(struct json_input *in, char byte) {
    bool is_next = json_input_peek(in) == byte;
    in->at += is_next;
    return is_next;
}

static bool stop_at_next_byte(struct json_input *in, const char *detail) {
    in->at += json_input_peek(in) != EOF;
    return stop(in, INPUT_INVALID, detail);
}

void json_input_expect_end(struct json_input *in) {
    if (json_input_peek(in) != EOF)
        stop_at_next_byte(in, "end of file expected");
}

void json_input_note_progress(struct json_input *in) {
    in->stretch = in->offset + in->at;
}

/* ---- Values ---- */

/* A jansson that the program shares keeps its own allocator. The next best guard is to see that
 * there is room for its buffer to double before it gets more bytes. */
static bool has_room_to_parse(struct json_input *in) {
    if (allocator_is_installed())
        return true;
    void *volatile room = malloc(4 * (in->offset + in->at - in->value_offset) + sizeof in->window);
    bool has_room = room != NULL;
    free(room);
    return has_room || stop(in, INPUT_NO_MEMORY, "");
}

static size_t give_bytes(void *bytes, size_t most, void *context) {
    struct json_input *in = context;
    if ((in->at == in->end && !refill(in)) || !has_room_to_parse(in))
        return 0;
    size_t count = most < BYTES_AT_A_TIME ? most : BYTES_AT_A_TIME;
    if (count > in->end - in->at)
        count = in->end - in->at;
    memcpy(bytes, in->window + in->at, count);
    in->at += count;
    return count;
}

/* Integers are read as reals, since jansson refuses those past 2^63. */
static json_t *load(struct json_input *in, json_error_t *error) {
    if (setjmp(in->scratch.on_failure)) {
        stop(in, in->scratch.taken > in->scratch.most ? INPUT_STRETCH_TOO_LONG : INPUT_NO_MEMORY,
             "");
        return NULL;
    }
    return json_load_callback(give_bytes, in,
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES |
                                  JSON_DECODE_INT_AS_REAL,
                              error);
}

static enum input_fault fault_of(const json_error_t *error) {
    enum json_error_code code = json_error_code(error);
    if (code == json_error_out_of_memory || !*error->text)
        return INPUT_NO_MEMORY;
    return code == json_error_stack_overflow ? INPUT_TOO_DEEP : INPUT_INVALID;
}

static void release_value(struct json_input *in) {
    json_decref(in->value_to_release);
    in->value_to_release = NULL;
    scratch_clear(&in->scratch);
}

json_t *json_input_value(struct json_input *in) {
    if (in->fault)
        return NULL;
    release_value(in);
    in->value_is_due = false;
    in->value_offset = in->offset + in->at;
    json_error_t error;
    allocator_use(&in->scratch);
    json_t *value = load(in, &error);
    allocator_use(NULL);
    in->value_to_release = allocator_is_installed() ? NULL : value;
    if (in->fault)
        return NULL;
    /* Takes back what jansson was given but did not use. It asks for more only when it has used
     * all, so those bytes are still in the window. */
    uint64_t end = in->value_offset + (uint64_t)error.position;
    in->at = end > in->offset ? end - in->offset : 0;
    if (!value)
        stop(in, fault_of(&error), error.text);
    return value;
}

/* ---- Objects and arrays ---- */

size_t json_input_enter(struct json_input *in, char bracket) {
    if (!take(in, bracket))
        return 0;
    if (in->depth == MOST_NESTING)
        return stop(in, INPUT_TOO_DEEP, "");
    in->closers[in->depth++] = bracket == '{' ? '}' : ']';
    in->value_is_due = false;
    in->is_first_item = true;
    return in->depth;
}

static bool read_key(struct json_input *in) {
    if (json_input_peek(in) != '"')
        return stop_at_next_byte(in, "a key in double quotes expected");
    const char *key = json_string_value(json_input_value(in));
    if (!key)
        return false;
    buffer_truncate(&in->key, 0);
    buffer_add(&in->key, key);
    if (in->key.failed)
        return stop(in, INPUT_NO_MEMORY, "");
    return take(in, ':') || stop_at_next_byte(in, "':' expected");
}

/* To the innermost container's next item, or out of that container. */
static bool step(struct json_input *in) {
    bool in_object = in->closers[in->depth - 1] == '}';
    bool is_first = in->is_first_item;
    in->is_first_item = false;
    if (take(in, in->closers[in->depth - 1])) {
        in->depth--;
        return false;
    }
    if (!is_first && !take(in, ','))
        return stop_at_next_byte(in, in_object ? "',' or '}' expected" : "',' or ']' expected");
    in->value_is_due = !in_object || read_key(in);
    return in->value_is_due;
}

bool json_input_next(struct json_input *in, size_t depth) {
    while (!in->fault && (in->value_is_due || in->depth > depth)) {
        if (!in->value_is_due)
            (void)step(in);
        else if (!json_input_enter(in, '{') && !json_input_enter(in, '['))
            (void)json_input_value(in);
    }
    return !in->fault && in->depth == depth && step(in);
}

/* ---- The stream ---- */

struct json_input *json_input_new(FILE *stream) {
    struct json_input *in = calloc(1, sizeof *in);
    if (!in)
        return NULL;
    in->stream = stream;
    in->position = (struct text_position){1, 1};
    in->scratch.most = MOST_VALUE_MEMORY;
    struct stat status;
    if (fstat(fileno(stream), &status) == 0 && (uint64_t)status.st_size > MOST_FILE_BYTES)
        stop(in, INPUT_TOO_LONG, "");
    if (refill(in) && memcmp(in->window, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        in->at = strlen(BYTE_ORDER_MARK);
        in->position.column = 0; /* editors do not count the mark */
    }
    return in;
}

void json_input_free(struct json_input *in) {
    if (!in)
        return;
    release_value(in);
    buffer_release(&in->key);
    free(in);
}
