#include "formats/signature.h"

#include "formats/telling_name.h"
#include "formats/width.h"
#include "support/sizes.h"

#define LAMBDA "::{lambda"

enum {
    NARROWEST_PART = 10,
    NARROWEST_BASE = 6, /* if that leaves room for the whole argument */
    BRACKETS = 2
};

/* ---- Ways to shorten a name, in place ---- */

static void cut(char *from, const char *to) {
    memmove(from, to, strlen(to) + 1);
}

static void drop_every(char *name, const char *noise) {
    for (char *at = name; (at = strstr(at, noise));)
        cut(at, at + strlen(noise));
}

/* The bracket that the one at `at` closes; `name` if there is none. */
static char *opening_of(const char *name, char *at, char opening) {
    char closing = *at;
    for (int depth = 1; depth > 0 && at > name;) {
        at--;
        depth += (*at == closing) - (*at == opening);
    }
    return at;
}

/* A function's name may go on with "const", a line's number, or a remark in brackets. */
static void drop_parameters(char *name) {
    char *end = strrchr(name, ')');
    if (!end || (end[1] && !(end[1] == ':' && end[2] != ':') && !text_begins(end, ") const") &&
                 !text_begins(end, ") [")))
        return;
    char *start = opening_of(name, end, '(');
    if (start > name)
        cut(start, end + 1);
}

/* Keeps the class of an operator, which would say nothing by itself. */
static void drop_namespaces(char *name) {
    char *to = name;
    char *word = name;
    for (const char *from = name; *from;) {
        if (*from == ':' && from[1] == ':' && to > word && from[2] != '{' &&
            !text_begins(from, "::operator(")) {
            to = word;
            from += 2;
        } else if (!is_in_identifier(*to++ = *from++)) {
            word = to;
        }
    }
    *to = '\0';
}

/* "f(int)::{lambda()#2}::operator()() const::{lambda(float)#1}" becomes "f::{lambda}". */
static void drop_ways_to_lambdas(char *name) {
    for (char *at = name; (at = strstr(at, LAMBDA)); at += strlen(LAMBDA)) {
        char *start = at;
        if (start - name > (ptrdiff_t)strlen(" const") &&
            text_begins(start - strlen(" const"), " const"))
            start -= strlen(" const");
        while (start > name && start[-1] == ')')
            start = opening_of(name, start - 1, '(');
        const char *enclosing = LAMBDA "}::operator";
        bool is_nested = start - name >= (ptrdiff_t)strlen(enclosing) &&
                         text_begins(start - strlen(enclosing), enclosing);
        start -= is_nested ? strlen(enclosing) : 0;
        char *end = strchr(at, '}');
        if (!end)
            return;
        cut(at + strlen(LAMBDA), end);
        cut(start, at);
        at = start;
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

/* ---- The last resort: base<telling> ---- */

/* Cuts the name short, and gives what it now ends with. NULL if it is no template's. */
static const char *keep_base(char *name) {
    char *end = name + strlen(name);
    char *start = end > name && end[-1] == '>' ? opening_of(name, end - 1, '<') : name;
    if (start == name || !is_in_identifier(start[-1]))
        return NULL;
    *start = '\0';
    while (start > name && is_in_identifier(start[-1]))
        start--;
    return start;
}

/* A library's own type gets only the room that the base leaves, and none if that is too little. */
static void add_base(struct buffer *text, const char *base, const char *argument,
                     enum telling telling, size_t width) {
    size_t room = width - BRACKETS;
    size_t base_width = smaller(label_width(base), room);
    size_t least_base =
        label_width(argument) + NARROWEST_BASE <= room ? NARROWEST_BASE : NARROWEST_PART;
    least_base = telling >= TELLS_USER_TYPE ? smaller(base_width, least_base) : base_width;
    size_t argument_width = smaller(label_width(argument), room - least_base);
    if (argument_width < smaller(label_width(argument), NARROWEST_PART))
        argument_width = 0;
    (argument_width > 0 ? add_without_end : add_without_middle)(text, base, room - argument_width);
    buffer_add(text, "<");
    add_without_middle(text, argument, argument_width);
    buffer_add(text, ">");
}

void signature_add(struct buffer *text, char *name, size_t width) {
    name += text_begins(name, "void ") ? strlen("void ") : 0;
    drop_every(name, "(anonymous namespace)::");
    if (label_width(name) > width)
        drop_parameters(name);
    if (label_width(name) <= width) {
        buffer_add(text, name);
        return;
    }
    struct telling_name found = telling_name_find(name);
    struct buffer argument = {0};
    if (found.telling != TELLS_NOTHING)
        buffer_add_bytes(&argument, found.name.text, found.name.length);
    drop_namespaces(name);
    if (label_width(name) > width)
        drop_ways_to_lambdas(name);
    for (int kept = 2; kept > 0 && label_width(name) > width; kept--)
        drop_arguments_below(name, kept);
    bool will_do = label_width(name) <= width &&
                   (found.telling < TELLS_USER_TYPE || strstr(name, buffer_text(&argument)));
    const char *base = will_do || width < NARROWEST_PART + BRACKETS ? NULL : keep_base(name);
    if (base)
        add_base(text, base, buffer_text(&argument), found.telling, width);
    else
        add_without_middle(text, name, width);
    text->failed |= argument.failed;
    buffer_release(&argument);
}
