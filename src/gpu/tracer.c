#include "gpu/tracer.h"

#include "gpu/bodies.h"
#include "gpu/graph_nodes.h"
#include "gpu/join.h"
#include "gpu/launches.h"
#include "gpu/listeners.h"
#include "gpu/nodes.h"
#include "gpu/state.h"
#include "gpu/windows.h"
#include "support/clock.h"
#include "support/fast_clock.h"

#include <limits.h>
#include <string.h>

/* How long before a flush a copy was launched, if it is taken to have no record at all. */
#define RECORD_PATIENCE SECOND

enum {
    GENERATIONS_PER_FLUSH = LAUNCH_GENERATIONS / 4
};

static _Atomic(const struct gpu_backend *) backend; /* NULL until the tracer starts */
static _Atomic bool graphs_launched, finished;
static _Atomic uint64_t last_flush; /* by the records' clock */

/* ---- Calls ---- */

/* The flush fetches what idle threads' buffers still hold. It is slow, and only graphs need it each
 * time, since nothing says when their last record has come. */
static void make_room(void) {
    static _Atomic unsigned generations;
    if (load_relaxed(&graphs_launched) || ++generations % GENERATIONS_PER_FLUSH == 0)
        tracer_flush();
    graph_nodes_forget_old();
    HOLD_LAUNCHES();
    bodies_forget_old();
    launches_forget_old();
}

static HOT void on_enter(const struct gpu_call *call) {
    if (!call_gives_work(call))
        return;
    struct timing timing = windows_enter(call);
    if (timing.role == UNTIMED)
        return;
    bool recording = !load_acquire(&finished);
    if (recording && !call->own &&
        (launches_are_many() || graph_nodes_are_many() || bodies_are_many()))
        make_room();
    ROOM_FOR_LAUNCH(launch);
    *launch = (struct launch){.correlation = call->correlation,
                              .kind = call->kind,
                              .context_id = call->context_id,
                              .window = timing.window,
                              .own = call->own,
                              .awaited = true,
                              .may_have_no_record = timing.role == WITNESS || call->own,
                              .records_due = 1,
                              .size = launch->size};
    memset(launch + 1, 0, launch->size - sizeof *launch);
    struct graph_facts graph = {0};
    if (recording && call->kind == CALL_GRAPH) {
        store_relaxed(&graphs_launched, true);
        graph = backend->begin_graph(call);
        launch->may_have_no_record = graph.least_records == 0;
        launch->records_due = graph.least_records;
    }
    if (!call->own) {
        tell_describe(launch, call);
        gpu_nodes_expect_record(launch->region != NULL);
    }
    if (recording) {
        launch->entered = backend->now();
        launch->entered_by_regions = fast_clock_now();
    }
    HOLD_LAUNCHES();
    if (graph.has_bodies)
        bodies_add_launch(launch, &graph);
    launches_add(launch);
}

static void doubt(uint32_t correlation) {
    HOLD_LAUNCHES();
    struct launch *launch = launches_find(correlation);
    if (launch) {
        launch->may_have_no_record = true;
        tell_doubtful(launch);
    }
}

static void withdraw(uint32_t correlation) {
    ROOM_FOR_LAUNCH(copy);
    {
        HOLD_LAUNCHES();
        struct launch *launch = launches_find(correlation);
        if (!launch || !launch->awaited)
            return;
        launch->awaited = false;
        launch->records_due = 0;
        bodies_withdraw_launch(launch);
        launch_copy(copy, launch);
    }
    tell_withdrawn(copy);
}

static HOT void on_return(const struct gpu_call *call) {
    if (!call_gives_work(call))
        return;
    if (call->kind == CALL_GRAPH && !backend->end_graph(call))
        doubt(call->correlation);
    if (call->failed || call->captured)
        withdraw(call->correlation);
    if (!call->own)
        windows_let_go();
}

/* ---- Start and finish ---- */

static const char *why_not;

/* It listens last, so that what the others do is no part of a launch's latency. */
static void start(void) {
    static struct gpu_listener listener = {INT_MAX, on_enter, on_return,
                                           .before_driver_ends = tracer_finish};
    gpu_listen(&listener);
    if ((why_not = backend->start_records()))
        gpu_stop_listening(&listener);
}

const char *tracer_start(const struct gpu_backend *attached) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    backend = attached;
    (void)pthread_once(&once, start);
    return why_not;
}

void tracer_flush(void) {
    if (!backend)
        return;
    uint64_t now = gpu_is_usable() ? backend->now() : 0;
    backend->flush_records();
    store_relaxed(&last_flush, now);
}

struct backlog_times tracer_backlog(void) {
    uint64_t flushed = load_relaxed(&last_flush);
    HOLD_LAUNCHES();
    return launches_find_backlog(flushed > RECORD_PATIENCE ? flushed - RECORD_PATIENCE : 0);
}

void tracer_reset(void) {
    {
        HOLD_LAUNCHES();
        size_t cursor = 0;
        for (struct launch *launch; (launch = launches_next(&cursor));)
            launch_reset(launch);
        bodies_reset();
    }
    gpu_nodes_forget();
    windows_restart();
}

void tracer_finish(void) {
    store_release(&finished, true);
    if (backend)
        backend->finish_records();
    join_waiting_records(false);
    HOLD_LAUNCHES();
    launches_close();
}
