#include "profile/profile.h"

#include "support/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_UNINDEXED_VALUES = 16
};

/* A node's values by their metrics' names. */
struct value_index {
    struct value_index *next; /* of the profile's */
    struct index values;
};

tmr_profile *profile_new(void) {
    tmr_profile *profile = calloc(1, sizeof *profile);
    if (profile && !(profile->description = json_object())) {
        free(profile);
        return NULL;
    }
    return profile;
}

void tmr_profile_free(tmr_profile *profile) {
    if (!profile)
        return;
    json_decref(profile->description);
    for (struct value_index *index = profile->value_indexes; index; index = index->next)
        index_release(&index->values);
    index_release(&profile->metrics_by_name);
    free(profile->metrics);
    arena_release(&profile->arena);
    free(profile);
}

double node_elapsed(const tmr_profile_node *node) {
    const struct value *wall = value_named(node, "wall_clock");
    return wall ? value_elapsed(wall) : NAN;
}

void node_append(tmr_profile_node *parent, tmr_profile_node *child) {
    *(parent->last_child ? &parent->last_child->next_sibling : &parent->first_child) = child;
    parent->last_child = child;
    child->next_sibling = NULL;
}

tmr_profile_node *profile_add_node(tmr_profile *profile, tmr_profile_node *parent, const char *kind,
                                   const char *label) {
    tmr_profile_node *node = ARENA_NEW(&profile->arena, tmr_profile_node);
    if (!node)
        return NULL;
    *node = (tmr_profile_node){.parent = parent, .kind = kind, .label = label};
    if (parent)
        node_append(parent, node);
    return node;
}

bool profile_add_diagnostic(tmr_profile *profile, const struct profile_diagnostic *diagnostic) {
    struct profile_diagnostic *copy = ARENA_NEW(&profile->arena, struct profile_diagnostic);
    if (!copy)
        return false;
    *copy = *diagnostic;
    copy->next = NULL;
    *(profile->last_diagnostic ? &profile->last_diagnostic->next : &profile->diagnostics) = copy;
    profile->last_diagnostic = copy;
    return true;
}

static int add_dumped(const char *bytes, size_t length, void *text) {
    buffer_add_bytes(text, bytes, length);
    return 0;
}

static const char *members_as_text(const json_t *object, struct arena *arena) {
    struct buffer text = {0};
    bool dumped = json_dump_callback(object, add_dumped, &text, JSON_EMBED) == 0 && !text.failed;
    const char *kept = dumped ? arena_copy_text(arena, buffer_text(&text)) : NULL;
    buffer_release(&text);
    return kept;
}

bool profile_add_thread(tmr_profile *profile, json_t *description, tmr_profile_node *root) {
    const char *name = json_string_value(json_object_get(description, "name"));
    struct profile_thread described = {NULL, root, members_as_text(description, &profile->arena),
                                       arena_copy_text(&profile->arena, name ? name : ""),
                                       json_number_value(json_object_get(description, "id"))};
    json_decref(description);
    struct profile_thread *thread = ARENA_NEW(&profile->arena, struct profile_thread);
    if (!thread || !described.description || !described.name)
        return false;
    *thread = described;
    *(profile->last_thread ? &profile->last_thread->next : &profile->threads) = thread;
    profile->last_thread = thread;
    return true;
}

/* ---- A node's values ---- */

static uint32_t hash_of_value(const void *value) {
    return ((const struct value *)value)->metric->hash;
}

static bool is_of_metric(const void *value, const void *metric) {
    return ((const struct value *)value)->metric == metric;
}

static bool is_of_name(const void *value, const void *name) {
    return strcmp(((const struct value *)value)->metric->name, name) == 0;
}

ALWAYS_INLINE struct value *search(const tmr_profile_node *node, uint32_t hash,
                                   index_matcher *matches, const void *key) {
    if (node->value_index)
        return index_find(&node->value_index->values, hash, matches, key);
    struct value *value = node->values;
    while (value && !matches(value, key))
        value = value->next;
    return value;
}

struct value *value_find(const tmr_profile_node *node, const struct profile_metric *metric) {
    return metric ? search(node, metric->hash, is_of_metric, metric) : NULL;
}

const struct value *value_named(const tmr_profile_node *node, const char *metric) {
    const struct value *value = node ? search(node, hash_text(metric), is_of_name, metric) : NULL;
    return value && value->present ? value : NULL;
}

static bool index_if_many(tmr_profile *profile, tmr_profile_node *node) {
    size_t count = 0;
    for (const struct value *value = node->values; value; value = value->next)
        count++;
    if (count <= MOST_UNINDEXED_VALUES)
        return true;
    struct value_index *index = ARENA_NEW(&profile->arena, struct value_index);
    if (!index)
        return false;
    index->next = profile->value_indexes;
    profile->value_indexes = index;
    for (struct value *value = node->values; value; value = value->next)
        if (!index_add(&index->values, value, hash_of_value))
            return false;
    node->value_index = index;
    return true;
}

struct value *value_add(tmr_profile *profile, tmr_profile_node *node,
                        const struct profile_metric *metric, unsigned statistics) {
    struct value *value = value_new(&profile->arena, metric, statistics);
    if (!value)
        return NULL;
    profile->metrics[metric->number]->used = true;
    value->next = node->values;
    node->values = value;
    bool added = node->value_index ? index_add(&node->value_index->values, value, hash_of_value)
                                   : index_if_many(profile, node);
    return added ? value : NULL;
}

struct value *value_get(tmr_profile *profile, tmr_profile_node *node,
                        const struct profile_metric *metric) {
    struct value *value = value_find(node, metric);
    return value ? value : value_add(profile, node, metric, ALL_STATISTICS & ~PROCESS_STATISTICS);
}

/* ---- Nodes ---- */

bool node_is_kind(const tmr_profile_node *node, const char *kind) {
    return strcmp(node->kind, kind) == 0;
}

size_t count_nodes(const tmr_profile_node *root) {
    size_t count = 0;
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));)
        count++;
    return count;
}

uint32_t node_hash_path(const void *item) {
    const tmr_profile_node *node = item;
    return hash_pointer(node->parent) ^ hash_text(node->label);
}

bool node_has_same_path(const void *item, const void *wanted) {
    const tmr_profile_node *node = item;
    const tmr_profile_node *key = wanted;
    return node->parent == key->parent && strcmp(node->label, key->label) == 0 &&
           strcmp(node->kind, key->kind) == 0;
}

tmr_profile_node *next_parents_first(const tmr_profile_node *node) {
    if (node->first_child)
        return node->first_child;
    while (node && !node->next_sibling)
        node = node->parent;
    return node ? node->next_sibling : NULL;
}

tmr_profile_node *first_leaf(tmr_profile_node *root) {
    while (root->first_child)
        root = root->first_child;
    return root->parent ? root : NULL;
}

tmr_profile_node *next_children_first(const tmr_profile_node *node) {
    if (node->next_sibling)
        return first_leaf(node->next_sibling);
    return node->parent->parent ? node->parent : NULL;
}
