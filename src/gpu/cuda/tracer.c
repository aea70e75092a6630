#include "gpu/cuda/tracer.h"

#include "gpu/cuda/bodies.h"
#include "gpu/cuda/body_budget.h"
#include "gpu/cuda/cubin.h"
#include "gpu/cuda/demangle.h"
#include "gpu/cuda/graph_nodes.h"
#include "gpu/cuda/subscriber.h"
#include "support/aging_map.h"
#include "support/locks.h"

#include <stdlib.h>

enum {
    OLDEST = 64, /* in generations */
    GENERATIONS_PER_FLUSH = OLDEST / 4,
    MOST_GRAPHS_KEPT = 4096,
    MOST_WAITING_BODIES = 1 << 16
};

struct entry {
    struct launch launch;
    bool own;
    bool awaited; /* no record has come yet */
    bool may_have_no_record;
    bool is_spoilt; /* its kernels' records may be false */
    uint8_t age;
    uint32_t graph_with_bodies;
    uint64_t replay_duration;
};

static _Atomic(const struct trace_consumer *) consumers[CONSUMER_COUNT];

/* A launch that meets a record here must spin: to sleep would take longer than the launch. */
static pthread_mutex_t lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;
static struct aging_map launches = {.item_size = sizeof(struct entry)};
static size_t graphs_kept;

/* A record that comes before its duration is known waits here. */
static struct {
    bool running, has_record;
    uint32_t correlation;
    struct gpu_record record;
} replay;

/* Records of conditional nodes' bodies whose launch is not yet certain. */
static struct record_list {
    struct gpu_record *records;
    size_t count;
} waiting_bodies;

static _Atomic unsigned generations;
static _Atomic bool helpers_expected, graphs_launched, finished;

#define TELL_CONSUMERS(hook, ...) CALL_EACH(consumers, hook, (__VA_ARGS__))

/* ---- Entries, with the lock held ---- */

static bool is_owed_record(const struct entry *entry) {
    return entry->awaited && !entry->may_have_no_record;
}

/* A graph may be far from done at its first record. Keeping every one for long would take much
 * memory, so the wait is short only while many graphs are launched. */
static bool is_wanted(void *item) {
    struct entry *entry = item;
    bool may_have_more = entry->launch.kind == CALL_GRAPH && entry->launch.has_records &&
                         (entry->age == 0 || ++graphs_kept <= MOST_GRAPHS_KEPT);
    return (is_owed_record(entry) || may_have_more) && entry->age++ < OLDEST;
}

static void give_up(void *item) {
    const struct entry *entry = item;
    if (is_owed_record(entry))
        TELL_CONSUMERS(lost, &entry->launch);
}

/* A kernel's record is missed for certain if it is dropped. How many the others have is unknown. */
static void cast_doubt(void *item) {
    const struct entry *entry = item;
    if (entry->launch.kind == CALL_GRAPH || (entry->launch.kind != CALL_KERNEL && entry->awaited))
        TELL_CONSUMERS(doubtful, &entry->launch);
}

static void forget_region(struct launch *launch) {
    launch->region = launch->sampled_region = NULL;
    launch->account = NULL;
}

static void forget_region_of_entry(void *entry) {
    forget_region(&((struct entry *)entry)->launch);
}

/* ---- Calls ---- */

/* The flush fetches what idle threads' buffers still hold. It is slow, and only graphs need it each
 * time, since nothing says when their last record has come. */
static void make_room(void) {
    if (load_relaxed(&graphs_launched) || ++generations % GENERATIONS_PER_FLUSH == 0)
        records_flush();
    graph_nodes_forget_old();
    HOLD_MUTEX(&lock);
    bodies_forget_old();
    graphs_kept = 0;
    if (load_relaxed(&launches.full))
        aging_map_age(&launches, is_wanted, give_up);
}

static bool needs_room(void) {
    return load_relaxed(&launches.full) || graph_nodes_are_many() || bodies_are_many();
}

/* The graph that this thread is launching. */
static THREAD_LOCAL struct graph_launch {
    bool is_recorded;
    struct graph_facts facts;
    struct admission admission; /* if it has bodies */
    uint64_t pauses_ended_before;
} this_graph;

/* Of the kernels' records, for launches that the budget has refused. */
static _Atomic uint64_t pauses_begun, pauses_ended;

static bool is_refused(void) {
    return this_graph.facts.has_bodies && !this_graph.admission.is_traced;
}

/* An untraced launch writes its kernels' times over those of the graph's last traced one. */
static void spoil_latest_launch(uint32_t graph) {
    HOLD_MUTEX(&lock);
    uint32_t correlation = 0;
    struct entry *entry =
        bodies_latest_launch(graph, &correlation) ? aging_map_find(&launches, correlation) : NULL;
    if (entry)
        entry->is_spoilt = true;
}

static void begin_graph(const struct gpu_call *call, struct entry *entry) {
    store_relaxed(&graphs_launched, true);
    this_graph.facts = graphs_describe_launch(call);
    if (this_graph.facts.has_bodies)
        this_graph.admission = body_budget_admit(call, this_graph.facts.id);
    this_graph.pauses_ended_before = pauses_ended;
    if (is_refused()) {
        spoil_latest_launch(this_graph.facts.id);
        entry->is_spoilt = true;
        pauses_begun++;
        records_pause_kernels(true);
    }
    entry->may_have_no_record = !this_graph.facts.gives_records;
    entry->graph_with_bodies = this_graph.admission.is_traced ? this_graph.facts.id : 0;
    this_graph.is_recorded = true;
}

static void warn_of_untraced(uint32_t correlation) {
    HOLD_MUTEX(&lock);
    struct entry *entry = aging_map_find(&launches, correlation);
    if (!entry)
        return;
    entry->may_have_no_record = true;
    TELL_CONSUMERS(doubtful, &entry->launch);
    tmr_diagnose(
        TMR_WARNING, "gpu_bodies_untraced",
        "some launches of graphs with conditional nodes are not traced, lest their kernels "
        "overrun CUPTI's buffer; their regions are flagged partial. To trace more, "
        "raise " BODY_LIMIT_SETTING ", and wait for a graph's first launch before making others");
}

/* A pause holds for all threads, so it may have met this launch though that was not refused. */
static void end_graph(const struct gpu_call *call) {
    bool met_pause = pauses_begun > this_graph.pauses_ended_before;
    if (this_graph.admission.is_traced)
        body_budget_after_launch(call, this_graph.facts.id);
    if (is_refused()) {
        records_pause_kernels(false);
        pauses_ended++;
    }
    if (met_pause && !call->failed && !call->captured)
        warn_of_untraced(call->data->correlationId);
    this_graph = (struct graph_launch){0};
}

static void on_enter(const struct gpu_call *call) {
    if (!call_gives_work(call))
        return;
    bool recording = !load_acquire(&finished);
    if (recording && !call->own && needs_room())
        make_room();
    struct entry entry = {{call->data->correlationId, call->kind, call->data->contextUid},
                          .own = call->own,
                          .awaited = true};
    if (call->kind == CALL_GRAPH && recording)
        begin_graph(call, &entry);
    if (!call->own)
        TELL_CONSUMERS(describe, &entry.launch);
    if (recording)
        (void)cuda.cuptiGetTimestamp(&entry.launch.entered);
    HOLD_MUTEX(&lock);
    if (entry.graph_with_bodies)
        bodies_add_launch(&entry.launch, &this_graph.facts, this_graph.admission.others_have_ended);
    if (!recording || !aging_map_put(&launches, &entry))
        give_up(&entry);
}

static bool withdraw(uint32_t correlation, struct launch *launch) {
    HOLD_MUTEX(&lock);
    struct entry *entry = aging_map_find(&launches, correlation);
    if (!entry || !entry->awaited)
        return false;
    entry->awaited = false;
    bodies_withdraw_launch(entry->graph_with_bodies, correlation);
    *launch = entry->launch;
    return true;
}

static void on_return(const struct gpu_call *call) {
    struct launch launch;
    if (call->kind == CALL_GRAPH && this_graph.is_recorded)
        end_graph(call);
    if (call_gives_work(call) && (call->failed || call->captured) &&
        withdraw(call->data->correlationId, &launch))
        TELL_CONSUMERS(withdrawn, &launch);
}

/* ---- Records ---- */

void tracer_expect_helpers(void) {
    store_relaxed(&helpers_expected, true);
}

/* Each counter range begins with the kernel WaitNs, under the correlation id of the program's
 * launch. Whatever else fits no call of the program's is taken for CUPTI's too. */
static bool is_helper(const struct entry *entry, const struct gpu_record *record) {
    if (entry && entry->own)
        return true;
    return load_relaxed(&helpers_expected) && !record->graph_node &&
           (!entry || strcmp(record->name, "WaitNs") == 0 ||
            (entry->launch.kind == CALL_KERNEL && record->kind != CALL_KERNEL));
}

/* A kernel's name lasts only as long as CUPTI's buffer. */
static struct gpu_record lasting_copy(const struct gpu_record *record) {
    struct gpu_record copy = *record;
    if (record->kind == CALL_KERNEL) {
        const struct kernel_name *name = kernel_name_of(record->name);
        copy.name = name ? name->mangled : "";
    }
    return copy;
}

static bool waits_for_duration(const struct gpu_record *record) {
    if (!replay.running || replay.correlation != record->correlation)
        return false;
    replay.record = lasting_copy(record);
    return replay.has_record = true;
}

enum joining {
    JOINED,
    NO_LAUNCH,
    HELD_BACK
};

static enum joining join_by_correlation(struct gpu_record *record, struct launch *launch) {
    struct entry *entry = aging_map_find(&launches, record->correlation);
    if (is_helper(entry, record) || waits_for_duration(record))
        return HELD_BACK;
    if (!entry)
        return NO_LAUNCH;
    *launch = entry->launch;
    entry->launch.has_records = true;
    entry->awaited = false;
    if (entry->graph_with_bodies)
        bodies_note_record(launch, record);
    if (entry->is_spoilt && record->kind == CALL_KERNEL) {
        TELL_CONSUMERS(doubtful, launch);
        return HELD_BACK;
    }
    if ((record->replayed = entry->replay_duration > 0)) {
        record->start = launch->entered;
        record->end = launch->entered + entry->replay_duration;
    }
    return JOINED;
}

static bool is_of_body(const struct gpu_record *record) {
    return record->graph && !record->correlation;
}

static bool keep_waiting(const struct gpu_record *record) {
    struct record_list *list = &waiting_bodies;
    if (list->count == MOST_WAITING_BODIES ||
        (!list->records && !(list->records = malloc(MOST_WAITING_BODIES * sizeof *record))))
        return false;
    list->records[list->count++] = lasting_copy(record);
    return true;
}

static void warn_of_doubt(const struct launch *launch) {
    TELL_CONSUMERS(doubtful, launch);
    tmr_diagnose(
        TMR_WARNING, "gpu_bodies_in_doubt",
        "a graph with conditional nodes was launched from another region while the GPU was "
        "still busy; the regions may have each other's work, and are flagged partial. "
        "Wait for the GPU between them, or begin the graph with a single kernel");
}

static enum joining join_body(struct gpu_record *record, struct launch *launch, bool can_wait) {
    struct body_owner owner = bodies_find_owner(record, can_wait, warn_of_doubt);
    if (owner.state == BODY_MUST_WAIT)
        return keep_waiting(record) ? HELD_BACK : join_body(record, launch, false);
    if (owner.state == BODY_UNKNOWN)
        return join_by_correlation(record, launch);
    *launch = *owner.launch;
    record->in_body = true;
    return JOINED;
}

static void deliver(const struct gpu_record *given, bool can_wait) {
    struct gpu_record record = *given;
    struct launch launch;
    enum joining joining;
    {
        HOLD_MUTEX(&lock);
        joining = is_of_body(&record) ? join_body(&record, &launch, can_wait)
                                      : join_by_correlation(&record, &launch);
    }
    if (joining == HELD_BACK)
        return;
    if (record.graph_node)
        record.captured_in =
            graph_node_region(record.graph_node, joining == JOINED ? launch.entered : GRAPH_NOW);
    TELL_CONSUMERS(completed, joining == JOINED ? &launch : NULL, &record);
}

static void on_record(const struct gpu_record *record) {
    if (is_of_body(record))
        body_budget_count_record(record->context_id, record->graph);
    deliver(record, true);
}

static void deliver_waiting_bodies(bool can_wait) {
    struct record_list list;
    {
        HOLD_MUTEX(&lock);
        list = waiting_bodies;
        waiting_bodies = (struct record_list){0};
    }
    for (size_t i = 0; i < list.count; i++)
        deliver(&list.records[i], can_wait);
    free(list.records);
}

static void on_buffer_end(void) {
    deliver_waiting_bodies(true);
}

void tracer_begin_replay(uint32_t correlation) {
    HOLD_MUTEX(&lock);
    replay.running = true;
    replay.has_record = false;
    replay.correlation = correlation;
}

static bool end_replay(uint64_t duration, struct gpu_record *waiting) {
    HOLD_MUTEX(&lock);
    struct entry *entry = aging_map_find(&launches, replay.correlation);
    if (entry)
        entry->replay_duration = duration;
    replay.running = false;
    *waiting = replay.record;
    return replay.has_record;
}

void tracer_end_replay(uint64_t duration) {
    struct gpu_record waiting;
    if (end_replay(duration, &waiting))
        on_record(&waiting);
}

static void on_dropped(size_t count) {
    TELL_CONSUMERS(dropped, count);
    HOLD_MUTEX(&lock);
    aging_map_visit(&launches, cast_doubt);
}

/* ---- Modules ---- */

static void note_launching_kernel(const char *symbol) {
    struct kernel_name *name = kernel_name_of(symbol);
    if (name)
        name->launches_work = true;
}

static void on_module(const tmr_module *module, bool loaded) {
    if (loaded)
        cubin_visit_launchers(module->image, module->image_size, note_launching_kernel);
}

/* ---- Start and finish ---- */

static const char *why_not;

static void doubt_launch(struct launch *launch) {
    TELL_CONSUMERS(doubtful, launch);
}

static void check_budget(CUcontext context) {
    if (body_budget_held(context))
        return;
    HOLD_MUTEX(&lock);
    bodies_visit_launches(doubt_launch);
}

static const char *start_records(void) {
    static const struct record_sink sink = {on_record, on_dropped, on_buffer_end};
    body_budget_configure();
    return records_start(&sink);
}

static void start(void) {
    static const struct gpu_listener listener = {.enter = on_enter,
                                                 .exit = on_return,
                                                 .before_capture = body_budget_before_capture,
                                                 .after_last_flush = check_budget,
                                                 .before_context_ends = body_budget_close,
                                                 .before_cuda_ends = tracer_finish,
                                                 .module = on_module,
                                                 .start_again = start_records};
    gpu_listen(LISTENER_TRACING, &listener);
    if ((why_not = start_records()))
        gpu_listen(LISTENER_TRACING, NULL);
}

void tracer_join(enum consumer_slot slot, const struct trace_consumer *consumer) {
    store_release(&consumers[slot], consumer);
}

const char *tracer_start(enum consumer_slot slot, const struct trace_consumer *consumer) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (gpu_attach())
        return gpu_attach();
    tracer_join(slot, consumer);
    (void)pthread_once(&once, start);
    return why_not;
}

void tracer_forget_regions(void) {
    HOLD_MUTEX(&lock);
    aging_map_visit(&launches, forget_region_of_entry);
    bodies_visit_launches(forget_region);
}

void tracer_finish(void) {
    store_release(&finished, true);
    records_finish();
    deliver_waiting_bodies(false);
    check_budget(NULL);
    HOLD_MUTEX(&lock);
    aging_map_visit(&launches, give_up);
    aging_map_release(&launches);
}
