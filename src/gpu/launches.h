/* The launches whose records may still come, in bounded memory. */
#ifndef TMR_GPU_LAUNCHES_H
#define TMR_GPU_LAUNCHES_H

#include "gpu/consumers.h"
#include "support/locks.h"

enum {
    LAUNCH_GENERATIONS = 64 /* for which a launch waits for its first record */
};

/* When this holds, flush the records now and then, and forget the old launches. */
bool launches_are_many(void);

/* All below need this. It lasts to the end of the block, and is never held across a driver's call.
 */
#define HOLD_LAUNCHES() HOLD_MUTEX(&launches_lock)
extern pthread_mutex_t launches_lock;

/* Copies it in. If memory runs out, the launch is lost. */
void launches_add(const struct launch *launch);

/* What these give stays in place until a launch is added or forgotten. The cursor starts at 0. */
struct launch *launches_find(uint32_t correlation);
struct launch *launches_next(size_t *cursor);

/* When the earliest launches entered whose records are not all in; UINT64_MAX if there are none. */
struct backlog_times {
    uint64_t owed;     /* a record of it is certain to come, unless it is lost */
    uint64_t possible; /* or merely may */
};

/* A copy may rightly have no record, and a graph fewer than expected, so those that entered before
 * `given_up` are passed over. */
struct backlog_times launches_find_backlog(uint64_t given_up);

/* Consumers hear that a forgotten launch is lost, if it was owed a record. */
void launches_forget_old(void);

/* The same for all of them, and for each that is added from now on. */
void launches_close(void);

#endif
