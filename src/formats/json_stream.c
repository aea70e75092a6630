#include "formats/json_stream.h"

#include "formats/json.h"
#include "profile/host.h"

#include <stdlib.h>

void put_long_bytes(struct json_stream *out, const char *bytes, size_t length) {
    out->has_failed |= fwrite(out->bytes, 1, out->length, out->stream) < out->length ||
                       fwrite(bytes, 1, length, out->stream) < length;
    out->length = 0;
}

bool json_stream_end(struct json_stream *out) {
    put_long_bytes(out, "", 0);
    return !out->out_of_memory;
}

void begin_line(struct json_stream *out, size_t indent) {
    put(out, out->after_item ? ",\n" : "\n");
    while (indent-- > 0)
        put(out, " ");
    out->after_item = false;
}

static int put_dumped(const char *bytes, size_t length, void *out) {
    put_bytes(out, bytes, length);
    return 0;
}

void put_json(struct json_stream *out, const json_t *json) {
    open_with(out, "");
    out->out_of_memory |= json_dump_callback(json, put_dumped, out, JSON_ENCODE_ANY) != 0;
    close_with(out, "");
}

void put_new_json(struct json_stream *out, json_t *json) {
    put_json(out, json);
    json_decref(json);
}

void put_number(struct json_stream *out, double number) {
    if (!is_exact_integer(number)) {
        put_new_json(out, json_real(number));
        return;
    }
    char digits[24];
    char *first = digits + sizeof digits;
    uint64_t rest = (uint64_t)llabs((long long)number);
    do
        *--first = (char)('0' + rest % 10);
    while ((rest /= 10) > 0);
    open_with(out, number < 0 ? "-" : "");
    put_bytes(out, first, (size_t)(digits + sizeof digits - first));
    close_with(out, "");
}

static bool is_plain(char c) {
    return c >= ' ' && c <= '~' && c != '"' && c != '\\';
}

void put_text(struct json_stream *out, const char *text) {
    size_t length = 0;
    while (is_plain(text[length]))
        length++;
    if (text[length]) {
        put_new_json(out, json_from_text(text));
        return;
    }
    open_with(out, "\"");
    put_bytes(out, text, length);
    close_with(out, "\"");
}

void put_text_key(struct json_stream *out, const char *key) {
    put_text(out, key);
    put(out, ": ");
    out->after_item = false;
}

void put_members(struct json_stream *out, json_t *object, size_t indent) {
    const char *key;
    json_t *member;
    json_object_foreach(object, key, member) {
        begin_line(out, indent);
        put_text_key(out, key);
        put_json(out, member);
    }
}
