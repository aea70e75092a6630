#include "formats/report/names.h"

#include "formats/label.h"
#include "profile/gather.h"
#include "profile/view.h"
#include "storage/name.h"

#include <stdlib.h>

#define THEN " > "
#define GAP_IN_CHAIN "..." THEN

enum {
    INDENT = 3,
    DEEPEST_INDENT = 24, /* in levels; below it rows give their depth as a number */
    NARROWEST_NAME = 24,
    NARROWEST_IN_FULL_ROW = 8,
    NARROWEST_LINK = 15,
    WIDEST_LINK = 40
};

struct namer {
    struct arena *arena;
    size_t width, deepest;
    bool is_strict, unicode, failed;
    struct buffer text, indent, link;
};

static const char *keep_text(struct namer *namer) {
    const char *copy = arena_copy_text(namer->arena, buffer_text(&namer->text));
    namer->failed |= !copy;
    buffer_truncate(&namer->text, 0);
    return copy ? copy : "";
}

/* ---- Branches ---- */

/* A run of calls with no fork in it would soon indent the rows off the page. */
static bool continues_run(const struct row *row) {
    return row->parent && !row->next_sibling && row->parent->first_child == row &&
           node_is_of_call_path(row->parent->node) && node_is_of_call_path(row->node);
}

static void draw_branches(struct namer *namer, struct row *row, size_t depth) {
    static const char *const forks[2][2] = {{"|- ", "`- "}, {"├─ ", "└─ "}};
    size_t outer_indent = namer->indent.length;
    for (; row; row = row->next_sibling) {
        bool is_last = !row->next_sibling;
        bool is_run = depth > 1 && depth <= namer->deepest && continues_run(row);
        buffer_add_bytes(&namer->text, buffer_text(&namer->indent), outer_indent - is_run);
        if (is_run)
            buffer_add(&namer->text, namer->unicode ? "↳" : ">");
        else if (depth > namer->deepest)
            buffer_format(&namer->text, "[%zu] ", depth);
        else if (depth > 0)
            buffer_add(&namer->text, forks[namer->unicode][is_last]);
        row->branch = keep_text(namer);
        if (!is_run && depth > 0 && depth < namer->deepest)
            buffer_format(&namer->indent, "%s  ", is_last ? " " : namer->unicode ? "│" : "|");
        draw_branches(namer, row->first_child, depth + !is_run);
        buffer_truncate(&namer->indent, outer_indent);
    }
}

/* ---- The links before a name ---- */

static bool is_wrapper(const struct entry *link) {
    const char *name = link->node->label;
    return strstr(name, ".<locals>.") || strstr(name, ".__call__");
}

static const struct entry *link_before(const struct entry *entry) {
    do
        entry = entry->parent;
    while (entry->is_link && is_wrapper(entry));
    return entry->is_link ? entry : NULL;
}

static const struct entry *last_link(const struct entry *entry) {
    return entry && entry->is_kept ? link_before(entry) : NULL;
}

static const char *link_text(struct namer *namer, const struct entry *link, size_t room) {
    buffer_truncate(&namer->link, 0);
    label_add(&namer->link, link->node->label, node_has_signature(link->node),
              (room < WIDEST_LINK ? room : WIDEST_LINK) - strlen(THEN));
    buffer_add(&namer->link, THEN);
    return buffer_text(&namer->link);
}

/* Those from `last` back to just after `first`, as far as they fit. There is room for a gap. */
static void add_last_links(struct namer *namer, const struct entry *last, const struct entry *first,
                           size_t room) {
    if (last == first)
        return;
    size_t width = label_width(link_text(namer, last, WIDEST_LINK));
    if (width + (link_before(last) == first ? 0 : strlen(GAP_IN_CHAIN)) > room) {
        buffer_add(&namer->text, GAP_IN_CHAIN);
        return;
    }
    add_last_links(namer, link_before(last), first, room - width);
    buffer_add(&namer->text, link_text(namer, last, WIDEST_LINK));
}

/* The first says what the chain is for, and the last ones where it ends. */
static void add_links(struct namer *namer, const struct entry *entry, size_t room) {
    const struct entry *last = last_link(entry);
    const struct entry *first = last;
    while (first && link_before(first))
        first = link_before(first);
    size_t gap = first == last ? 0 : strlen(GAP_IN_CHAIN);
    if (first && room >= gap + NARROWEST_LINK) {
        buffer_add(&namer->text, link_text(namer, first, room - gap));
        add_last_links(namer, last, first, room - label_width(buffer_text(&namer->text)));
    } else if (first && room >= strlen(GAP_IN_CHAIN)) {
        buffer_add(&namer->text, GAP_IN_CHAIN);
    }
}

/* ---- Names ---- */

static const char *remark_on(const tmr_profile_node *node) {
    if (node_is_kind(node, KIND_SPAN))
        return " (span)";
    return node_is_kind(node, "graph") ? " (captured)" : "";
}

static size_t room_in(const struct namer *namer, const struct row *row) {
    size_t taken = label_width(row->branch) + strlen(remark_on(row->node));
    size_t least = namer->is_strict ? NARROWEST_IN_FULL_ROW : NARROWEST_NAME;
    return taken + least < namer->width ? namer->width - taken : least;
}

/* The end of a chain leaves room to show that it is one. */
static size_t room_for_label(const struct namer *namer, const struct row *row) {
    size_t room = room_in(namer, row);
    return last_link(row->entry) && room >= NARROWEST_NAME ? room - strlen(GAP_IN_CHAIN) : room;
}

static void add_outlier(struct namer *namer, const tmr_profile_node *node, size_t room) {
    const struct note *outlier = notes_find(node->notes, NOTE_TEXT, ATTRIBUTE_MOSTLY);
    size_t taken = label_width(buffer_text(&namer->text)) + strlen(" (mostly )");
    if (!outlier || taken + label_width(outlier->text) > room)
        return;
    buffer_add(&namer->text, " (mostly ");
    label_add(&namer->text, outlier->text, false, room - taken);
    buffer_add(&namer->text, ")");
}

/* Most labels are plain and short, and so are their own names. */
static bool needs_shortening(const struct namer *namer, const struct row *row) {
    const char *label = row->node->label;
    size_t length = 0;
    while (label[length] >= ' ' && label[length] <= '~' && label[length] != '\\')
        length++;
    return length == 0 || label[length] || length > room_for_label(namer, row) ||
           node_has_signature(row->node);
}

static void name_rows(struct namer *namer, struct rows *rows, struct short_label *labels) {
    size_t count = 0;
    for (const struct row *row = rows->first; row; row = row->next)
        if (needs_shortening(namer, row))
            labels[count++] = (struct short_label){row->node->label, node_has_signature(row->node),
                                                   room_for_label(namer, row)};
    namer->failed |= !labels_shorten(labels, count, namer->arena);
    for (struct row *row = rows->first; row && !namer->failed; row = row->next) {
        const char *text = needs_shortening(namer, row) ? labels++->text : row->node->label;
        size_t room = room_in(namer, row);
        add_links(namer, row->entry, room - label_width(text));
        buffer_format(&namer->text, "%s%s", text, remark_on(row->node));
        add_outlier(namer, row->node, room);
        row->name = keep_text(namer);
        row->is_shortened = label_width(text) < label_width(row->node->label);
    }
}

bool names_give(struct rows *rows, size_t width, bool is_strict, bool unicode) {
    struct namer namer = {&rows->room->arena, width, DEEPEST_INDENT, is_strict, unicode};
    if (is_strict && width / 2 / INDENT < DEEPEST_INDENT)
        namer.deepest = width / 2 / INDENT;
    draw_branches(&namer, rows->first, 0);
    struct short_label *labels = calloc(rows->count + 1, sizeof *labels);
    if (labels)
        name_rows(&namer, rows, labels);
    bool named =
        labels && !namer.failed && !namer.text.failed && !namer.indent.failed && !namer.link.failed;
    free(labels);
    buffer_release(&namer.text);
    buffer_release(&namer.indent);
    buffer_release(&namer.link);
    return named;
}

size_t names_width(const struct rows *rows) {
    size_t widest = 0;
    for (const struct row *row = rows->first; row; row = row->next) {
        size_t width = label_width(row->branch) + label_width(row->name);
        widest = width > widest ? width : widest;
    }
    return widest;
}
