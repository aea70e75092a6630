/* Writing the profile and the report where the settings say. */
#ifndef TMR_OUTPUT_OUTPUT_H
#define TMR_OUTPUT_OUTPUT_H

#include <pthread.h>
#include <stdbool.h>
#include <tmr/profile.h>

/* Also in the child of a fork. */
void output_init(void);

/* Makes flushes, snapshots and finalization take turns. Recursive. */
pthread_mutex_t *output_lock(void);

/* The profile and the report, for a process that is ending. Needs the lock. */
tmr_status output_final(void);

/* Needs the lock. Flushes, unless tmr is finalized. Reports a failure, and then gives NULL. */
tmr_status output_take_profile(tmr_profile **profile);

/* Writes all ranks' profile to a path, or else where the settings say, with the report. */
tmr_status output_for_job(const tmr_profile *profile, const char *path);

/* Rewrites the profile in mid-run, with the report too if the process is about to die. */
void output_snapshot(bool with_report);

#endif
