#include "paths/gpu_caller.h"

#include "paths/call_tree.h"
#include "paths/position.h"
#include "paths/pytorch.h"
#include "support/clock.h"
#include "support/fast_clock.h"
#include "support/guard.h"
#include "support/index.h"
#include "support/words.h"
#include "symbols/python.h"

#include <errno.h>
#include <stdlib.h>

/* A backward pass nearly always begins with a GPU call of the thread that asks for it, and this is
 * for one that does not. */
#define LENDER_IS_TRUSTED_FOR (20 * MILLISECOND)

enum {
    PLACES_IN_SET = 4,
    SETS_OF_PLACES = 1024
};

/* A thread's own. */
struct gpu_caller {
    pid_t thread;
    uint64_t lender_sought_at;
    struct {
        uint32_t id;
        tmr_node *region, *node;
    } last_call;
    struct call_path path;
    struct known_place {
        uint64_t key;
        tmr_node *node;
    } known_places[SETS_OF_PLACES][PLACES_IN_SET];
};

_Atomic bool gpu_callers_are_wanted;

/* ---- Paths that have been placed before ---- */

ALWAYS_INLINE uint64_t key_of_site(uint64_t key, struct call_site site) {
    return hash_mix(key ^ ((uintptr_t)site.code + (site.offset << 36 | site.offset >> 28)));
}

static uint64_t key_below(const tmr_node *parent) {
    return hash_mix((uintptr_t)parent ^ (uint64_t)call_tree_epoch() << 48);
}

static uint64_t key_of_path(const tmr_node *parent, const struct call_path *path) {
    uint64_t key = key_of_site(key_below(parent), path->opened_at);
    for (size_t i = 0; i < path->count; i++)
        key = key_of_site(key, path->sites[i]);
    return key;
}

/* The one that has the key, or else one to take for it. */
static struct known_place *slot_for(struct gpu_caller *caller, uint64_t key) {
    struct known_place *set = caller->known_places[key % SETS_OF_PLACES];
    for (size_t i = 0; i < PLACES_IN_SET; i++)
        if (set[i].key == key || set[i].key == 0)
            return &set[i];
    return &set[key / SETS_OF_PLACES % PLACES_IN_SET];
}

static OUT_OF_LINE tmr_node *place_new_path(tmr_node *parent, const struct call_path *path) {
    struct outline outline;
    outline_of_gpu_call(&outline, path);
    return call_tree_place(parent, &outline, ENDS_IN_LINE);
}

static tmr_node *place_path(struct gpu_caller *caller, tmr_node *parent) {
    uint64_t key = key_of_path(parent, &caller->path);
    struct known_place *known = slot_for(caller, key);
    if (known->key != key)
        *known = (struct known_place){key, place_new_path(parent, &caller->path)};
    return known->node;
}

/* ---- PyTorch's backward pass ---- */

/* NULL unless the path waits for a backward pass. */
static OUT_OF_LINE tmr_node *place_new_lender(tmr_node *region, const struct call_path *path) {
    struct outline outline;
    outline_of_sample(&outline, path);
    return outline.count > 0 && pytorch_is_backward(outline.frames[outline.count - 1])
               ? call_tree_place(region, &outline, ENDS_IN_FUNCTION)
               : NULL;
}

static void consider_lender(void *context, pid_t thread, uintptr_t state) {
    struct position *own = context;
    struct gpu_caller *caller = own->gpu_caller;
    if (own->lender.node || thread == caller->thread)
        return;
    const struct position *position = position_of(thread);
    struct whereabouts where =
        position_whereabouts(position, tmr_setting_number("TMR_ADOPT_MAIN") != 0);
    struct opener opener;
    struct halted_thread halted = {.python_state = state,
                                   .opener = opener_copy(&opener, where.opener)};
    if (!position || !where.region || !call_path_of_python(&caller->path, &halted, &own->reader))
        return;
    uint64_t key = ~key_of_path(where.region, &caller->path); /* unlike a GPU call's */
    struct known_place *known = slot_for(caller, key);
    if (known->key != key)
        *known = (struct known_place){key, place_new_lender(where.region, &caller->path)};
    own->lender = (struct lender){position, known->node, load_relaxed(&position->gpu_calls)};
}

static void find_lender(struct position *own) {
    uint64_t now = fast_clock_now();
    if (now - own->gpu_caller->lender_sought_at < LENDER_IS_TRUSTED_FOR &&
        (own->lender.node ? position_lent_node(own) != NULL : !load_relaxed(&own->is_engine)))
        return;
    own->lender = (struct lender){0};
    memory_begin(&own->reader, (struct address_range){0});
    python_visit_threads(&own->reader, consider_lender, own);
    own->gpu_caller->lender_sought_at = now;
}

/* NULL if the thread is running none. */
static tmr_node *place_in_backward(struct position *own) {
    find_lender(own);
    const struct lender *lender = &own->lender;
    const tmr_node *forward = lender->node ? pytorch_find_forward(lender->position) : NULL;
    if (!forward)
        return lender->node;
    uint64_t key = hash_mix(key_below(lender->node) ^ (uintptr_t)forward);
    struct known_place *known = slot_for(own->gpu_caller, key);
    if (known->key != key)
        *known = (struct known_place){key, call_tree_repeat(lender->node, forward)};
    return known->node;
}

/* ---- The calling thread ---- */

static bool walk_python(struct position *own, const struct opener *opener) {
    struct halted_thread thread = {.python_state = python_own_thread(), .opener = opener};
    memory_begin(&own->reader, ALL_ADDRESSES);
    return call_path_of_python(&own->gpu_caller->path, &thread, &own->reader) &&
           own->gpu_caller->path.count > 0;
}

static void walk_native(struct position *own, const struct opener *opener) {
    struct halted_thread thread = {registers_here(), .opener = opener, .halt = HALT_IN_CALL};
    memory_begin(&own->reader, position_live_stack(own, thread.registers.stack));
    call_path_of_native(&own->gpu_caller->path, &thread, &own->reader);
}

static tmr_node *find_place(struct position *own, tmr_node *region, const struct opener *opener) {
    struct gpu_caller *caller = own->gpu_caller;
    bool has_own_region = opener != NULL;
    bool is_python = (has_own_region || !load_relaxed(&own->is_engine)) && walk_python(own, opener);
    tmr_node *backward =
        python_layout && !is_python && !has_own_region ? place_in_backward(own) : NULL;
    if (backward) /* hooks and custom functions have frames there */
        return walk_python(own, NULL) ? place_path(caller, backward) : backward;
    if (!is_python)
        walk_native(own, opener);
    tmr_node *node = place_path(caller, region);
    store_relaxed(&own->gpu_calls, load_relaxed(&own->gpu_calls) + 1);
    if (is_python)
        pytorch_note_forward(own, node);
    return node;
}

static OUT_OF_LINE bool begin_thread(struct position *own) {
    GUARD_THREAD();
    free(own->gpu_caller);
    if (!(own->gpu_caller = calloc(1, sizeof *own->gpu_caller)))
        return false;
    own->gpu_caller->thread = own->thread;
    if (python_layout) {
        own->is_engine = pytorch_is_engine_thread();
        pytorch_forget(own);
        pytorch_look_for();
    }
    return true;
}

static bool is_asked_for(struct whereabouts where) {
    return where.region ? where.interests & WANTS_GPU_PATHS
                        : word_is_listed(tmr_setting_get("TMR_COMPONENTS"), GPU_CALL_PATHS);
}

HOT tmr_node *gpu_caller_find(tmr_node *region, uint32_t call_id) {
    struct position *own = position_get();
    struct whereabouts where = position_whereabouts(own, true);
    if (!own || !is_asked_for(where))
        return region;
    if ((!own->gpu_caller || own->gpu_caller->thread != own->thread) && !begin_thread(own))
        return region;
    struct gpu_caller *caller = own->gpu_caller;
    if (call_id == NO_CALL_ID || caller->last_call.id != call_id ||
        caller->last_call.region != region) {
        int error_number = errno;
        caller->last_call.id = call_id;
        caller->last_call.region = region;
        caller->last_call.node = find_place(own, region, where.opener);
        errno = error_number;
    }
    return caller->last_call.node;
}
