#include "formats/report/page.h"

#include "formats/width.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>

#define PLAIN "\033[0m"

enum {
    DEFAULT_WIDTH = 132,
    LEAST_WIDTH = 40,
    MOST_WIDTH = 10000,
    MOST_UNWRITTEN = 32 * 1024
};

static bool environment_is_utf8(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static size_t choose_width(size_t of_terminal) {
    const char *columns = getenv("COLUMNS");
    long asked = columns ? strtol(columns, NULL, 10) : 0;
    size_t width = asked > 0 ? (size_t)asked : of_terminal > 0 ? of_terminal : DEFAULT_WIDTH;
    return width < LEAST_WIDTH ? LEAST_WIDTH : width > MOST_WIDTH ? MOST_WIDTH : width;
}

struct page page_begin(FILE *stream) {
    struct winsize window = {0};
    bool terminal = ioctl(fileno(stream), TIOCGWINSZ, &window) == 0;
    const char *no_color = getenv("NO_COLOR");
    const char *type = getenv("TERM");
    return (struct page){stream, choose_width(window.ws_col),
                         .colour = terminal && !(no_color && *no_color) &&
                                   !(type && strcmp(type, "dumb") == 0),
                         .unicode = environment_is_utf8()};
}

/* Many lines at once, or the reports of processes that share stderr would be shuffled together. */
static void write_lines(struct page *page) {
    (void)fputs(buffer_text(&page->unwritten), page->stream);
    buffer_truncate(&page->unwritten, 0);
}

bool page_end(struct page *page) {
    write_lines(page);
    bool failed = page->line.failed || page->unwritten.failed || page->cell.failed;
    buffer_release(&page->line);
    buffer_release(&page->unwritten);
    buffer_release(&page->cell);
    return !failed;
}

static void add_bytes(struct page *page, const char *style, const char *text, size_t length) {
    bool is_styled = page->colour && *style && length > 0;
    buffer_add(&page->line, is_styled ? style : "");
    buffer_add_bytes(&page->line, text, length);
    buffer_add(&page->line, is_styled ? PLAIN : "");
}

void page_add(struct page *page, const char *style, const char *text) {
    add_bytes(page, style, text, strlen(text));
}

void page_end_line(struct page *page) {
    buffer_drop_trailing_spaces(&page->line);
    buffer_add(&page->line, "\n");
    if (!page->is_draft)
        buffer_add(&page->unwritten, buffer_text(&page->line));
    if (page->unwritten.length > MOST_UNWRITTEN)
        write_lines(page);
    buffer_truncate(&page->line, 0);
    page->lines++;
}

/* In bytes: the words that fit, or else as much of the first as does. */
static size_t length_that_fits(const char *text, size_t room) {
    size_t of_words = 0;
    size_t width = 0;
    for (const char *next = text; *next;) {
        size_t length = (size_t)(next - text);
        of_words = *next == ' ' ? length : of_words;
        if ((width += width_advance(&next)) > room)
            return of_words > 0 ? of_words : length;
    }
    return strlen(text);
}

void page_add_paragraph(struct page *page, size_t indent, const char *style, const char *text) {
    for (;;) {
        size_t length = length_that_fits(text, page->width - indent);
        add_bytes(page, style, text, length);
        page_end_line(page);
        text += length + strspn(text + length, " ");
        if (!*text)
            return;
        buffer_repeat(&page->line, ' ', indent);
    }
}

struct buffer *page_new_cell(struct page *page) {
    buffer_truncate(&page->cell, 0);
    return &page->cell;
}
