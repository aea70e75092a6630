#include "components/cupti_perfworks/gate.h"

#include "gpu/cuda/contexts.h"
#include "gpu/state.h"
#include "support/clock.h"

#include <pthread.h>

static pthread_rwlock_t gate = PTHREAD_RWLOCK_INITIALIZER;
static THREAD_LOCAL unsigned entries;
static THREAD_LOCAL bool holds;

/* When CUPTI fails, a call that is inside never gets to leave. */
static bool take(bool alone) {
    bool taken = (alone ? pthread_rwlock_trywrlock : pthread_rwlock_tryrdlock)(&gate) == 0;
    while (!taken && gpu_is_usable()) {
        struct timespec until = clock_timespec(clock_read(CLOCK_REALTIME) + 100 * MILLISECOND);
        taken =
            (alone ? pthread_rwlock_timedwrlock : pthread_rwlock_timedrdlock)(&gate, &until) == 0;
    }
    return taken;
}

void gate_enter(CUcontext to_replay_in) {
    if (entries++ > 0)
        return;
    /* Outside, since that work may be waiting for what another thread has yet to launch. */
    if (to_replay_in)
        context_drain(to_replay_in);
    holds = take(to_replay_in != NULL);
}

/* A call may have begun before the component listened. */
void gate_leave(void) {
    if (entries > 0 && --entries == 0 && holds)
        (void)pthread_rwlock_unlock(&gate);
}
