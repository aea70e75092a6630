#include "components/cupti_perfworks/batch.h"

#include "gpu/cuda/contexts.h"
#include "gpu/cuda/records.h"
#include "support/clock.h"

#include <stdlib.h>

enum {
    GROWTH = 4,
    LARGEST_CAPACITY = 4096,
    LARGEST_DATA_BYTES = 1 << 30
};

struct cycle {
    const struct target *lead;
    uint64_t passes; /* a bit for each that it has taken */
    enum {
        LAP_IDLE,
        LAP_COUNTED,
        LAP_PASSED_OVER
    } lap;
    bool needs_pass;
};

void batch_pause(struct batch *batch) {
    if (batch->paused_at)
        return;
    context_drain(batch->ranges.context);
    batch->paused_at = clock_now();
}

void batch_resume(struct batch *batch, const struct target *payer, uint64_t useful) {
    uint64_t elapsed = batch->paused_at ? clock_now() - batch->paused_at : 0;
    if (payer && elapsed > useful)
        tmr_tool_time_add(payer->node, elapsed - useful);
    batch->paused_at = 0;
}

/* ---- Cycles ---- */

static uint32_t hash_of(const void *cycle) {
    return hash_pointer(((const struct cycle *)cycle)->lead);
}

static bool has_lead(const void *cycle, const void *lead) {
    return ((const struct cycle *)cycle)->lead == lead;
}

static struct cycle *find_cycle(const struct batch *batch, const struct target *lead) {
    return index_find(&batch->cycles, hash_pointer(lead), has_lead, lead);
}

static struct cycle *cycle_of(struct batch *batch, const struct target *lead) {
    struct cycle *cycle = find_cycle(batch, lead);
    if (cycle || !(cycle = ARENA_NEW(&batch->arena, struct cycle)))
        return cycle;
    cycle->lead = lead;
    return index_add(&batch->cycles, cycle, hash_of) ? cycle : NULL;
}

static void restart(struct batch *batch, struct cycle *cycle) {
    cycle->passes = 0;
    if (cycle->lap == LAP_COUNTED) {
        cycle->lap = LAP_PASSED_OVER;
        batch->laps_running--;
    }
}

static void drop_cycles(struct batch *batch, bool (*chosen)(const struct cycle *, const void *),
                        const void *key) {
    FOR_EACH_SLOT(slot, &batch->slots) {
        if (slot->state == SLOT_FILLING && slot->cycle && chosen(slot->cycle, key))
            slot->state = SLOT_DONE;
    }
    size_t cursor = 0;
    for (struct cycle *cycle; (cycle = index_next(&batch->cycles, &cursor));)
        if (chosen(cycle, key))
            restart(batch, cycle);
}

static bool is_led_by(const struct cycle *cycle, const void *lead) {
    return !lead || cycle->lead == lead;
}

static bool is_running(const struct cycle *cycle, const void *unused) {
    return cycle->lap == LAP_COUNTED;
}

void batch_drop_cycle(struct batch *batch, const struct target *lead) {
    drop_cycles(batch, is_led_by, lead);
}

void batch_drop_running_laps(struct batch *batch) {
    drop_cycles(batch, is_running, NULL);
}

void batch_forget(struct batch *batch) {
    batch_drop_cycle(batch, NULL);
    FOR_EACH_SLOT(slot, &batch->slots) {
        slot->state = SLOT_DONE;
    }
}

static void miss_unrecorded(struct batch *batch) {
    FOR_EACH_SLOT(slot, &batch->slots) {
        if (slot->state != SLOT_DONE)
            target_miss(slot->target);
    }
    batch_forget(batch);
}

/* ---- The profiler ---- */

static void set_open(struct batch *batch, struct slot *slot) {
    if (batch->plan.patched && !slot != !batch->open_slot)
        records_serialize(slot != NULL);
    batch->open_slot = slot;
    batch->open = slot ? slot->target : NULL;
}

void batch_abandon(struct batch *batch) {
    set_open(batch, NULL);
    batch_drop_cycle(batch, NULL);
    miss_unrecorded(batch);
    free(batch->slots.list);
    batch->slots = (struct slots){0};
    batch->pass = batch->stops = batch->openings = batch->laps_running = 0;
}

CUptiResult batch_close(struct batch *batch) {
    if (batch->open_slot) {
        batch_pause(batch);
        CUPTI_TRY(ranges_close(&batch->ranges));
        set_open(batch, NULL);
    }
    return CUPTI_SUCCESS;
}

static CUptiResult next_pass(struct batch *batch) {
    bool whole = true;
    CUPTI_TRY(batch_close(batch));
    batch_pause(batch);
    CUPTI_TRY(ranges_start(&batch->ranges));
    CUPTI_TRY(ranges_stop(&batch->ranges, &whole));
    batch->pass = (batch->pass + 1) % batch->passes;
    batch->stops++;
    batch->openings = 0;
    if (!whole) {
        tmr_diagnose(TMR_WARNING, "gpu_ranges_dropped",
                     "CUPTI dropped ranges; the nodes that may lack them are flagged uncounted");
        miss_unrecorded(batch);
    }
    return CUPTI_SUCCESS;
}

CUptiResult batch_collect(struct batch *batch) {
    bool any_undecoded = false;
    FOR_EACH_SLOT(slot, &batch->slots) {
        if (slot->state == SLOT_FILLING && !slot->cycle) {
            slot->state = SLOT_COMPLETE;
            slot->completed_at = batch->stops;
        }
        any_undecoded |= slot->state == SLOT_COMPLETE && slot->completed_at == batch->stops;
    }
    if (any_undecoded && batch->laps_running == 0)
        CUPTI_TRY(next_pass(batch));
    return slots_record(&batch->slots, &batch->plan, &batch->ranges, batch->stops);
}

/* Records what is complete, and loses the rest. */
static CUptiResult clear(struct batch *batch) {
    batch_pause(batch);
    batch_drop_cycle(batch, NULL);
    CUPTI_TRY(batch_collect(batch));
    if (batch->openings > 0)
        CUPTI_TRY(next_pass(batch));
    batch->slots.used = 0;
    return ranges_clear(&batch->ranges);
}

static bool can_grow(const struct ranges *ranges, const size_t *capacity) {
    return *capacity < LARGEST_CAPACITY &&
           (capacity != &ranges->most_tags || ranges->data.size <= LARGEST_DATA_BYTES / GROWTH);
}

static CUptiResult grow(struct batch *batch, size_t *capacity) {
    CUPTI_TRY(clear(batch));
    ranges_disable(&batch->ranges);
    batch_abandon(batch);
    *capacity *= GROWTH;
    return ranges_enable(&batch->ranges);
}

/* ---- Laps as passes ---- */

/* Before a new cycle. Clearing costs the other cycles their passes, so it waits for a moment when
 * there are few, or else makes more room. */
static CUptiResult tidy(struct batch *batch) {
    struct ranges *ranges = &batch->ranges;
    size_t used = batch->slots.used;
    size_t filling = used >= ranges->most_tags / 8 ? slots_filling(&batch->slots) : SIZE_MAX;
    bool crowded = used >= ranges->most_tags / 2;
    if (crowded && filling > used / 8 && can_grow(ranges, &ranges->most_tags))
        return grow(batch, &ranges->most_tags);
    return filling == 0 || (crowded && filling <= used / 2) ? clear(batch) : CUPTI_SUCCESS;
}

/* A replay's first run is the one that is timed, and the first pass disturbs it least. */
static bool suits(const struct batch *batch, const struct cycle *cycle) {
    return !(cycle->passes >> batch->pass & 1) &&
           batch->openings < batch->ranges.most_openings / 2 &&
           (cycle->lead->replay != FIRST_RUN || batch->pass == 0);
}

static CUptiResult begin_lap(struct batch *batch, struct cycle *cycle) {
    if (cycle->lead->replay != NOT_REPLAYING)
        batch_drop_running_laps(batch);
    cycle->lap = LAP_PASSED_OVER;
    if (!cycle->passes && batch->laps_running == 0)
        CUPTI_TRY(tidy(batch));
    while (!suits(batch, cycle)) {
        if (batch->laps_running > 0)
            return CUPTI_SUCCESS;
        CUPTI_TRY(next_pass(batch));
    }
    cycle->lap = LAP_COUNTED;
    batch->laps_running++;
    return CUPTI_SUCCESS;
}

static void take_pass(struct batch *batch, struct cycle *cycle) {
    cycle->passes |= UINT64_C(1) << batch->pass;
    bool complete = (size_t)__builtin_popcountll(cycle->passes) == batch->passes;
    FOR_EACH_SLOT(slot, &batch->slots) {
        if (slot->cycle != cycle || slot->state != SLOT_FILLING)
            continue;
        slot_end_pass(slot, batch->pass);
        slot->state = complete ? SLOT_COMPLETE : SLOT_FILLING;
        slot->completed_at = batch->stops;
    }
    cycle->passes = complete ? 0 : cycle->passes;
    cycle->needs_pass = !complete;
    batch->laps_running--;
}

CUptiResult batch_end_lap(struct batch *batch, const struct target *lead) {
    struct cycle *cycle = find_cycle(batch, lead);
    if (!cycle || cycle->lap == LAP_IDLE)
        return CUPTI_SUCCESS;
    bool is_open = batch->open_slot && batch->open_slot->cycle == cycle;
    CUptiResult result = is_open ? batch_close(batch) : CUPTI_SUCCESS;
    cycle->needs_pass = true;
    if (cycle->lap == LAP_COUNTED && result == CUPTI_SUCCESS)
        take_pass(batch, cycle);
    cycle->lap = LAP_IDLE;
    return result;
}

bool batch_needs_pass(struct batch *batch, const struct target *lead) {
    struct cycle *cycle = find_cycle(batch, lead);
    bool needed = cycle && cycle->needs_pass;
    if (cycle)
        cycle->needs_pass = false;
    return needed;
}

/* ---- Ranges ---- */

static struct slot *find_slot(const struct batch *batch, const struct target *target,
                              const struct cycle *cycle) {
    FOR_EACH_SLOT(slot, &batch->slots) {
        if (slot->target == target && slot->cycle == cycle && slot->state == SLOT_FILLING)
            return slot;
    }
    return NULL;
}

/* The capacity that a range for this target would exceed; NULL if there is room. */
static size_t *exhausted_capacity(struct batch *batch, const struct target *target,
                                  const struct cycle *cycle) {
    struct ranges *ranges = &batch->ranges;
    if (batch->openings == ranges->most_openings)
        return &ranges->most_openings;
    bool needs_tag = batch->slots.used == ranges->most_tags && !find_slot(batch, target, cycle);
    return needs_tag ? &ranges->most_tags : NULL;
}

/* In the middle of a lap that serves as a pass, more room costs that lap. */
static CUptiResult give_up_lap(struct batch *batch, size_t *capacity, enum batch_outcome *outcome) {
    if (can_grow(&batch->ranges, capacity)) {
        *outcome = BATCH_OTHER_LAP;
        return grow(batch, capacity);
    }
    tmr_diagnose(TMR_WARNING, "too_many_ranges",
                 "counters that need several passes follow at most %zu nodes and %d switches in a "
                 "lap; put them on fewer regions, or set TMR_GPU_REPLAY=kernel",
                 batch->ranges.most_tags, LARGEST_CAPACITY);
    return CUPTI_SUCCESS;
}

static CUptiResult open_range(struct batch *batch, struct target *target, const struct cycle *cycle,
                              enum batch_outcome *outcome) {
    struct slots *slots = &batch->slots;
    size_t *exhausted = exhausted_capacity(batch, target, cycle);
    if (exhausted && cycle)
        return give_up_lap(batch, exhausted, outcome);
    if (exhausted)
        CUPTI_TRY(clear(batch));
    if (!slots->list && !(slots->list = calloc(batch->ranges.most_tags, sizeof *slots->list)))
        return CUPTI_SUCCESS;

    struct slot *slot = find_slot(batch, target, cycle);
    if (!slot)
        *(slot = &slots->list[slots->used++]) = (struct slot){target, cycle};
    batch_pause(batch);
    set_open(batch, slot);
    slot->now.openings++;
    batch->openings++;
    CUPTI_TRY(ranges_start(&batch->ranges));
    CUPTI_TRY(ranges_open(&batch->ranges, (size_t)(slot - slots->list)));
    *outcome = BATCH_COUNTING;
    return CUPTI_SUCCESS;
}

CUptiResult batch_open(struct batch *batch, const struct work *work, enum batch_outcome *outcome) {
    bool is_open = batch->open == work->target && batch->open_slot->state == SLOT_FILLING;
    *outcome = is_open ? BATCH_COUNTING : BATCH_MISSED;
    if (is_open)
        return CUPTI_SUCCESS;
    CUPTI_TRY(batch_close(batch));
    if (batch->passes == 1)
        return open_range(batch, work->target, NULL, outcome);

    work->target->awaits_passes = true;
    struct cycle *cycle =
        work->lead && work->lead->lap_is_open ? cycle_of(batch, work->lead) : NULL;
    if (!cycle)
        return CUPTI_SUCCESS;
    if (cycle->lap == LAP_IDLE)
        CUPTI_TRY(begin_lap(batch, cycle));
    if (cycle->lap == LAP_COUNTED)
        return open_range(batch, work->target, cycle, outcome);
    *outcome = BATCH_OTHER_LAP;
    return CUPTI_SUCCESS;
}

void batch_note_work(struct batch *batch, const struct work *work, bool is_graph) {
    struct slot *slot = batch->open_slot;
    slot->now.fingerprint += work->fingerprint;
    slot->now.launches++;
    slot->has_graph |= is_graph;
}
