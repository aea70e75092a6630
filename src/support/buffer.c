#include "support/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Lengthens the text and gives the new bytes to fill, or NULL. */
static char *extend(struct buffer *buffer, size_t extra) {
    size_t needed = buffer->length + extra + 1;
    if (buffer->failed)
        return NULL;
    if (!buffer->bytes || needed > buffer->capacity) {
        size_t capacity = 2 * needed + 64;
        char *bytes = realloc(buffer->bytes, capacity);
        if (!bytes) {
            buffer->failed = true;
            return NULL;
        }
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    buffer->length += extra;
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes + buffer->length - extra;
}

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length) {
    char *room = extend(buffer, length);
    if (room)
        memcpy(room, bytes, length);
}

void buffer_add(struct buffer *buffer, const char *text) {
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_repeat(struct buffer *buffer, char byte, size_t times) {
    char *room = extend(buffer, times);
    if (room)
        memset(room, byte, times);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    char *room = length >= 0 ? extend(buffer, (size_t)length) : NULL;
    if (room)
        (void)vsnprintf(room, (size_t)length + 1, format, again);
    va_end(again);
}

void buffer_format(struct buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(buffer, format, arguments);
    va_end(arguments);
}

const char *buffer_text(const struct buffer *buffer) {
    return buffer->bytes ? buffer->bytes : "";
}

void buffer_truncate(struct buffer *buffer, size_t length) {
    if (length < buffer->length) {
        buffer->length = length;
        buffer->bytes[length] = '\0';
    }
}

void buffer_drop_trailing_spaces(struct buffer *buffer) {
    while (buffer->length > 0 && buffer->bytes[buffer->length - 1] == ' ')
        buffer_truncate(buffer, buffer->length - 1);
}

void buffer_release(struct buffer *buffer) {
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
