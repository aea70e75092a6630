/* Counting on one CUDA context. A session that fails says why, and does nothing more. */
#ifndef TMR_COMPONENTS_CUPTI_PERFWORKS_SESSION_H
#define TMR_COMPONENTS_CUPTI_PERFWORKS_SESSION_H

#include "components/cupti_perfworks/batch.h"
#include "gpu/state.h"
#include "support/locks.h"

/* Never freed. The atomic fields may be read without its lock. */
struct session {
    struct session *next;
    pthread_mutex_t lock;
    pthread_mutex_t turn; /* held through a call of the program's that has switched ranges */
    _Atomic(CUcontext) context;
    _Atomic uint32_t device;
    _Atomic bool failed;
    struct batch batch;
};

struct session *sessions_first(void);
struct session *session_find(CUcontext context);

/* Finds or makes it. NULL if memory runs out, and after sessions_finish(). */
struct session *session_of(CUcontext context);

/* Sets it up if need be. A device counts for one context at a time, so that ends the others' turn.
 * False if it cannot count. */
bool session_acquire(struct session *session, const struct target *payer);

void session_end(struct session *session);
void sessions_finish(void);

/* The functions below, and those of a batch, need this. It lasts to the end of the block. */
#define USE(session)                                                                               \
    GPU_OWN_CALLS();                                                                               \
    HOLD_MUTEX(&(session)->lock)

bool session_is_ready(struct session *session);

/* For snapshots and the end, which must not wait for ever for work outside all ranges. */
bool session_comes_to_rest(struct session *session);

/* Unless the result is success, fails the session and abandons its batch. */
bool session_check(struct session *session, CUptiResult result);

void session_close_range(struct session *session);

#endif
