/* JSON written piece by piece. jansson encodes all that is not a whole number or plain ASCII. */
#ifndef TMR_FORMATS_JSON_STREAM_H
#define TMR_FORMATS_JSON_STREAM_H

#include <jansson.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

/* Start with only the stream set. */
struct json_stream {
    FILE *stream;
    bool after_item; /* the next item needs a comma */
    bool out_of_memory, has_failed;
    size_t length;
    char bytes[8192];
};

/* False if memory ran out. */
bool json_stream_end(struct json_stream *out);

void put_long_bytes(struct json_stream *out, const char *bytes, size_t length);

static inline void put_bytes(struct json_stream *out, const char *bytes, size_t length) {
    if (length > sizeof out->bytes - out->length) {
        put_long_bytes(out, bytes, length);
    } else {
        memcpy(out->bytes + out->length, bytes, length);
        out->length += length;
    }
}

static inline void put(struct json_stream *out, const char *text) {
    put_bytes(out, text, strlen(text));
}

static inline void open_with(struct json_stream *out, const char *bracket) {
    if (out->after_item)
        put(out, ", ");
    out->after_item = false;
    put(out, bracket);
}

static inline void close_with(struct json_stream *out, const char *bracket) {
    put(out, bracket);
    out->after_item = true;
}

/* For the format's own keys, which need no escapes. */
static inline void put_key(struct json_stream *out, const char *key) {
    open_with(out, "\"");
    put(out, key);
    put(out, "\": ");
}

void begin_line(struct json_stream *out, size_t indent);

void put_json(struct json_stream *out, const json_t *json);
void put_new_json(struct json_stream *out, json_t *json);
void put_number(struct json_stream *out, double number);

/* Any bytes. */
void put_text(struct json_stream *out, const char *text);
void put_text_key(struct json_stream *out, const char *key);

static inline void put_text_member(struct json_stream *out, const char *key, const char *text) {
    put_key(out, key);
    put_text(out, text);
}

static inline void put_number_member(struct json_stream *out, const char *key, double number) {
    put_key(out, key);
    put_number(out, number);
}

/* Leaves the member out if the number is not finite. */
static inline void put_known_number(struct json_stream *out, const char *key, double number) {
    if (isfinite(number))
        put_number_member(out, key, number);
}

/* Each on a line of its own. */
void put_members(struct json_stream *out, json_t *object, size_t indent);

#endif
