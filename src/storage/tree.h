/* One thread's call tree: its shape. What the nodes hold is in cells.h.
 *
 * Any thread finds nodes with no lock and adds them under the tree's.
 */
#ifndef TMR_STORAGE_TREE_H
#define TMR_STORAGE_TREE_H

#include "storage/metric.h"
#include "storage/name.h"
#include "storage/records.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"

/* 128 bytes: all that a region needs while it has only the clock and few laps. */
struct tmr_node {
    tmr_node *parent;
    const struct name *name;
    struct tree *tree;
    _Atomic(struct node_extras *) extras; /* all else that it holds; see cells.h */
    uint32_t number;                      /* in order of creation, so a parent's is lower */

    /* Written by the tree's thread alone. */
    _Atomic uint32_t sequence;                 /* odd while its laps and values change */
    _Atomic(const struct frame *) running;     /* the open lap */
    _Atomic(const struct coverage *) coverage; /* the components that have measured here */
    uint64_t laps;                             /* but for those in its tick totals */
    struct records clock;
};

struct tree {
    /* A reset only advances `epoch`. Data of an earlier one is ignored until its writer clears it,
     * and `cleared_epoch` is how far the tree's own thread has come. */
    _Atomic uint32_t epoch, cleared_epoch;
    struct index nodes;                   /* all but the root, by parent and name */
    struct index own_cells, shared_cells; /* by node and metric */
    struct arena arena;
    enum lock lock;
    tmr_node root;
};

/* Nodes that stand for no label. Adopted work hangs at mirror_begin / the adopted path /
 * mirror_end, so that it shares no node with the thread's own. An adoption inside adopted work goes
 * one mirror_begin further down, so that no node is ever open twice. */
extern const struct name NAME_OVERFLOW, NAME_MIRROR_BEGIN, NAME_MIRROR_END;

#define OVERFLOW_LABEL "(overflow)"

struct tree_limits {
    size_t depth, nodes;
    size_t functions; /* these, their lines and all below them are counted apart */
};

void tree_init(struct tree *tree);

/* Memory that lasts as long as the tree. */
void *tree_allocate(struct tree *tree, size_t size, size_t alignment);

/* The root and then all nodes by number, in an array to free. NULL if memory runs out. */
tmr_node **tree_list_nodes(struct tree *tree, size_t *count);

/* Finds or makes a child; past the limits, the parent's overflow node. NULL if memory runs out. */
tmr_node *node_child(tmr_node *parent, const char *interned_kind, const char *label,
                     struct tree_limits limits);

/* Where work for `adopter`, which may be NULL, goes in a thread that has `anchor` open. */
tmr_node *node_mirror(tmr_node *anchor, const tmr_node *adopter, struct tree_limits limits);

/* The labelled node that this one stands for, and the one above that. NULL is the root. */
const tmr_node *node_on_path(const tmr_node *node);
const tmr_node *node_path_parent(const tmr_node *node);

struct child_key {
    const tmr_node *parent;
    const struct name *name;
    const char *kind, *label;
    uint32_t label_hash;
};

ALWAYS_INLINE bool child_has_name(const void *item, const void *wanted) {
    const tmr_node *node = item;
    const struct child_key *key = wanted;
    return node->name == key->name && node->parent == key->parent;
}

ALWAYS_INLINE bool child_has_label(const void *item, const void *wanted) {
    const tmr_node *node = item;
    const struct child_key *key = wanted;
    return node->parent == key->parent && node->name->hash == key->label_hash &&
           node->name->kind == key->kind && strcmp(node->name->text, key->label) == 0;
}

ALWAYS_INLINE tmr_node *node_find_name(const tmr_node *parent, const struct name *name) {
    struct child_key key = {.parent = parent, .name = name};
    return index_find(&parent->tree->nodes, hash_pointer(parent) ^ name->hash, child_has_name,
                      &key);
}

ALWAYS_INLINE tmr_node *node_find_label(const tmr_node *parent, const char *interned_kind,
                                        const char *label) {
    struct child_key key = {parent, NULL, interned_kind, label, hash_text(label)};
    return index_find(&parent->tree->nodes, hash_pointer(parent) ^ key.label_hash, child_has_label,
                      &key);
}

#endif
