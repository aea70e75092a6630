#include "profile/gather_plan.h"

#include "storage/name.h"
#include "support/numbered.h"

enum {
    MANY_LABELS = 8
};

/* Other kinds have numbers that say what they are: a kernel's tile, a line, a trial's shape. */
static bool may_be_gathered(const char *kind, const char *label) {
    return (strcmp(kind, KIND_REGION) == 0 || strcmp(kind, KIND_SPAN) == 0 ||
            strcmp(kind, "graph") == 0) &&
           (label_has_number(label, NUMBERS_AS_SUFFIX) || strchr(label, NUMBER_MARK));
}

/* ---- Families ---- */

static struct family key_of(const struct family *parent, const char *kind, const char *label,
                            enum likeness likeness) {
    return (struct family){parent, kind, label, likeness,
                           hash_pointer(parent) + hash_text(label) + likeness};
}

static uint32_t hash_of(const void *family) {
    return ((const struct family *)family)->hash;
}

static bool has_key(const void *item, const void *wanted) {
    const struct family *family = item;
    const struct family *key = wanted;
    return family->hash == key->hash && family->parent == key->parent &&
           family->likeness == key->likeness && strcmp(family->label, key->label) == 0 &&
           strcmp(family->kind, key->kind) == 0;
}

static struct family *find_or_add(struct gather_plan *plan, struct family key) {
    struct family *family = index_find(&plan->families, key.hash, has_key, &key);
    if (family || !(family = ARENA_NEW(&plan->arena, struct family)))
        return family;
    *family = key;
    return index_add(&plan->families, family, hash_of) ? family : NULL;
}

static bool widen(struct gather_plan *plan, struct family *family) {
    for (; family->likeness != SAME_BUT_FOR_SUFFIXES && !family->wider; family = family->wider) {
        char *pattern = arena_allocate(&plan->arena, strlen(family->label) + 1, 1);
        if (!pattern)
            return false;
        label_to_pattern(pattern, family->label,
                         family->likeness == SAME_LABEL ? NUMBERS_ALONE : NUMBERS_AS_SUFFIX);
        family->wider =
            find_or_add(plan, key_of(family->parent, family->kind, pattern, family->likeness + 1));
        if (!family->wider)
            return false;
    }
    return true;
}

/* Each tree is counted by itself, so that small trees stay as they are however many there are. */
static void count_label(struct family *family, size_t tree) {
    bool is_new = family->tree != tree;
    for (family->tree = tree; is_new && (family = family->wider);) {
        is_new = family->tree != tree;
        family->tree = tree;
        family->variety = is_new ? 1 : family->variety + 1;
        family->has_many |= family->variety >= MANY_LABELS;
    }
}

static struct family *widest_with_many(struct family *family) {
    struct family *widest = family;
    for (; family; family = family->wider)
        widest = family->has_many ? family : widest;
    return widest;
}

struct family *gather_plan_find(const struct gather_plan *plan, const struct family *parent,
                                const tmr_profile_node *node) {
    struct family key = key_of(parent, node->kind, node->label, SAME_LABEL);
    return widest_with_many(index_find(&plan->families, key.hash, has_key, &key));
}

/* ---- Members ---- */

static void join(struct family *family, struct member *member) {
    *(family->last_member ? &family->last_member->next : &family->members) = member;
    family->last_member = member;
    member->next = NULL;
}

static bool add_member(struct gather_plan *plan, struct family *family, struct member member) {
    struct member *added = ARENA_NEW(&plan->arena, struct member);
    if (!added)
        return false;
    *added = member;
    join(family, added);
    return true;
}

bool gather_plan_add_tree(struct gather_plan *plan, const tmr_profile_node *root) {
    size_t tree = plan->top.members ? plan->top.last_member->tree + 1 : 1;
    return add_member(plan, &plan->top, (struct member){NULL, root, &plan->top, tree});
}

static bool count_children(struct gather_plan *plan, const struct family *parent,
                           struct family *children) {
    for (const struct member *member = parent->members; member; member = member->next) {
        for (const tmr_profile_node *child = member->node->first_child; child;
             child = child->next_sibling) {
            struct family *own =
                find_or_add(plan, key_of(parent, child->kind, child->label, SAME_LABEL));
            if (!own || (!own->tree && may_be_gathered(own->kind, own->label) && !widen(plan, own)))
                return false;
            count_label(own, member->tree);
            if (!add_member(plan, children, (struct member){NULL, child, own, member->tree}))
                return false;
        }
    }
    return true;
}

static void place_children(struct gather_plan *plan, const struct family *children) {
    for (struct member *member = children->members, *next; member; member = next) {
        next = member->next;
        struct family *family = widest_with_many(member->of_label);
        plan->gathers |= family->has_many;
        if (!family->members)
            plan->last = plan->last->next = family;
        join(family, member);
    }
}

/* Spares most trees the memory of a plan. */
static bool has_many_numbered(const tmr_profile_node *node) {
    size_t count = 0;
    while (count < MANY_LABELS && (node = next_parents_first(node)))
        count += may_be_gathered(node->kind, node->label);
    return count == MANY_LABELS;
}

bool gather_plan_decide(struct gather_plan *plan) {
    const struct member *root = plan->top.members;
    while (root && !has_many_numbered(root->node))
        root = root->next;
    plan->last = &plan->top;
    for (const struct family *parent = &plan->top; root && parent; parent = parent->next) {
        struct family children = {0};
        if (!count_children(plan, parent, &children))
            return false;
        place_children(plan, &children);
    }
    return true;
}

void gather_plan_release(struct gather_plan *plan) {
    index_release(&plan->families);
    arena_release(&plan->arena);
}
