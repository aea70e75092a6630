#include "formats/label.h"

#include "support/utf8.h"
#include "support/words.h"

#include <locale.h>
#include <pthread.h>
#include <string.h>
#include <wchar.h>

#define ELLIPSIS "..."

static locale_t unicode_locale;

static void find_unicode_locale(void) {
    unicode_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
}

static size_t character_width(uint32_t code_point) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (code_point < 0x80)
        return 1;
    (void)pthread_once(&once, find_unicode_locale);
    locale_t previous = uselocale(unicode_locale);
    int width = wcwidth((wchar_t)code_point);
    (void)uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

/* Steps over one character and gives its width. */
static size_t advance(const char **text) {
    uint32_t code_point;
    size_t length = utf8_decode(*text, &code_point);
    *text += length ? length : 1;
    return character_width(code_point);
}

size_t label_width(const char *text) {
    size_t width = 0;
    while (*text)
        width += advance(&text);
    return width;
}

/* ---- Ways to shorten a signature, in place ---- */

static void cut(char *from, const char *to) {
    memmove(from, to, strlen(to) + 1);
}

static void drop_every(char *name, const char *noise) {
    for (char *at; (at = strstr(name, noise));)
        cut(at, at + strlen(noise));
}

static void drop_noise(char *name) {
    if (strncmp(name, "void ", strlen("void ")) == 0)
        cut(name, name + strlen("void "));
    drop_every(name, "(anonymous namespace)::");
}

/* A function's name may go on with "const", a line's number, or a remark in brackets. */
static void drop_parameters(char *name) {
    char *end = strrchr(name, ')');
    if (!end || (end[1] && !(end[1] == ':' && end[2] != ':') && !text_begins(end, ") const") &&
                 !text_begins(end, ") [")))
        return;
    char *at = end + 1;
    int depth = 0;
    do {
        at--;
        depth += (*at == ')') - (*at == '(');
    } while (depth > 0 && at > name);
    if (at > name)
        cut(at, end + 1);
}

static bool is_identifier(char c) {
    return c == '_' || (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static void drop_namespaces(char *name) {
    for (char *colons = name; (colons = strstr(colons, "::"));) {
        char *start = colons;
        while (start > name && is_identifier(start[-1]))
            start--;
        if (start < colons)
            cut(start, colons + 2);
        colons = start < colons ? start : colons + 2;
    }
}

/* Template arguments nested deeper than `kept` become "<>". */
static void drop_arguments_below(char *name, int kept) {
    int depth = 0;
    char *to = name;
    for (const char *from = name; *from; from++) {
        depth -= *from == '>';
        if (depth <= kept && !(*from == ' ' && from[1] == '>'))
            *to++ = *from;
        depth += *from == '<';
    }
    *to = '\0';
}

/* The first level of arguments often names what a generic kernel does, so it goes last. */
static void shorten_signature(char *name, size_t width) {
    drop_noise(name);
    if (label_width(name) > width)
        drop_parameters(name);
    if (label_width(name) > width)
        drop_namespaces(name);
    for (int kept = 2; kept > 0 && label_width(name) > width; kept--)
        drop_arguments_below(name, kept);
}

static void add_without_middle(struct buffer *text, const char *label, size_t width) {
    size_t left = label_width(label);
    if (left > width) {
        size_t tail = (width - strlen(ELLIPSIS)) / 3;
        size_t head = width - strlen(ELLIPSIS) - tail;
        const char *start = label;
        size_t shown = 0;
        for (const char *next = label; (shown += advance(&next)) <= head;)
            label = next;
        buffer_add_bytes(text, start, (size_t)(label - start));
        buffer_add(text, ELLIPSIS);
        for (left = label_width(label); left > tail;)
            left -= advance(&label);
    }
    buffer_add(text, label);
}

void label_add(struct buffer *text, const char *label, bool signature, size_t width) {
    struct buffer printable = {0};
    utf8_add_printable(&printable, *label ? label : "\"\"");
    if (signature && printable.bytes)
        shorten_signature(printable.bytes, width);
    add_without_middle(text, buffer_text(&printable), width);
    text->failed |= printable.failed;
    buffer_release(&printable);
}
