/* GPU time between two CUDA events on the default stream, for when another tool has CUPTI. Nothing
 * waits for the GPU until the end: laps are recorded once their events have passed. */
#include "components/builtin.h"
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
struct pair {
    struct pair *next;
    CUcontext context;
    unsigned long long context_id; /* a handle comes back after a reset, and its events do not */
    CUevent start, stop;
    tmr_node *node;
};

static tmr_metric *metric;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pair *spare, *waiting, **end_of_waiting = &waiting;
static size_t pair_count;
static bool closed;
static _Atomic pid_t owner;

/* ---- With the lock held ---- */

static bool is_alive(const struct pair *pair) {
    unsigned long long id = 0;
    return cuda.cuCtxGetId(pair->context, &id) == CUDA_SUCCESS && id == pair->context_id;
}

static void keep(struct pair *pair) {
    pair->next = spare;
    spare = pair;
}

static void resolve(uint64_t deadline) {
    for (struct pair *pair; (pair = waiting);) {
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

static void close_down(void) {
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
    (void)atexit(close_down);
}

static struct pair *take_pair(CUcontext context, unsigned long long id) {
    struct pair **link = &spare;
    while (*link && (*link)->context_id != id)
        link = &(*link)->next;
    struct pair *pair = *link;
    if (pair) {
        *link = pair->next;
    } else if (pair_count < MOST_PAIRS && (pair = calloc(1, sizeof *pair))) {
        *pair = (struct pair){NULL, context, id};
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

/* ---- The hooks ---- */

static tmr_status init(void *context, const char **why_not) {
    if (!(*why_not = cuda_load_driver()) && !cuda.has_launches)
        *why_not = "the NVIDIA driver is too old; upgrade it to one for CUDA 12.6 or later";
    metric = tmr_metric_get("cuda_event_time", "ns", TMR_INCLUSIVE);
    return *why_not || !metric ? TMR_UNAVAILABLE : TMR_OK;
}

static void start(void *context, void *lap, tmr_node *node) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct pair **pair = lap;
    CUcontext current = NULL;
    unsigned long long id = 0;
    GUARD_THREAD();
    RELAX_CAPTURE_MODE();
    HOLD_MUTEX(&lock);
    *pair = NULL;
    if (!may_record() || cuda.cuCtxGetCurrent(&current) != CUDA_SUCCESS ||
        cuda.cuCtxGetId(current, &id) != CUDA_SUCCESS)
        return;
    (void)pthread_once(&once, precede_exit_handlers);
    resolve(0);
    if ((*pair = take_pair(current, id)))
        (void)cuda.cuEventRecord((*pair)->start, NULL);
}

static void stop(void *context, void *lap, tmr_node *node) {
    struct pair *pair = *(struct pair **)lap;
    if (!pair)
        return;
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

static void flush(void *context) {
    HOLD_MUTEX(&lock);
    if (closed || !waiting)
        return;
    RELAX_CAPTURE_MODE();
    resolve(0);
}

static void reset(void *context) {
    HOLD_MUTEX(&lock);
    for (struct pair *pair = waiting; pair; pair = pair->next)
        pair->node = NULL;
}

static void finalize(void *context) {
    close_down();
}

/* It has no owner, and no events, until a lap finds a CUDA context. */
static int survives_fork(void *context) {
    return owner == 0 && pthread_mutex_init(&lock, NULL) == 0;
}

const tmr_component cuda_event_component = {
    .size = sizeof(tmr_component),
    .name = "cuda_event",
    .description = "GPU time on the default stream, without CUPTI",
    .lap_size = sizeof(struct pair *),
    .init = init,
    .start = start,
    .stop = stop,
    .flush = flush,
    .reset = reset,
    .finalize = finalize,
    .survives_fork = survives_fork,
};
