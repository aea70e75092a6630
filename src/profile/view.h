/* Rearranging a profile's tree for a reader. */
#ifndef TMR_PROFILE_VIEW_H
#define TMR_PROFILE_VIEW_H

#include "profile/profile.h"
#include "profile/stalls.h"

/* What makes a node worth showing: its longest time, or else its laps. A sweep's trial is worth
 * more the faster it is. */
double node_weight(const tmr_profile_node *node);

/* The sum of a metric; 0 if the node has none. */
double node_sum(const tmr_profile_node *node, const char *metric);

/* The kernel that the node is, or is a part of; NULL if there is none. */
const tmr_profile_node *kernel_around(const tmr_profile_node *node);

/* STALL_NONE if it has no samples. */
enum stall_reason commonest_stall(const tmr_profile_node *node);

/* The sum of a metric over a root's children; 0 if they have none. */
double total_of(const tmr_profile_node *root, const char *metric);

/* Whether it is a function of CUDA's, in which samples saw a thread. */
bool node_is_cuda_call(const tmr_profile_node *node);

/* Whether it is the top-level code of a Python module that other code has imported. */
bool node_is_import(const tmr_profile_node *node);

/* Whether it is a function or a line. */
bool node_is_of_call_path(const tmr_profile_node *node);

/* Whether its label may be a C++ signature. */
bool node_has_signature(const tmr_profile_node *node);

enum sort_key {
    SORT_TOTAL,
    SORT_SELF,
    SORT_LAPS,
    SORT_NAME,
    SORT_METRIC,
    SORT_CALL_PATHS /* by total, after the other nodes, which keep their order */
};

struct order {
    enum sort_key key;
    const struct profile_metric *metric;
};

/* Sorts every node's children, the largest first. False if memory runs out. */
bool view_sort(tmr_profile_node *root, struct order order);

/* A limit of 0 and a NULL pattern hide nothing. */
struct cuts {
    const char
        *pattern; /* a part of a label, with wildcards; the way to a match and all below it stay */
    size_t depth, siblings;
    double share; /* of the outermost nodes' weight */
    bool by_self; /* weigh nodes by their self time */
};

/* Marks nodes as hidden. */
void view_cut(tmr_profile_node *root, struct cuts cuts);

/* A tree of one level, with a node for each kind and label, whose sums leave out the children's
 * work. Inclusive ones count a recursion once. NULL if memory runs out. */
tmr_profile_node *view_flatten(tmr_profile *profile, const tmr_profile_node *root);

#endif
