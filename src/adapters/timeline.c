/* TMR_TRACE: regions, calls and waits for each thread, GPU work for each stream, arrows from launch
 * to kernel, and the memory in use. */
#include "adapters/logs.h"
#include "adapters/trace_file.h"
#include "gpu/listeners.h"
#include "support/clock.h"
#include "support/locks.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    DEEPEST = 512,
    MOST_LANES = 512,
    RECENT_FLOWS = 4096
};

/* ---- Threads ---- */

/* Never freed: a new thread takes over one whose thread has ended. */
struct thread_track {
    struct thread_track *next;
    _Atomic bool in_use;
    uint32_t id;
    size_t depth;
    uint64_t call_start; /* 0 outside the calls that tools are told of */
    bool call_has_waited;
    struct trace_event open[DEEPEST];
};

static pthread_key_t key;
static _Atomic(struct thread_track *) tracks;

static void give_back(void *track) {
    ((struct thread_track *)track)->in_use = false;
}

static struct thread_track *free_track(void) {
    struct thread_track *track = tracks;
    while (track && atomic_exchange(&track->in_use, true))
        track = track->next;
    if (track || !(track = calloc(1, sizeof *track)))
        return track;
    track->in_use = true;
    while (!atomic_compare_exchange_weak(&tracks, &track->next, track))
        ;
    return track;
}

static struct thread_track *own_track(void) {
    struct thread_track *track = pthread_getspecific(key);
    if (track || !(track = free_track()) || pthread_setspecific(key, track) != 0)
        return track;
    char name[16] = "thread";
    (void)pthread_getname_np(pthread_self(), name, sizeof name);
    track->id = (uint32_t)gettid();
    track->depth = 0;
    track->call_start = 0;
    trace_add(&(struct trace_event){TRACE_THREAD_NAME, name, .thread = track->id});
    return track;
}

static void end_region(struct thread_track *track, uint64_t now) {
    if (track->depth > 0 && --track->depth < DEEPEST) {
        track->open[track->depth].end = now;
        trace_add(&track->open[track->depth]);
    }
}

static void on_region(struct thread_track *track, const tmr_event *event, uint64_t now) {
    if (event->phase == TMR_PHASE_EXIT)
        end_region(track, now);
    else if (track->depth++ < DEEPEST)
        track->open[track->depth - 1] = (struct trace_event){
            TRACE_SLICE, tmr_node_label(event->node), "region", track->id, now};
}

/* No event comes any more, so the other threads' tracks may be read. */
static void end_open_regions(void) {
    uint64_t now = clock_read(CLOCK_REALTIME);
    for (struct thread_track *track = tracks; track; track = track->next)
        while (track->in_use && track->depth > 0)
            end_region(track, now);
}

static void on_call(struct thread_track *track, const tmr_event *event, uint64_t now) {
    const tmr_gpu_call *call = event->call;
    uint64_t start = track->call_start;
    const char *category = track->call_has_waited ? "wait" : "cuda";
    track->call_start = event->phase == TMR_PHASE_ENTER ? now : 0;
    track->call_has_waited = false;
    if (event->phase == TMR_PHASE_ENTER || !start)
        return;
    trace_add(&(struct trace_event){TRACE_SLICE, call->function, category, track->id, start, now});
    if (call->kind <= TMR_GPU_FILL && !call->failed && !call->captured)
        trace_add(&(struct trace_event){TRACE_FLOW_START, "launch", "launch", track->id, start,
                                        .flow = call->correlation});
}

static void on_event(void *context, const tmr_event *event) {
    uint64_t now = clock_read(CLOCK_REALTIME);
    struct thread_track *track = own_track();
    if (track)
        (event->domain == TMR_DOMAIN_REGION ? on_region : on_call)(track, event, now);
}

/* ---- Streams ---- */

/* Slices must nest, so work that overlaps on one stream takes a spare lane. */
static struct lane {
    uint32_t device, stream;
    uint64_t start, end; /* of its last slice */
} lanes[MOST_LANES];

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static uint32_t lane_count;
static uint32_t ended_flows[RECENT_FLOWS];

/* No thread has such an id, and no other process such a lane. */
static uint32_t id_of_lane(uint32_t index) {
    return UINT32_C(1) << 31 | (uint32_t)getpid() * MOST_LANES | index;
}

static uint32_t choose_lane(const tmr_completion *work) {
    uint32_t index = 0;
    for (; index < lane_count; index++) {
        const struct lane *lane = &lanes[index];
        if (lane->device == work->device && lane->stream == work->stream_id &&
            (lane->end <= work->start || lane->start >= work->end))
            break;
    }
    if (index == MOST_LANES)
        return id_of_lane(MOST_LANES - 1);
    if (index == lane_count) {
        char name[64];
        (void)snprintf(name, sizeof name,
                       ++lane_count < MOST_LANES ? "GPU %u stream %u" : "other streams",
                       work->device, work->stream_id);
        trace_add(&(struct trace_event){TRACE_THREAD_NAME, name, .thread = id_of_lane(index)});
    }
    lanes[index] = (struct lane){work->device, work->stream_id, work->start, work->end};
    return id_of_lane(index);
}

static void on_completion(void *context, const tmr_completion *work) {
    if (work->start == 0)
        return;
    const tmr_kernel *kernel = work->kernel;
    char arguments[160];
    if (kernel)
        (void)snprintf(arguments, sizeof arguments, "\"grid\":[%u,%u,%u],\"block\":[%u,%u,%u]",
                       kernel->grid[0], kernel->grid[1], kernel->grid[2], kernel->block[0],
                       kernel->block[1], kernel->block[2]);
    else
        (void)snprintf(arguments, sizeof arguments, "\"bytes\":%" PRIu64, *work->bytes);
    const char *kind = work->kind == TMR_GPU_COPY ? "memcpy" : "memset";
    HOLD_MUTEX(&lock);
    uint32_t lane = choose_lane(work);
    trace_add(&(struct trace_event){TRACE_SLICE, kernel ? kernel->name : kind,
                                    kernel ? "kernel" : kind, lane, work->start, work->end,
                                    .arguments = arguments});

    /* An arrow has one end, and a graph's launch many completions. */
    uint32_t *ended = &ended_flows[work->correlation % RECENT_FLOWS];
    if (*ended != work->correlation)
        trace_add(&(struct trace_event){TRACE_FLOW_END, "launch", "launch", lane, work->start,
                                        .flow = work->correlation});
    *ended = work->correlation;
}

/* ---- Waits and memory, of which tools are not told ---- */

/* The process whose timeline this is; 0 once it has ended. A subscription ends by itself in the
 * child of a fork, but a listener goes on. */
static _Atomic pid_t owner;

static bool is_recording(void) {
    return owner == getpid() && tmr_setting_number("TMR_ENABLED");
}

static void on_wait(const struct gpu_wait *wait) {
    uint64_t now = clock_read(CLOCK_REALTIME);
    struct thread_track *track = is_recording() ? own_track() : NULL;
    if (track && track->call_start) /* the call is about to get a slice anyway */
        track->call_has_waited = true;
    else if (track)
        trace_add(&(struct trace_event){TRACE_SLICE, wait->function, "wait", track->id,
                                        now - wait->nanoseconds, now});
}

static void on_memory(const struct gpu_memory_change *change) {
    if (change->kind == MEMORY_UNCOUNTED || !is_recording())
        return;
    char name[32] = "pinned memory";
    char value[32];
    if (change->place != PLACE_PINNED)
        (void)snprintf(name, sizeof name, "GPU %u memory", change->place);
    (void)snprintf(value, sizeof value, "\"bytes\":%" PRIu64, change->in_use);
    trace_add(&(struct trace_event){TRACE_COUNTER, name, "memory", (uint32_t)getpid(), change->time,
                                    .arguments = value});
}

/* ---- Start and finish ---- */

static void finish(void *context) {
    owner = 0;
    trace_finish(end_open_regions);
}

static void configure(void) {
    /* First, since it takes a wait to have ended just now. */
    static struct gpu_listener listener = {INT_MIN, .waited = on_wait, .memory = on_memory};
    unsigned domains = TMR_DOMAIN_REGION | TMR_DOMAIN_LAUNCH | TMR_DOMAIN_MEMORY;
    tmr_subscriber subscriber = {
        sizeof subscriber,   NULL, domains, domains, on_event, on_completion, finish, trace_flush,
        .gpu_is_optional = 1};
    if (pthread_key_create(&key, give_back) != 0 || tmr_subscribe(&subscriber, NULL) != TMR_OK)
        return;
    owner = getpid();
    gpu_listen(&listener);
}

const struct log timeline = {
    {TRACE_SETTING, TMR_SETTING_PATH, "none", "a file for a timeline, in Chrome's trace format"},
    configure};
