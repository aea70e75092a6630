#include "formats/report/entries.h"

#include "profile/view.h"
#include "storage/name.h"

#include <math.h>
#include <stdlib.h>

/* A span overlaps its siblings, so its time is theirs too. */
static void add_own_work(struct entry *entry) {
    const struct value *wall = value_named(entry->node, "wall_clock");
    if (node_is_kind(entry->node, KIND_SPAN))
        return;
    if (value_has(wall, TMR_STAT_SELF))
        entry->work += value_at(wall, TMR_STAT_SELF);
    else if (value_has(wall, TMR_STAT_SUM))
        entry->work = fmax(entry->work, value_at(wall, TMR_STAT_SUM));
}

bool entries_make(struct entries *entries, const tmr_profile_node *root) {
    size_t count = 1 + count_nodes(root);
    struct entry *entry = calloc(count, sizeof *entry);
    if (!entry)
        return false;
    *entries = (struct entries){entry, entry + count};
    entry->node = root;
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));) {
        struct entry *parent = entry++;
        while (parent->parent && parent->node != node->parent)
            parent = parent->parent;
        *entry = (struct entry){node, parent, .is_hidden = node->hidden || parent->is_hidden};
        parent->children += !entry->is_hidden;
        entries->visible += !entry->is_hidden;
    }
    for (; entry->parent; entry--) {
        add_own_work(entry);
        entry->parent->work += entry->work;
    }
    return true;
}
