#include "formats/findings/inquiry.h"

#include "formats/label.h"
#include "formats/quantity.h"
#include "profile/view.h"
#include "storage/name.h"

#include <math.h>

enum {
    WIDEST_NAME = 56,
    WIDEST_CONTEXT = 36
};

/* ---- Facts ---- */

double fact(const tmr_profile_node *node, const char *metric, tmr_statistic statistic) {
    const struct value *value = value_named(node, metric);
    return value_has(value, statistic) && (!value->partial || value->metric->kind == TMR_GAUGE)
               ? value_at(value, statistic)
               : NAN;
}

double amount(const struct inquiry *inquiry, const tmr_profile_node *node, const char *metric,
              tmr_statistic statistic) {
    if (!value_has(value_named(node, metric), statistic))
        return 0;
    return fact(node, metric, statistic) / inquiry->processes;
}

bool mentions(const tmr_profile_node *node, const char *attribute, const char *part) {
    const struct note *note = notes_find(node->notes, NOTE_TEXT, attribute);
    return note && strstr(note->text, part);
}

/* ---- Words ---- */

static const char *keep(struct inquiry *inquiry, struct buffer *text) {
    const char *copy = text->failed ? NULL : arena_copy_text(inquiry->arena, buffer_text(text));
    inquiry->failed |= !copy;
    buffer_release(text);
    return copy ? copy : "";
}

const char *say(struct inquiry *inquiry, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vformat(&text, format, arguments);
    va_end(arguments);
    return keep(inquiry, &text);
}

const char *say_time(struct inquiry *inquiry, double nanoseconds) {
    struct buffer text = {0};
    quantity_add_in_prose(&text, nanoseconds, "ns", inquiry->unicode);
    return keep(inquiry, &text);
}

const char *say_count(struct inquiry *inquiry, double count) {
    struct buffer text = {0};
    quantity_add_count(&text, count > 0 && count < 0x1p63 ? (uint64_t)(count + 0.5) : 0);
    return keep(inquiry, &text);
}

static void add_name(struct buffer *text, const tmr_profile_node *node, size_t width) {
    const char *quote = node_is_kind(node, KIND_REGION) ? "\"" : "";
    buffer_add(text, quote);
    label_add(text, node->label, node_has_signature(node), width);
    buffer_add(text, quote);
}

const char *say_place(struct inquiry *inquiry, const tmr_profile_node *node) {
    struct buffer text = {0};
    add_name(&text, node, WIDEST_NAME);
    const struct note *file = notes_find(node->notes, NOTE_TEXT, "file");
    const struct note *line = notes_find(node->notes, NOTE_NUMBER, "line");
    if (node_is_kind(node, KIND_FUNCTION) && file && line && !strstr(file->text, "/usr/include/")) {
        buffer_add(&text, " (");
        label_add(&text, basename(file->text), false, WIDEST_CONTEXT);
        buffer_format(&text, ":%.0f)", line->number);
    } else if (node->parent->parent && node->parent->parent->parent) {
        buffer_add(&text, node_is_kind(node->parent, KIND_LINE) ? " at " : " in ");
        add_name(&text, node->parent, WIDEST_CONTEXT);
    }
    return keep(inquiry, &text);
}
