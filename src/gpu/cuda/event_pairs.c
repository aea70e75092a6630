#include "gpu/cuda/event_pairs.h"

#include "gpu/cuda/contexts.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/locks.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_PAIRS = 1 << 16
};

/* Never freed, but used again in its context. */
struct event_pair {
    struct event_pair *next;
    CUcontext context;
    unsigned long long context_id; /* a handle comes back after a reset, and its events do not */
    CUevent start, stop;
    tmr_node *node;
};

static tmr_metric *metric;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct event_pair *spare, *waiting, **end_of_waiting = &waiting;
static size_t pair_count;
static bool closed;
static _Atomic pid_t owner;

/* ---- With the lock held ---- */

static bool is_alive(const struct event_pair *pair) {
    unsigned long long id = 0;
    return cuda.cuCtxGetId(pair->context, &id) == CUDA_SUCCESS && id == pair->context_id;
}

static void keep(struct event_pair *pair) {
    pair->next = spare;
    spare = pair;
}

static void resolve(uint64_t deadline) {
    for (struct event_pair *pair; (pair = waiting);) {
        float milliseconds = 0;
        CUresult result = is_alive(pair)
                              ? cuda.cuEventElapsedTime(&milliseconds, pair->start, pair->stop)
                              : CUDA_ERROR_INVALID_CONTEXT;
        if (result == CUDA_ERROR_NOT_READY && clock_now() >= deadline)
            return;
        if (result == CUDA_ERROR_NOT_READY) {
            clock_sleep(100 * MICROSECOND);
            continue;
        }
        if (pair->node && result == CUDA_SUCCESS)
            tmr_node_record_total(pair->node, metric, 1e6 * milliseconds, 1);
        if (!(waiting = pair->next))
            end_of_waiting = &waiting;
        keep(pair);
    }
}

void event_pairs_close(void) {
    if (owner != getpid()) /* a forked child inherits the exit handler */
        return;
    HOLD_MUTEX(&lock);
    if (!closed)
        resolve(clock_now() + 10 * SECOND);
    closed = true;
}

/* Before the handlers with which CUDA has just arranged its own end. */
static void precede_exit_handlers(void) {
    owner = getpid();
    (void)atexit(event_pairs_close);
}

static struct event_pair *take_pair(CUcontext context, unsigned long long id) {
    struct event_pair **link = &spare;
    while (*link && (*link)->context_id != id)
        link = &(*link)->next;
    struct event_pair *pair = *link;
    if (pair) {
        *link = pair->next;
    } else if (pair_count < MOST_PAIRS && (pair = calloc(1, sizeof *pair))) {
        *pair = (struct event_pair){NULL, context, id};
        (void)cuda.cuEventCreate(&pair->start, CU_EVENT_DEFAULT);
        (void)cuda.cuEventCreate(&pair->stop, CU_EVENT_DEFAULT);
        pair_count++;
    }
    return pair;
}

/* An event on the default stream would break a capture of any stream that waits for that one. */
static bool may_record(void) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return !closed && cuda.cuStreamIsCapturing(NULL, &status) == CUDA_SUCCESS;
}

/* ---- Laps ---- */

const char *event_pairs_prepare(tmr_metric *to_record) {
    metric = to_record;
    if (cuda_load_driver() || cuda.has_launches)
        return cuda_load_driver();
    return "the NVIDIA driver is too old; upgrade it to one for CUDA 12.6 or later";
}

struct event_pair *event_pair_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    CUcontext current = NULL;
    unsigned long long id = 0;
    GUARD_THREAD();
    RELAX_CAPTURE_MODE();
    HOLD_MUTEX(&lock);
    if (!may_record() || !(current = context_current()) ||
        cuda.cuCtxGetId(current, &id) != CUDA_SUCCESS)
        return NULL;
    (void)pthread_once(&once, precede_exit_handlers);
    resolve(0);
    struct event_pair *pair = take_pair(current, id);
    if (pair)
        (void)cuda.cuEventRecord(pair->start, NULL);
    return pair;
}

void event_pair_stop(struct event_pair *pair, tmr_node *node) {
    GUARD_THREAD();
    HOLD_MUTEX(&lock);
    if (!may_record() || !is_alive(pair) || cuda.cuEventRecord(pair->stop, NULL) != CUDA_SUCCESS) {
        keep(pair);
        return;
    }
    pair->node = node;
    pair->next = NULL;
    *end_of_waiting = pair;
    end_of_waiting = &pair->next;
}

void event_pairs_collect(void) {
    HOLD_MUTEX(&lock);
    if (closed || !waiting)
        return;
    RELAX_CAPTURE_MODE();
    resolve(0);
}

void event_pairs_forget(void) {
    HOLD_MUTEX(&lock);
    for (struct event_pair *pair = waiting; pair; pair = pair->next)
        pair->node = NULL;
}

/* There is no owner, and no event, until a lap finds a CUDA context. */
bool event_pairs_survive_fork(void) {
    return owner == 0 && pthread_mutex_init(&lock, NULL) == 0;
}
