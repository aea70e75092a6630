/* Folded stacks, for flame graphs: a line for each path, with its own value. */
#include "formats/exports/exports.h"
#include "support/utf8.h"

#include <math.h>

double export_self(const tmr_profile_node *node, const struct profile_metric *metric) {
    const struct value *value = value_find(node, metric);
    return value_has(value, TMR_STAT_SELF) ? value_at(value, TMR_STAT_SELF) : NAN;
}

/* The format has no way to escape its separator. */
static void write_children(const struct export *export, const tmr_profile_node *parent,
                           struct buffer *path, FILE *stream) {
    size_t length = path->length;
    for (const tmr_profile_node *node = parent->first_child; node; node = node->next_sibling) {
        buffer_add(path, parent->parent ? ";" : "");
        size_t start = path->length;
        utf8_add_printable(path, *node->label ? node->label : "\"\"");
        for (size_t i = start; i < path->length; i++)
            if (path->bytes[i] == ';')
                path->bytes[i] = ':';
        double self = export_self(node, export->metric);
        if (self >= 0.5)
            (void)fprintf(stream, "%s %.0f\n", buffer_text(path), self);
        write_children(export, node, path, stream);
        buffer_truncate(path, length);
    }
}

bool folded_write(const void *subject, FILE *stream) {
    const struct export *export = subject;
    struct buffer path = {0};
    write_children(export, export->profile->root, &path, stream);
    bool whole = !path.failed;
    buffer_release(&path);
    return whole;
}
