#include "gpu/image.h"

#include "support/sorted.h"

#include <stdlib.h>
#include <string.h>

const struct image_symbol *image_find_function(const struct image *image, const char *name) {
    for (size_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].offset && strcmp(image->symbols[i].name, name) == 0)
            return &image->symbols[i];
    return NULL;
}

bool image_has_variables(const struct image *image) {
    for (size_t i = 0; i < image->symbol_count; i++)
        if (image->symbols[i].kind == SYMBOL_VARIABLE)
            return true;
    return false;
}

static bool is_listed(const char *name, const char *const *list) {
    for (; *list; list++) {
        size_t length = strcspn(*list, "*");
        if (strncmp(name, *list, length) == 0 && ((*list)[length] || !name[length]))
            return true;
    }
    return false;
}

bool *image_mark_callers(const struct image *image, const char *const *callees) {
    bool *marks = calloc(image->symbol_count + 1, sizeof *marks);
    for (bool found_more = marks != NULL; found_more;) {
        found_more = false;
        for (size_t i = 0; i < image->call_count; i++) {
            struct image_call call = image->calls[i];
            if (!marks[call.caller] &&
                (marks[call.callee] || is_listed(image->symbols[call.callee].name, callees)))
                found_more = marks[call.caller] = true;
        }
    }
    return marks;
}

const struct line_row *line_table_find(const struct line_table *table, uint64_t offset) {
    size_t end = sorted_count_up_to(table->rows, table->count, sizeof *table->rows, offset);
    return end > 0 && table->rows[end - 1].file ? &table->rows[end - 1] : NULL;
}
