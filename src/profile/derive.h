/* From nodes' own records to the values that a profile shows. False means out of memory. */
#ifndef TMR_PROFILE_DERIVE_H
#define TMR_PROFILE_DERIVE_H

#include "profile/profile.h"
#include "storage/statistics.h"

/* Gives a value its node's own records. `summed` ones have no minimum, maximum or spread. */
void value_set_records(struct value *value, const struct statistics *records, bool summed);

/* After value_set_records() on a summed gauge: makes its mean the ratio of two sums, and keeps the
 * denominator as its weight in merges. */
void value_set_ratio(struct value *value, double numerator, double denominator);

/* For one thread's tree: drops the nodes that hold nothing, and derives sums, self values and
 * partial flags. */
bool derive_tree(tmr_profile *profile, tmr_profile_node *root);

/* Flags the sums that cover only some laps, and those that include such a sum. */
bool derive_partial_flags(tmr_profile *profile, tmr_profile_node *root);

#endif
