/* Combines derived trees by path. */
#ifndef TMR_PROFILE_MERGE_H
#define TMR_PROFILE_MERGE_H

#include "profile/profile.h"
#include "support/index.h"

enum merge_scope {
    MERGE_ONE_THREAD,
    MERGE_THREADS,
    MERGE_PROCESSES /* from other profiles, whose metrics must be in this one, and whose text is
                       copied */
};

/* Start with the first three set, and release the index at the end. */
struct merge {
    tmr_profile *profile;
    tmr_profile_node *root;
    enum merge_scope scope;
    struct index nodes;
    double process; /* the rank or pid of the tree being added, in a merge of processes */
};

/* False if memory runs out. */
bool merge_tree(struct merge *merge, const tmr_profile_node *root);

/* The child of `parent` with the source's kind and label, made if need be; NULL if memory runs out.
 */
tmr_profile_node *merge_counterpart(struct merge *merge, tmr_profile_node *parent,
                                    const tmr_profile_node *source);

/* Adds a value to the node's own of its metric, and gives that; NULL if memory runs out. */
struct value *merge_value(struct merge *merge, tmr_profile_node *node, const struct value *from);

/* Both give a tree in the profile's arena, or NULL if memory runs out. */

/* All of the profile's threads. */
tmr_profile_node *merge_threads(tmr_profile *profile);

/* One thread's tree in which adoptions have repeated some paths. */
tmr_profile_node *merge_repeated_paths(tmr_profile *profile, tmr_profile_node *root);

#endif
