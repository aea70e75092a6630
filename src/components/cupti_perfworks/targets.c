#include "components/cupti_perfworks/targets.h"

#include "components/cupti_perfworks/options.h"
#include "gpu/nodes.h"
#include "gpu/paths.h"
#include "paths/gpu_caller.h"
#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct index targets;

static THREAD_LOCAL struct target *lead_here;
static THREAD_LOCAL uint32_t depth_here;

/* An open region with no other around it, such as the one around a whole run. */
static _Atomic(struct target *) outermost;

/* ---- Look-ups ---- */

static uint32_t hash_of(const void *target) {
    return hash_pointer(((const struct target *)target)->node);
}

static bool has_node(const void *target, const void *node) {
    return ((const struct target *)target)->node == node;
}

static struct target *find_or_add(tmr_node *node, bool is_kernel) {
    struct target *target = index_find(&targets, hash_pointer(node), has_node, node);
    if (target || !node)
        return target;
    HOLD_MUTEX(&lock);
    target = index_find(&targets, hash_pointer(node), has_node, node);
    if (target || !(target = ARENA_NEW(&arena, struct target)))
        return target;
    target->node = node;
    target->is_kernel = is_kernel;
    return index_add(&targets, target, hash_of) ? target : NULL;
}

struct target *target_of(tmr_node *node) {
    return find_or_add(node, false);
}

void targets_visit(void (*visit)(struct target *target, void *context), void *context) {
    HOLD_MUTEX(&lock);
    size_t cursor = 0;
    for (struct target *target; (target = index_next(&targets, &cursor));)
        visit(target, context);
}

/* ---- Work ---- */

static uint64_t fingerprint_of(const tmr_gpu_call *call) {
    uint64_t hash = hash_mix(call->kind + 1 + ((call->bytes ? *call->bytes : 0) << 3));
    for (size_t i = 0; call->kernel && i < 3; i++)
        hash = hash_mix(hash ^ (uint64_t)call->kernel->grid[i] << 32 ^ call->kernel->block[i]);
    return hash_mix(hash ^ (uintptr_t)(call->kernel ? call->kernel->name : NULL));
}

struct work work_locate(const struct gpu_call *call) {
    tmr_node *requester = NULL;
    bool muted = !tmr_locate_work(PERFWORKS, &requester);
    struct target *region = target_of(requester);
    struct target *lead = region ? region->lead : NULL;
    if (!region || (muted && !(lead && lead->replay == RERUN)))
        return (struct work){0};

    struct decoded_call decoded;
    call_decode(call, &decoded);
    const tmr_kernel *kernel = decoded.call.kernel;
    bool is_chosen = options.per_kernel && kernel && options_choose_kernel(kernel);
    tmr_node *caller =
        is_chosen ? gpu_caller_in(tmr_locate_work(NULL, NULL), call->correlation) : NULL;
    struct target *own = is_chosen ? find_or_add(gpu_node_of_kernel(caller, kernel), true) : NULL;
    return (struct work){region, own ? own : region, lead, fingerprint_of(&decoded.call)};
}

/* ---- Laps ---- */

void target_take_lead(struct target *region) {
    static _Atomic uint64_t lead_laps;
    region->lead = lead_here = region;
    region->lead_lap = ++lead_laps;
    region->laps_in_it = 1;
    region->lap_is_open = true;
}

static void follow(struct target *region, struct target *lead) {
    uint64_t lead_lap = lead ? lead->lead_lap : 0;
    region->lead = lead;
    region->laps_in_it = region->lead_lap == lead_lap ? region->laps_in_it + 1 : 1;
    region->lead_lap = lead_lap;
}

/* A thread that works below another's outermost region is one deep already. */
static uint32_t depth_around(const tmr_node *node) {
    const struct target *other = depth_here == 0 && options.pass_depth > 1 ? outermost : NULL;
    return other ? path_is_around(other->node, tmr_node_parent(node)) : depth_here;
}

void target_start_lap(struct target_lap *lap, tmr_node *node) {
    *lap = (struct target_lap){target_of(node), lead_here, depth_here};
    depth_here = depth_around(node) + 1;
    bool leads = depth_here == options.pass_depth && !lead_here;
    if (depth_here == 1 && !leads)
        (void)atomic_compare_exchange_strong(&outermost, &(struct target *){NULL}, lap->region);
    if (lap->region && leads)
        target_take_lead(lap->region);
    else if (lap->region)
        follow(lap->region, lead_here);
}

void target_stop_lap(const struct target_lap *lap) {
    if (depth_here == 1 && load_relaxed(&outermost) == lap->region)
        outermost = NULL;
    depth_here = lap->outer_depth;
    lead_here = lap->outer_lead;
    if (lap->region) {
        lap->region->unrecorded_laps++;
        lap->region->lap_is_open = false;
    }
}

bool targets_survive_fork(void) {
    if (pthread_mutex_trylock(&lock) != 0)
        return false;
    size_t cursor = 0;
    for (struct target *target; (target = index_next(&targets, &cursor));)
        *target = (struct target){target->node, target->is_kernel};
    outermost = lead_here = NULL;
    depth_here = 0;
    return pthread_mutex_unlock(&lock) == 0;
}

/* ---- Doubts ---- */

void target_miss(struct target *target) {
    if (atomic_exchange(&target->has_gap, true))
        return;
    tmr_node_flag(target->node, "uncounted");
    metric_set_record_gap(&options.metrics, target->node);
}

void target_distort(struct target *target) {
    if (!atomic_exchange(&target->is_distorted, true))
        for (tmr_node *node = target->node; node; node = tmr_node_parent(node))
            tmr_node_flag(node, "distorted");
}
