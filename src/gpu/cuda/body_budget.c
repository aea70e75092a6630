#include "gpu/cuda/body_budget.h"

#include "gpu/bodies.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/records.h"
#include "gpu/state.h"
#include "support/locks.h"

#include <stdlib.h>
#include <tmr/component.h>

enum {
    RECORD_BYTES = 48,
    USUAL_CAPACITY = (16 << 20) / RECORD_BYTES - 1,
    BLIND_LAUNCHES = 16, /* of a graph that has yet to show what it runs, fill the budget */
    MOST_UNREVIEWED = 8,
    MOST_QUEUED = 256,
    GRAPHS_KNOWN = 64,
    BUFFER_SIZE_ATTRIBUTE = 10 /* CUPTI_ACTIVITY_ATTR_DEVICE_BUFFER_SIZE_DEVICE_GRAPHS */
};

static uint64_t limit, capacity;

/* A review fetches the records of the launches that have ended, and learns from their number. */
struct graph_cost {
    _Atomic uint32_t graph;
    _Atomic uint64_t records; /* these two, since the last review */
    uint64_t launches;
    uint64_t estimate; /* of a launch's records: the largest mean so far; 0 until it has had any */
};

/* Launches that have not been reviewed. */
struct backlog {
    uint64_t launches, expected_records;
};

/* Never freed. The lock is held across calls to CUDA, so what CUDA's own callbacks use is atomic
 * instead. */
struct budget {
    struct budget *next;
    uint32_t context_id;
    _Atomic(CUcontext) context; /* NULL once it is closed */
    _Atomic uint64_t records;

    pthread_mutex_t lock;
    CUevent marker;
    struct backlog marked;   /* has ended when the marker has passed */
    struct backlog unmarked; /* came later */
    struct graph_cost costs[GRAPHS_KNOWN];
};

static _Atomic(struct budget *) budgets;

void body_budget_configure(void) {
    limit = tmr_setting_number(BODY_LIMIT_SETTING);
    capacity = USUAL_CAPACITY;
    if (limit <= USUAL_BODY_LIMIT)
        return;
    size_t bytes = 2 * limit * RECORD_BYTES;
    if (cuda.cuptiActivitySetAttribute &&
        cuda.cuptiActivitySetAttribute((CUpti_ActivityAttribute)BUFFER_SIZE_ATTRIBUTE,
                                       &(size_t){sizeof bytes}, &bytes) == CUPTI_SUCCESS) {
        capacity = 2 * limit - 1;
        return;
    }
    limit = USUAL_BODY_LIMIT;
    tmr_diagnose(TMR_WARNING, "gpu_body_limit",
                 BODY_LIMIT_SETTING
                 " stays at %d: this libcupti cannot enlarge its buffer; use one "
                 "from CUDA 13",
                 USUAL_BODY_LIMIT);
}

static struct budget *find(uint32_t context_id) {
    struct budget *budget = budgets;
    while (budget && budget->context_id != context_id)
        budget = budget->next;
    return budget;
}

static struct budget *find_or_add(const struct gpu_call *call) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    HOLD_MUTEX(&lock);
    struct budget *budget = find(call->context_id);
    if (!budget && (budget = calloc(1, sizeof *budget))) {
        *budget = (struct budget){budgets, call->context_id, .context = call->context};
        (void)pthread_mutex_init(&budget->lock, NULL);
        budgets = budget;
    }
    return budget;
}

void body_budget_count_record(uint32_t context_id, uint32_t graph) {
    struct budget *budget = find(context_id);
    if (!budget)
        return;
    struct graph_cost *cost = &budget->costs[graph % GRAPHS_KNOWN];
    budget->records++;
    cost->records += cost->graph == graph;
}

/* ---- With the budget's lock held ---- */

/* A graph that takes another's place is unknown, which errs on the safe side. */
static struct graph_cost *cost_of(struct budget *budget, uint32_t graph) {
    struct graph_cost *cost = &budget->costs[graph % GRAPHS_KNOWN];
    if (cost->graph != graph) {
        cost->graph = graph;
        cost->records = cost->launches = cost->estimate = 0;
    }
    return cost;
}

static uint64_t blind_estimate(void) {
    return limit > BLIND_LAUNCHES ? limit / BLIND_LAUNCHES : 1;
}

static uint64_t estimate_of(const struct graph_cost *cost) {
    return cost->estimate ? cost->estimate : blind_estimate();
}

static void move_marker(struct budget *budget) {
    if (budget->unmarked.launches == 0 ||
        (!budget->marker &&
         cuda.cuEventCreate(&budget->marker, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) ||
        cuda.cuCtxRecordEvent(budget->context, budget->marker) != CUDA_SUCCESS)
        return;
    budget->marked.launches += budget->unmarked.launches;
    budget->marked.expected_records += budget->unmarked.expected_records;
    budget->unmarked = (struct backlog){0};
}

/* `running` launches may be this graph's, and have given no record yet. */
static void learn(struct graph_cost *cost, uint64_t running) {
    uint64_t ended = cost->launches > running ? cost->launches - running : 0;
    uint64_t records = ended > 0 ? atomic_exchange(&cost->records, 0) : 0;
    if (records > 0 && records / ended >= cost->estimate)
        cost->estimate = records / ended + 1;
    cost->launches -= ended;
}

/* The flush is slow, so a few small launches share one. */
static void review_if_due(struct budget *budget) {
    if (budget->marked.launches < MOST_UNREVIEWED &&
        budget->marked.expected_records < blind_estimate())
        return;
    records_flush();
    budget->marked = (struct backlog){0};
    for (size_t i = 0; i < GRAPHS_KNOWN; i++)
        learn(&budget->costs[i], budget->unmarked.launches);
}

static bool has_room(struct budget *budget, uint32_t graph) {
    uint64_t to_come = budget->marked.expected_records + budget->unmarked.expected_records;
    return budget->records + to_come + estimate_of(cost_of(budget, graph)) <= limit;
}

/* A flush during a loop costs the time of the kernel that is running, so a review waits until all
 * launches have ended, unless yet more are to be traced. Gives whether they have. */
static bool catch_up(struct budget *budget, uint32_t graph) {
    if (budget->marked.launches > 0 && cuda.cuEventQuery(budget->marker) != CUDA_SUCCESS)
        return false;
    bool all_ended = budget->unmarked.launches == 0;
    if (all_ended || has_room(budget, graph))
        review_if_due(budget);
    move_marker(budget);
    return all_ended;
}

/* The marker follows the launches, but stays behind once much is waiting for it. */
static bool marker_must_stay(const struct budget *budget) {
    return budget->marked.expected_records > limit / 4 || budget->marked.launches > MOST_QUEUED;
}

/* ---- Launches. Events would break a capture, so none is touched during one. ---- */

void body_budget_admit(const struct gpu_call *call, struct graph_facts *graph) {
    struct budget *budget = find_or_add(call);
    graph->is_untraced = true;
    if (!budget)
        return;
    HOLD_MUTEX(&budget->lock);
    graph->others_have_ended = !gpu_is_capturing() && catch_up(budget, graph->id);
    graph->is_untraced = !has_room(budget, graph->id);
}

void body_budget_after_launch(const struct gpu_call *call, uint32_t graph) {
    struct budget *budget = find(call->context_id);
    if (!budget || call->failed || call->captured)
        return;
    HOLD_MUTEX(&budget->lock);
    struct graph_cost *cost = cost_of(budget, graph);
    cost->launches++;
    budget->unmarked.launches++;
    budget->unmarked.expected_records += estimate_of(cost);
    if (!gpu_is_capturing() && !marker_must_stay(budget))
        move_marker(budget);
}

void body_budget_before_capture(void) {
    for (struct budget *budget = budgets; budget; budget = budget->next) {
        HOLD_MUTEX(&budget->lock);
    }
}

/* ---- The end ---- */

static bool has_faulted(struct budget *budget) {
    HOLD_MUTEX(&budget->lock);
    if (budget->marked.launches == 0 || gpu_is_capturing())
        return false;
    WITH_CONTEXT(budget->context);
    return cuda.cuEventQuery(budget->marker) == CUDA_ERROR_ILLEGAL_ADDRESS;
}

bool body_budget_report_overrun(CUcontext context) {
    bool overrun = false;
    for (struct budget *budget = budgets; budget && gpu_is_usable(); budget = budget->next)
        if (budget->context && (!context || budget->context == context))
            overrun |= budget->records >= capacity || has_faulted(budget);
    if (overrun)
        tmr_diagnose(
            TMR_CRITICAL, "gpu_bodies_overrun",
            "a graph's conditional nodes may have run more than the %llu kernels that CUPTI "
            "has room for, which corrupts the GPU's memory or faults; do not trust this "
            "run's results, and set " BODY_LIMIT_SETTING " higher, or to 0",
            (unsigned long long)capacity);
    return overrun;
}

void body_budget_close(CUcontext context) {
    for (struct budget *budget = budgets; budget; budget = budget->next)
        if (!context || budget->context == context)
            budget->context = NULL;
}
