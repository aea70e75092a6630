#include "formats/reader/tree.h"

#include "formats/reader/values.h"
#include "profile/rank_times.h"

#include <float.h>
#include <stdlib.h>

/* ---- Words, which many nodes share ---- */

struct shared_word {
    uint64_t last_list; /* of notes, to have it as a name */
    char text[];
};

static uint32_t hash_of_word(const void *word) {
    return hash_text(((const struct shared_word *)word)->text);
}

static bool has_text(const void *word, const void *text) {
    return strcmp(((const struct shared_word *)word)->text, text) == 0;
}

static struct shared_word *share(struct reader *in, const char *text) {
    struct shared_word *word = index_find(&in->words, hash_text(text), has_text, text);
    if (word)
        return word;
    size_t size = strlen(text) + 1;
    word = arena_allocate(&in->profile->arena, sizeof *word + size, _Alignof(struct shared_word));
    if (word)
        memcpy(word->text, text, size);
    return reader_allocated(in, word && index_add(&in->words, word, hash_of_word)) ? word : NULL;
}

/* ---- Notes ---- */

/* Gives where they go. */
static struct note **begin_notes(struct reader *in, tmr_profile_node *node) {
    struct note **end = &node->notes;
    while (*end)
        end = &(*end)->next;
    in->lists_of_notes++;
    return end;
}

/* Unlike notes_add(), it takes the same time however many there are. */
static bool add_note(struct reader *in, struct note ***end, struct note note) {
    struct shared_word *name = share(in, note.name);
    if (!name)
        return false;
    if (name->last_list == in->lists_of_notes)
        return note.type == NOTE_FLAG ||
               reader_refuse(in, "duplicate attribute \"%.60s\"", name->text);
    name->last_list = in->lists_of_notes;
    note.name = name->text;
    struct note *copy = ARENA_NEW(&in->profile->arena, struct note);
    if (!copy || (note.text && !(note.text = arena_copy_text(&in->profile->arena, note.text))))
        return reader_allocated(in, false);
    *copy = note;
    **end = copy;
    *end = &copy->next;
    return true;
}

static bool read_flags(struct reader *in, tmr_profile_node *node) {
    struct note **end = begin_notes(in, node);
    size_t depth = reader_enter(in, "flags", '[');
    while (depth && json_input_next(in->input, depth)) {
        const char *flag = json_string_value(json_input_value(in->input));
        if (!flag)
            return reader_refuse(in, "a flag is not a string");
        if (!add_note(in, &end, (struct note){.type = NOTE_FLAG, .name = flag}))
            return false;
    }
    return reader_is_fine(in);
}

static bool read_attributes(struct reader *in, tmr_profile_node *node) {
    struct note **end = begin_notes(in, node);
    size_t depth = reader_enter(in, "attributes", '{');
    while (depth && json_input_next(in->input, depth)) {
        const json_t *json = json_input_value(in->input);
        if (!json_is_string(json) && !json_is_number(json))
            continue; /* of a later version */
        struct note note = {NULL, json_is_string(json) ? NOTE_TEXT : NOTE_NUMBER,
                            buffer_text(&in->input->key), json_string_value(json),
                            json_number_value(json)};
        if (!add_note(in, &end, note))
            return false;
    }
    return reader_is_fine(in);
}

/* ---- The times of single ranks ---- */

static bool read_run_of_ranks(struct reader *in, tmr_profile_node *node) {
    size_t depth = reader_enter(in, "rank_times", '[');
    uint64_t rank = 0;
    if (!depth || !json_input_next(in->input, depth) ||
        !reader_count(in, json_input_value(in->input), "rank_times", &rank))
        return reader_refuse(in, "a list in \"rank_times\" does not begin with a rank");
    for (; json_input_next(in->input, depth); rank++) {
        const struct rank_times *list = node->rank_times;
        const json_t *json = json_input_value(in->input);
        double time = json_is_number(json) ? json_number_value(json) : -1;
        if (time < 0 || time > FLT_MAX)
            return reader_refuse(in, "\"rank_times\" holds something that is not a time");
        if (rank >= MOST_TIMED_RANKS || (list && rank <= list->times[list->count - 1].rank))
            return reader_refuse(in, "the ranks in \"rank_times\" must rise, and stay below %d",
                                 MOST_TIMED_RANKS);
        struct rank_time entry = {(uint32_t)rank, (float)time};
        if (!reader_allocated(in, rank_times_add(in->profile, node, entry)))
            return false;
    }
    return reader_is_fine(in);
}

static bool read_rank_times(struct reader *in, tmr_profile_node *node) {
    size_t depth = reader_enter(in, "rank_times", '[');
    while (depth && json_input_next(in->input, depth))
        if (!read_run_of_ranks(in, node))
            return false;
    return reader_is_fine(in);
}

/* ---- Nodes ---- */

enum node_key {
    NAME,
    KIND,
    LAPS,
    METRICS,
    CHILDREN,
    FLAGS,
    ATTRIBUTES,
    GAPS,
    NAME_HEX,
    RANK_TIMES
};

static const char *const NODE_KEYS[] = {"name",     "kind",       "laps",       "metrics",
                                        "children", "flags",      "attributes", "gaps",
                                        "name_hex", "rank_times", NULL};

static bool read_exact_label(struct reader *in, tmr_profile_node *node) {
    const char *hex = reader_text(in, json_input_value(in->input), "name_hex");
    char *label = hex ? arena_allocate(&in->profile->arena, strlen(hex) / 2 + 1, 1) : NULL;
    if (!label)
        return reader_allocated(in, false);
    for (char *byte = label; *hex; hex += 2) {
        char digits[] = {hex[0], hex[1], '\0'};
        if (strspn(digits, "0123456789abcdefABCDEF") != 2 || strcmp(digits, "00") == 0)
            return reader_refuse(in, "\"name_hex\" is not the hex digits of a label");
        *byte++ = (char)strtol(digits, NULL, 16);
    }
    node->label = label;
    return true;
}

/* "name_hex" overrules it, whichever comes first. */
static bool read_name(struct reader *in, tmr_profile_node *node) {
    const char *name = reader_keep_text(in, json_input_value(in->input), "name");
    if (!node->label)
        node->label = name;
    return name != NULL;
}

static bool read_kind(struct reader *in, tmr_profile_node *node) {
    const char *kind = reader_text(in, json_input_value(in->input), "kind");
    const struct shared_word *word = kind ? share(in, kind) : NULL;
    node->kind = word ? word->text : NULL;
    return word != NULL;
}

static bool read_laps(struct reader *in, tmr_profile_node *node) {
    return reader_count(in, json_input_value(in->input), "laps", &node->laps);
}

static bool read_nodes(struct reader *in, const char *key, tmr_profile_node *parent, size_t level);

/* The error should name the node, also if its name comes after what is wrong. */
static void look_for_name(struct reader *in, tmr_profile_node *node, struct members *members) {
    if (in->status != TMR_BAD_PROFILE || in->node != node)
        return;
    while (!node->label && reader_next_member(in, members))
        if (members->key == NAME)
            (void)read_name(in, node);
}

static bool read_node(struct reader *in, tmr_profile_node *parent, size_t level) {
    static bool (*const readers[])(struct reader *,
                                   tmr_profile_node *) = {[NAME] = read_name,
                                                          [KIND] = read_kind,
                                                          [LAPS] = read_laps,
                                                          [METRICS] = read_values,
                                                          [FLAGS] = read_flags,
                                                          [ATTRIBUTES] = read_attributes,
                                                          [GAPS] = read_gaps,
                                                          [NAME_HEX] = read_exact_label,
                                                          [RANK_TIMES] = read_rank_times};
    struct members members = {json_input_enter(in->input, '{'), NODE_KEYS};
    tmr_profile_node *node = profile_add_node(in->profile, parent, NULL, NULL);
    in->node = node;
    if (!node)
        return reader_allocated(in, false);
    if (!members.depth)
        return json_input_value(in->input) && reader_refuse(in, "a node is not an object");
    if (level > MOST_LEVELS)
        return reader_refuse(in, "the tree is too deep: at most %d levels can be read",
                             MOST_LEVELS);
    json_input_note_progress(in->input);
    for (bool is_read = true; is_read && reader_next_member(in, &members) && reader_is_fine(in);)
        is_read = members.key == CHILDREN ? read_nodes(in, "children", node, level + 1)
                                          : readers[members.key](in, node);
    for (enum node_key required = NAME; required <= LAPS; required++)
        if (!members_had(&members, required))
            reader_refuse(in, "\"%s\" is missing", NODE_KEYS[required]);
    if (reader_is_fine(in))
        in->node = parent;
    else
        look_for_name(in, node, &members);
    return reader_is_fine(in);
}

static bool read_nodes(struct reader *in, const char *key, tmr_profile_node *parent, size_t level) {
    size_t depth = reader_enter(in, key, '[');
    while (depth && json_input_next(in->input, depth))
        if (!read_node(in, parent, level))
            return false;
    return reader_is_fine(in);
}

tmr_profile_node *read_tree(struct reader *in) {
    tmr_profile_node *root = profile_add_node(in->profile, NULL, "", "");
    if (!reader_allocated(in, root) || !read_nodes(in, "tree", root, 1))
        return NULL;
    in->node = NULL;
    return root;
}
