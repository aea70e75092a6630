#include "gpu/cuda_start.h"

#include "support/guard.h"
#include "support/locks.h"

#include <stdlib.h>
#include <string.h>
#include <tmr/component.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic bool announced;
static struct waiter {
    const char *what;
    gpu_starter *start;
} waiters[16];
static size_t waiter_count;

bool injection_is_ours(const char *variable) {
    const char *path = secure_getenv(variable);
    return path && strstr(path, "libtmr-run");
}

bool cuda_start_was_announced(void) {
    return announced;
}

static bool enlist(struct waiter waiter) {
    HOLD_MUTEX(&lock);
    size_t i = 0;
    while (i < waiter_count && waiters[i].start != waiter.start)
        i++;
    if (announced || i == COUNT_OF(waiters))
        return false;
    waiters[i] = waiter;
    waiter_count += i == waiter_count;
    return true;
}

const char *when_cuda_starts(const char *what, gpu_starter *start) {
    return injection_is_ours("CUDA_INJECTION64_PATH") && enlist((struct waiter){what, start})
               ? NULL
               : start();
}

void cuda_start_announce(void) {
    GUARD_THREAD();
    {
        HOLD_MUTEX(&lock);
        if (atomic_exchange(&announced, true))
            return;
    }
    for (size_t i = 0; i < waiter_count; i++) {
        const char *why_not = waiters[i].start();
        if (why_not)
            tmr_diagnose(TMR_WARNING, "gpu_unavailable", "%s is unavailable: %s", waiters[i].what,
                         why_not);
    }
}
