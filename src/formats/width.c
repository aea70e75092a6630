#include "formats/width.h"

#include "support/utf8.h"

#include <locale.h>
#include <pthread.h>
#include <wchar.h>

static locale_t unicode_locale;

static void find_unicode_locale(void) {
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(uint32_t code_point) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, find_unicode_locale);
    locale_t previous = uselocale(unicode_locale);
    int width = wcwidth((wchar_t)code_point);
    (void)uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t width_advance(const char **text) {
    if ((unsigned char)**text < 0x80) {
        ++*text;
        return 1;
    }
    uint32_t code_point = 0;
    size_t length = utf8_decode(*text, &code_point);
    *text += length ? length : 1;
    return length ? character_width(code_point) : 1;
}

size_t label_width(const char *text) {
    size_t width = 0;
    while (*text)
        width += width_advance(&text);
    return width;
}

/* Gives the rest. */
static const char *add_start(struct buffer *text, const char *whole, size_t width) {
    const char *end = whole;
    size_t shown = 0;
    for (const char *next = end; *next && (shown += width_advance(&next)) <= width;)
        end = next;
    buffer_add_bytes(text, whole, (size_t)(end - whole));
    return end;
}

static void add_both_ends(struct buffer *text, const char *whole, size_t width, size_t tail) {
    if (label_width(whole) <= width || width <= ELLIPSIS_WIDTH) {
        (void)add_start(text, whole, width);
        return;
    }
    const char *rest = add_start(text, whole, width - ELLIPSIS_WIDTH - tail);
    for (size_t left = label_width(rest); left > tail;)
        left -= width_advance(&rest);
    buffer_add(text, ELLIPSIS);
    buffer_add(text, rest);
}

void add_without_middle(struct buffer *text, const char *whole, size_t width) {
    add_both_ends(text, whole, width, width > ELLIPSIS_WIDTH ? (width - ELLIPSIS_WIDTH) / 3 : 0);
}

void add_without_end(struct buffer *text, const char *whole, size_t width) {
    add_both_ends(text, whole, width, 0);
}
