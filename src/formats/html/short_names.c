#include "formats/html/short_names.h"

#include "formats/label.h"
#include "profile/view.h"
#include "support/utf8.h"

#include <stdlib.h>
#include <string.h>

enum {
    NARROWEST = 40 /* below that, names that stay distinct are hard to recognize */
};

static const size_t WIDTHS[] = {160, 110, 80, 68, 58, 48, NARROWEST};

/* A label gets its list with the first form that differs from it. */
static bool add_form(json_t *names, const struct short_label *form, bool is_widest) {
    json_t *forms = json_object_get(names, form->label);
    const char *last =
        forms ? json_string_value(json_array_get(forms, json_array_size(forms) - 1)) : form->label;
    if (strlen(form->label) <= NARROWEST || strcmp(last, form->text) == 0)
        return true;
    if (!forms) {
        forms = is_widest ? json_array() : json_pack("[s]", form->label);
        if (json_object_set_new(names, form->label, forms) != 0)
            return false;
    }
    return json_array_append_new(forms, json_string(form->text)) == 0;
}

static bool add_forms(json_t *names, struct short_label *labels, size_t count, size_t width) {
    for (size_t i = 0; i < count; i++)
        labels[i].width = width;
    struct arena arena = {0};
    bool whole = labels_shorten(labels, count, &arena);
    for (size_t i = 0; whole && i < count; i++)
        whole = add_form(names, &labels[i], width == WIDTHS[0]);
    arena_release(&arena);
    return whole;
}

/* Short labels take part too, since a long one must not come to look like them. Those that are not
 * UTF-8 do not, since the page knows them by other names. */
static size_t list_labels(const tmr_profile_node *root, struct short_label *labels) {
    size_t count = 0;
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));)
        if (utf8_is_valid(node->label))
            labels[count++] = (struct short_label){node->label, node_has_signature(node)};
    return count;
}

json_t *short_names_describe(const tmr_profile_node *root) {
    struct short_label *labels = calloc(1 + count_nodes(root), sizeof *labels);
    json_t *names = labels ? json_object() : NULL;
    size_t count = names ? list_labels(root, labels) : 0;
    for (size_t i = 0; names && i < COUNT_OF(WIDTHS); i++) {
        if (!add_forms(names, labels, count, WIDTHS[i])) {
            json_decref(names);
            names = NULL;
        }
    }
    free(labels);
    return names;
}
