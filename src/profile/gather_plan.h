/* Decides which siblings are gathered. */
#ifndef TMR_PROFILE_GATHER_PLAN_H
#define TMR_PROFILE_GATHER_PLAN_H

#include "profile/profile.h"

/* Nodes of the given trees, in the order of those trees. */
struct member {
    struct member *next;
    const tmr_profile_node *node;
    struct family *of_label;
    size_t tree; /* counted from 1 */
};

enum likeness {
    SAME_LABEL,
    SAME_BUT_FOR_NUMBERS, /* by NUMBERS_ALONE */
    SAME_BUT_FOR_SUFFIXES /* by NUMBERS_AS_SUFFIX */
};

/* Nodes that are alike, and whose parents are all members of one family. */
struct family {
    const struct family *parent;
    const char *kind, *label; /* or the pattern */
    enum likeness likeness;
    uint32_t hash;

    struct family *wider;   /* with the next likeness; NULL if there can be none */
    size_t tree, variety;   /* how many narrower families it has in that tree */
    bool has_many;          /* in some tree */
    struct member *members; /* if it becomes a node */
    struct member *last_member;
    struct family *next; /* of those that do, parents first */

    /* For whoever follows the plan. */
    tmr_profile_node *node;
    bool has_own_values; /* and not those of its only member */
    size_t counted_in;   /* the last tree in which its label was counted */
};

/* Start with all zeros. */
struct gather_plan {
    struct family top; /* of the roots */
    struct family *last;
    bool gathers;
    struct index families;
    struct arena arena;
};

/* Both give false if memory runs out. Add all trees first. */
bool gather_plan_add_tree(struct gather_plan *plan, const tmr_profile_node *root);
bool gather_plan_decide(struct gather_plan *plan);

/* Where a node goes whose parent has gone to `parent`. NULL if no tree had its path. */
struct family *gather_plan_find(const struct gather_plan *plan, const struct family *parent,
                                const tmr_profile_node *node);

void gather_plan_release(struct gather_plan *plan);

#endif
