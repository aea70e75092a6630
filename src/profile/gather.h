/* Gathering siblings that differ only in their numbers, such as "step 0" to "step 99", into one
 * node, "step *". */
#ifndef TMR_PROFILE_GATHER_H
#define TMR_PROFILE_GATHER_H

#include "profile/profile.h"

/* How many different labels a gathered node stands for. */
#define ATTRIBUTE_GATHERED "gathered"

/* The label of the one that has most of its time, if one has. */
#define ATTRIBUTE_MOSTLY "mostly"

/* The new tree shares metrics, text and some values with the given profile, which must outlast it.
 * Its nodes may be sorted, hidden and given notes. */
struct gathered {
    tmr_profile_node *root;           /* the given one, if nothing was gathered */
    const tmr_profile_node *foldable; /* of those that TMR_FOLD would have made, the fullest */
    tmr_profile *room;                /* holds the new tree; NULL if there is none */
};

/* `root` is any tree of the profile's. False if memory runs out; release the result either way. */
bool gather_siblings(const tmr_profile *profile, const tmr_profile_node *root,
                     struct gathered *gathered);

/* The same for the main trees of several runs, so that a label has the same fate in all.
 *
 * A merged profile seldom tells which process was the slowest in all of a node's members together.
 * So if any is merged, all take the sum of the members' maxima, which can be compared. */
bool gather_alike(const tmr_profile *const *profiles, size_t count, struct gathered *gathered);

void gathered_release(struct gathered *gathered);

#endif
