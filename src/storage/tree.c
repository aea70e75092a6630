#include "storage/tree.h"

#include <stdlib.h>

const struct name NAME_OVERFLOW = {KIND_OVERFLOW, 1};
const struct name NAME_MIRROR_BEGIN = {NULL, 2};
const struct name NAME_MIRROR_END = {NULL, 3};

/* Call paths have a count of their own, so that they never take the room of regions. */
static _Atomic size_t nodes_in_process, nodes_in_call_paths;

void tree_init(struct tree *tree) {
    static _Atomic unsigned trees;
    tree->lock = (enum lock)(LOCK_FIRST_TREE + atomic_fetch_add(&trees, 1) % TREE_LOCKS);
    tree->root.tree = tree;
    tree->root.name = &NAME_MIRROR_BEGIN; /* paths begin at both */
}

void *tree_allocate(struct tree *tree, size_t size, size_t alignment) {
    HOLD(tree->lock);
    return arena_allocate(&tree->arena, size, alignment);
}

tmr_node **tree_list_nodes(struct tree *tree, size_t *count) {
    HOLD(tree->lock);
    *count = tree->nodes.count + 1;
    tmr_node **nodes = calloc(*count, sizeof(tmr_node *));
    if (!nodes)
        return NULL;
    nodes[0] = &tree->root;
    size_t cursor = 0;
    for (tmr_node *node; (node = index_next(&tree->nodes, &cursor));)
        nodes[node->number] = node;
    return nodes;
}

const tmr_node *node_on_path(const tmr_node *node) {
    if (node && node->name == &NAME_MIRROR_END)
        node = node->parent;
    return node && node->name != &NAME_MIRROR_BEGIN ? node : NULL;
}

const tmr_node *node_path_parent(const tmr_node *node) {
    return node_on_path(node->parent);
}

static size_t depth_of(const tmr_node *node) {
    size_t depth = 0;
    for (node = node_on_path(node); node; node = node_path_parent(node))
        depth++;
    return depth;
}

static uint32_t hash_of(const void *item) {
    const tmr_node *node = item;
    return hash_pointer(node->parent) ^ node->name->hash;
}

static _Atomic size_t *count_for(const tmr_node *parent, const char *interned_kind) {
    for (; parent && !kind_is_of_call_paths(interned_kind); parent = parent->parent)
        interned_kind = parent->name->kind;
    return kind_is_of_call_paths(interned_kind) ? &nodes_in_call_paths : &nodes_in_process;
}

/* `wanted_kind` is that of the node which was asked for, if this one takes its overflow. */
static tmr_node *add_child(tmr_node *parent, const struct name *name, const char *wanted_kind) {
    struct tree *tree = parent->tree;
    HOLD(tree->lock);
    tmr_node *node = node_find_name(parent, name);
    if (node || !(node = ARENA_NEW(&tree->arena, tmr_node)))
        return node;
    node->parent = parent;
    node->name = name;
    node->tree = tree;
    node->number = (uint32_t)tree->nodes.count + 1;
    if (!index_add(&tree->nodes, node, hash_of))
        return NULL;
    atomic_fetch_add_explicit(count_for(parent, wanted_kind), 1, memory_order_relaxed);
    return node;
}

/* One for each parent, so they can at most double the number of nodes. */
static tmr_node *overflow_of(tmr_node *parent, const char *wanted_kind) {
    tmr_node *node =
        parent->name == &NAME_OVERFLOW ? parent : node_find_name(parent, &NAME_OVERFLOW);
    return node ? node : add_child(parent, &NAME_OVERFLOW, wanted_kind);
}

/* When there is no room for more functions, there still is for the kernels below them. */
static bool is_full(const tmr_node *parent, const char *interned_kind, struct tree_limits limits) {
    size_t most = kind_is_of_call_paths(interned_kind) ? limits.functions : limits.nodes;
    return load_relaxed(count_for(parent, interned_kind)) >= most;
}

/* A miss without the lock may be wrong, which matters when the answer is to give up. */
static tmr_node *find_for_certain(tmr_node *parent, const char *kind, const char *label) {
    HOLD(parent->tree->lock);
    return node_find_label(parent, kind, label);
}

tmr_node *node_child(tmr_node *parent, const char *interned_kind, const char *label,
                     struct tree_limits limits) {
    tmr_node *node = node_find_label(parent, interned_kind, label);
    if (node)
        return node;
    if (parent->name == &NAME_OVERFLOW || is_full(parent, interned_kind, limits) ||
        depth_of(parent) >= limits.depth) {
        node = find_for_certain(parent, interned_kind, label);
        return node ? node : overflow_of(parent, interned_kind);
    }
    const struct name *name = name_intern(interned_kind, label);
    return name ? add_child(parent, name, interned_kind) : NULL;
}

static tmr_node *mirror_step(tmr_node *parent, const struct name *name, struct tree_limits limits) {
    if (!parent || parent->name == &NAME_OVERFLOW)
        return parent;
    tmr_node *node = node_find_name(parent, name);
    if (node)
        return node;
    return is_full(parent, name->kind, limits) ? overflow_of(parent, name->kind)
                                               : add_child(parent, name, name->kind);
}

static tmr_node *mirror_path(tmr_node *begin, const tmr_node *node, struct tree_limits limits) {
    if (!node)
        return begin;
    tmr_node *parent = mirror_path(begin, node_path_parent(node), limits);
    tmr_node *mirror = mirror_step(parent, node->name, limits);
    if (mirror && mirror->name != &NAME_OVERFLOW)
        store_release(&mirror->coverage, load_acquire(&node->coverage));
    return mirror;
}

tmr_node *node_mirror(tmr_node *anchor, const tmr_node *adopter, struct tree_limits limits) {
    while (anchor->name != &NAME_MIRROR_BEGIN)
        anchor = anchor->parent;
    tmr_node *begin = mirror_step(anchor, &NAME_MIRROR_BEGIN, limits);
    return mirror_step(mirror_path(begin, node_on_path(adopter), limits), &NAME_MIRROR_END, limits);
}
