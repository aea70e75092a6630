#include "formats/sweep_advice.h"

#include "formats/label.h"
#include "formats/quantity.h"
#include "profile/view.h"
#include "support/utf8.h"

#include <stdlib.h>

enum {
    WIDEST_NAME = 64
};

struct entry {
    const tmr_profile_node *sweep;
    double saving;
    size_t place;
};

static int largest_first(const void *left, const void *right) {
    const struct entry *a = left;
    const struct entry *b = right;
    if (a->saving != b->saving)
        return a->saving < b->saving ? 1 : -1;
    return a->place < b->place ? -1 : 1;
}

static const char *text_of(const tmr_profile_node *node, const char *attribute) {
    const struct note *note = notes_find(node->notes, NOTE_TEXT, attribute);
    return note ? note->text : NULL;
}

static size_t count_untried(const tmr_profile_node *sweep) {
    size_t count = 0;
    for (const tmr_profile_node *trial = sweep->first_child; trial; trial = trial->next_sibling)
        count += text_of(trial, "status") && strcmp(text_of(trial, "status"), "not tried") == 0;
    return count;
}

static void add_line(struct buffer *text, const struct entry *entry, bool unicode) {
    const char *advice = text_of(entry->sweep, "advice");
    const struct note *share = notes_find(entry->sweep->notes, NOTE_NUMBER, "saved_share");
    label_add(text, entry->sweep->label, node_has_signature(entry->sweep), WIDEST_NAME);
    buffer_add(text, advice ? ": " : ": no advice, as ");
    utf8_add_printable(text, advice ? advice : text_of(entry->sweep, "no_advice"));
    if (advice && share) {
        buffer_add(text, " would save ");
        if (entry->saving > 0) {
            quantity_add_in_prose(text, entry->saving, "ns", unicode);
            buffer_add(text, " in this run, ");
        }
        buffer_format(text, "%.0f%% of its GPU time", 100 * share->number);
    }
    if (advice && count_untried(entry->sweep))
        buffer_format(text, "; time ran out before %zu more shapes", count_untried(entry->sweep));
    buffer_add(text, "\n");
}

void sweep_advice_add(struct buffer *text, const tmr_profile_node *root, bool unicode) {
    struct buffer list = {0};
    size_t count = 0;
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));) {
        if (strcmp(node->kind, "sweep") != 0 ||
            !(text_of(node, "advice") || text_of(node, "no_advice")))
            continue;
        const struct value *saving = value_named(node, "gpu_saving");
        struct entry entry = {node, saving ? value_at(saving, TMR_STAT_SUM) : 0, count++};
        buffer_add_bytes(&list, (const char *)&entry, sizeof entry);
    }
    text->failed |= list.failed;
    if (count > 0 && !list.failed) {
        struct entry *entries = (void *)list.bytes;
        qsort(entries, count, sizeof *entries, largest_first);
        for (size_t i = 0; i < count; i++)
            add_line(text, &entries[i], unicode);
    }
    buffer_release(&list);
}
