/* Shortening labels together, so that those that differ look different. */
#include "formats/excerpts.h"
#include "formats/label.h"
#include "support/index.h"
#include "support/utf8.h"

#include <stdio.h>

/* All labels that are the same and have the same width. Entries with the same text are lookalikes,
 * and the first of them is their leader. */
struct entry {
    struct short_label key;
    struct entry *next, *leader;
    const char *printable; /* once it has had a lookalike */
    struct places places;
    size_t common; /* of a leader: the bytes that all its lookalikes begin with; else SIZE_MAX */
};

/* Functions that give bool give false if memory runs out. */
struct set {
    struct entry *first, *last;
    struct index by_key, by_text;
    struct arena arena;
    struct buffer text;
};

/* NULL if memory has run out. */
static const char *take_text(struct set *set) {
    const char *text =
        set->text.failed ? NULL : arena_copy_text(&set->arena, buffer_text(&set->text));
    buffer_truncate(&set->text, 0);
    return text;
}

/* ---- Entries ---- */

static uint32_t hash_of_key(const void *item) {
    const struct short_label *key = item;
    return hash_text(key->label) + (uint32_t)key->width;
}

static bool has_key(const void *item, const void *wanted) {
    const struct short_label *a = item;
    const struct short_label *b = wanted;
    return a->width == b->width && strcmp(a->label, b->label) == 0;
}

static struct entry *entry_for(struct set *set, const struct short_label *label) {
    struct entry *entry = index_find(&set->by_key, hash_of_key(label), has_key, label);
    if (entry || !(entry = ARENA_NEW(&set->arena, struct entry)))
        return entry;
    entry->key = *label;
    label_add(&set->text, label->label, label->is_signature, label->width);
    *(set->last ? &set->last->next : &set->first) = entry;
    set->last = entry;
    entry->key.text = take_text(set);
    return entry->key.text && index_add(&set->by_key, entry, hash_of_key) ? entry : NULL;
}

/* ---- Lookalikes ---- */

static uint32_t hash_of_text(const void *entry) {
    return hash_text(((const struct entry *)entry)->key.text);
}

static bool has_text(const void *entry, const void *text) {
    return strcmp(((const struct entry *)entry)->key.text, text) == 0;
}

static struct entry *find_text(const struct set *set, const char *text) {
    return index_find(&set->by_text, hash_text(text), has_text, text);
}

static bool is_confusing(const struct entry *entry) {
    return entry->leader != entry && strcmp(entry->leader->key.label, entry->key.label) != 0;
}

static bool make_printable(struct set *set, struct entry *entry) {
    if (entry->printable)
        return true;
    utf8_add_printable(&set->text, entry->key.label);
    return (entry->printable = take_text(set)) != NULL;
}

static bool compare_with_leader(struct set *set, struct entry *entry) {
    struct entry *leader = entry->leader;
    if (!make_printable(set, entry) || !make_printable(set, leader))
        return false;
    size_t same = 0;
    while (same < leader->common && entry->printable[same] &&
           entry->printable[same] == leader->printable[same])
        same++;
    leader->common = same;
    return true;
}

static bool find_lookalikes(struct set *set, bool *any) {
    index_release(&set->by_text);
    *any = false;
    for (struct entry *entry = set->first; entry; entry = entry->next) {
        struct entry *leader = find_text(set, entry->key.text);
        entry->leader = leader ? leader : entry;
        entry->common = SIZE_MAX;
        if (!leader && !index_add(&set->by_text, entry, hash_of_text))
            return false;
        if (is_confusing(entry) && !compare_with_leader(set, entry))
            return false;
        *any |= is_confusing(entry);
    }
    return true;
}

static void add_place(struct places *places, size_t offset) {
    size_t i = places->count++;
    for (; i > 0 && places->offsets[i - 1] > offset; i--)
        places->offsets[i] = places->offsets[i - 1];
    places->offsets[i] = offset;
}

static bool show_differences(struct set *set) {
    for (struct entry *entry = set->first; entry; entry = entry->next) {
        if (entry->leader->common == SIZE_MAX)
            continue;
        if (!make_printable(set, entry))
            return false;
        add_place(&entry->places, entry->leader->common);
        bool has_cxx_syntax = entry->key.is_signature && strpbrk(entry->printable, "<(");
        if (has_cxx_syntax)
            excerpts_add_after_signature(&set->text, entry->printable, &entry->places,
                                         entry->key.width);
        if (set->text.length == 0)
            excerpts_add_in_place(&set->text, entry->printable, &entry->places, entry->key.width);
        if ((set->text.length > 0 || set->text.failed) && !(entry->key.text = take_text(set)))
            return false;
    }
    return true;
}

/* Those with no room for a number stay as they are. */
static bool number_the_rest(struct set *set) {
    size_t number = 1;
    for (struct entry *entry = set->first; entry; entry = entry->next) {
        const char *stem = entry->key.text;
        for (bool is_taken = is_confusing(entry); is_taken;) {
            char suffix[32];
            size_t length = (size_t)snprintf(suffix, sizeof suffix, "~%zu", ++number);
            if (length > entry->key.width)
                break;
            add_without_middle(&set->text, stem, entry->key.width - length);
            buffer_add(&set->text, suffix);
            if (!(entry->key.text = take_text(set)))
                return false;
            is_taken = find_text(set, entry->key.text) != NULL;
        }
    }
    return true;
}

static bool tell_apart(struct set *set) {
    bool any = false;
    for (int round = 0; find_lookalikes(set, &any); round++) {
        if (!any || round == MOST_PLACES)
            return !any || number_the_rest(set);
        if (!show_differences(set))
            break;
    }
    return false;
}

bool labels_shorten(struct short_label *labels, size_t count, struct arena *arena) {
    struct set set = {NULL};
    bool whole = true;
    for (size_t i = 0; whole && i < count; i++)
        whole = entry_for(&set, &labels[i]) != NULL;
    whole = whole && tell_apart(&set);
    for (struct entry *entry = set.first; whole && entry; entry = entry->next)
        whole = (entry->key.text = arena_copy_text(arena, entry->key.text)) != NULL;
    for (size_t i = 0; whole && i < count; i++)
        labels[i].text = entry_for(&set, &labels[i])->key.text;
    index_release(&set.by_key);
    index_release(&set.by_text);
    arena_release(&set.arena);
    buffer_release(&set.text);
    return whole;
}
