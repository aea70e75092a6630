/* Merges the profiles of several processes, in memory that follows the merged tree. The result has
 * no trees of single threads, and can be merged again. */
#ifndef TMR_PROFILE_PROCESSES_H
#define TMR_PROFILE_PROCESSES_H

#include "profile/merge.h"

/* Adds a profile to a merge that began as all zeros. TMR_INVALID if a metric has
 * another unit or kind than before: *conflict is then its name. Also TMR_INVALID, with no conflict,
 * past MOST_PROFILE_METRICS. */
tmr_status processes_add(struct merge *merge, tmr_profile *part, const char **conflict);

/* Ends the merge and gives its profile to free; NULL if it has none or memory runs out. */
tmr_profile *processes_finish(struct merge *merge);

/* 1 unless it is a merged one. */
uint64_t profile_process_count(const tmr_profile *profile);

#endif
