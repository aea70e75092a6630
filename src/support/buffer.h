/* Text that grows. Running out of memory is remembered, so callers check once, at the end. */
#ifndef TMR_SUPPORT_BUFFER_H
#define TMR_SUPPORT_BUFFER_H

#include "support/compiler.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

/* All zeros is an empty buffer. */
struct buffer {
    char *bytes;
    size_t length, capacity;
    bool failed;
};

void buffer_add_bytes(struct buffer *buffer, const char *bytes, size_t length);
void buffer_add(struct buffer *buffer, const char *text);
void buffer_repeat(struct buffer *buffer, char byte, size_t times);
PRINTF_LIKE(2, 3) void buffer_format(struct buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vformat(struct buffer *buffer, const char *format, va_list arguments);

/* Never NULL; valid until the buffer changes. */
const char *buffer_text(const struct buffer *buffer);

void buffer_truncate(struct buffer *buffer, size_t length);
void buffer_drop_trailing_spaces(struct buffer *buffer);
void buffer_release(struct buffer *buffer);

#endif
