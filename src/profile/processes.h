/* Merges the profiles of several processes, in memory that grows only with the merged tree. The
 * result has no trees of single threads, and can be merged again. */
#ifndef TMR_PROFILE_PROCESSES_H
#define TMR_PROFILE_PROCESSES_H

#include "profile/merge.h"
#include "support/buffer.h"

/* Adds a profile to a merge that began as all zeros. TMR_INVALID if a metric has
 * another unit or kind than before: *conflict is then its name. Also TMR_INVALID, with no conflict,
 * past MOST_PROFILE_METRICS. */
tmr_status processes_add(struct merge *merge, tmr_profile *part, const char **conflict);

/* Ends the merge and gives its profile to free; NULL if it has none or memory runs out. */
tmr_profile *processes_finish(struct merge *merge);

/* The "process" of its description, or NULL. */
json_t *profile_process(const tmr_profile *profile);

/* False for a snapshot, and for a run that was killed. */
bool profile_is_complete(const tmr_profile *profile);

/* Each word of its command line, after a space. */
void profile_add_command(struct buffer *text, const tmr_profile *profile);

/* 1 unless it is a merged one. */
uint64_t profile_process_count(const tmr_profile *profile);

#endif
