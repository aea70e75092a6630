#include "components/cupti_perfworks/batch.h"

#include "components/cupti_perfworks/slots.h"
#include "gpu/cuda/records.h"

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

#define FOR_EACH_SLOT(slot, batch)                                                                 \
    for (struct slot *slot = (batch)->slots,                                                       \
                     *end = (batch)->slots_used ? (slot) + (batch)->slots_used : (slot);           \
         (slot) != end; (slot)++)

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

static void drop_cycles(struct session *session, bool (*chosen)(const struct cycle *, const void *),
                        const void *key) {
    struct batch *batch = &session->batch;
    FOR_EACH_SLOT(slot, batch) {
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

void batch_drop_cycle(struct session *session, const struct target *lead) {
    drop_cycles(session, is_led_by, lead);
}

void batch_drop_running_laps(struct session *session) {
    drop_cycles(session, is_running, NULL);
}

void batch_forget(struct session *session) {
    batch_drop_cycle(session, NULL);
    FOR_EACH_SLOT(slot, &session->batch) {
        slot->state = SLOT_DONE;
    }
}

static void miss_unrecorded(struct session *session) {
    FOR_EACH_SLOT(slot, &session->batch) {
        if (slot->state != SLOT_DONE)
            target_miss(slot->target);
    }
    batch_forget(session);
}

/* ---- The profiler. With a failure, the batch is empty afterwards. ---- */

static void set_open(struct session *session, struct slot *slot) {
    if (session->plan.patched && !slot != !session->batch.open)
        records_serialize(slot != NULL);
    session->batch.open = slot;
    session->open = slot ? slot->target : NULL;
}

void batch_abandon(struct session *session) {
    struct batch *batch = &session->batch;
    set_open(session, NULL);
    batch_drop_cycle(session, NULL);
    miss_unrecorded(session);
    free(batch->slots);
    *batch = (struct batch){.cycles = batch->cycles, .arena = batch->arena};
}

void batch_close(struct session *session) {
    if (!session->batch.open)
        return;
    session_pause(session);
    if (session_check(session, ranges_close(&session->ranges)))
        set_open(session, NULL);
}

static bool next_pass(struct session *session) {
    struct batch *batch = &session->batch;
    bool whole = true;
    batch_close(session);
    session_pause(session);
    if (session->failed || !session_check(session, ranges_start(&session->ranges)) ||
        !session_check(session, ranges_stop(&session->ranges, &whole)))
        return false;
    batch->pass = (batch->pass + 1) % session->passes;
    batch->stops++;
    batch->openings = 0;
    if (!whole) {
        tmr_diagnose(TMR_WARNING, "gpu_ranges_dropped",
                     "CUPTI dropped ranges; the nodes that may lack them are flagged uncounted");
        miss_unrecorded(session);
    }
    return true;
}

void batch_collect(struct session *session) {
    struct batch *batch = &session->batch;
    bool any_undecoded = false;
    FOR_EACH_SLOT(slot, batch) {
        if (slot->state == SLOT_FILLING && !slot->cycle) {
            slot->state = SLOT_COMPLETE;
            slot->completed_at = batch->stops;
        }
        any_undecoded |= slot->state == SLOT_COMPLETE && slot->completed_at == batch->stops;
    }
    if (any_undecoded && batch->laps_running == 0)
        (void)next_pass(session);
    slots_record(session);
}

/* Records what is complete, and loses the rest. */
static bool clear(struct session *session) {
    struct batch *batch = &session->batch;
    session_pause(session);
    batch_drop_cycle(session, NULL);
    batch_collect(session);
    if (batch->openings > 0)
        (void)next_pass(session);
    batch->slots_used = 0;
    return !session->failed && session_check(session, ranges_clear(&session->ranges));
}

static bool can_grow(const struct ranges *ranges, const size_t *capacity) {
    return *capacity < LARGEST_CAPACITY &&
           (capacity != &ranges->most_tags || ranges->data.size <= LARGEST_DATA_BYTES / GROWTH);
}

static void grow(struct session *session, size_t *capacity) {
    if (!clear(session))
        return;
    ranges_disable(&session->ranges);
    batch_abandon(session);
    *capacity *= GROWTH;
    (void)session_check(session, ranges_enable(&session->ranges));
}

/* ---- Laps as passes ---- */

/* Before a new cycle. Clearing costs the other cycles their passes, so it waits for a moment when
 * there are few, or else makes more room. */
static void tidy(struct session *session) {
    struct ranges *ranges = &session->ranges;
    size_t used = session->batch.slots_used;
    size_t filling = used >= ranges->most_tags / 8 ? slots_filling(&session->batch) : SIZE_MAX;
    bool crowded = used >= ranges->most_tags / 2;
    if (crowded && filling > used / 8 && can_grow(ranges, &ranges->most_tags))
        grow(session, &ranges->most_tags);
    else if (filling == 0 || (crowded && filling <= used / 2))
        (void)clear(session);
}

/* A replay's first run is the one that is timed, and the first pass disturbs it least. */
static bool suits(const struct session *session, const struct cycle *cycle) {
    const struct batch *batch = &session->batch;
    return !(cycle->passes >> batch->pass & 1) &&
           batch->openings < session->ranges.most_openings / 2 &&
           (cycle->lead->replay != FIRST_RUN || batch->pass == 0);
}

static void begin_lap(struct session *session, struct cycle *cycle) {
    struct batch *batch = &session->batch;
    if (cycle->lead->replay != NOT_REPLAYING)
        batch_drop_running_laps(session);
    cycle->lap = LAP_PASSED_OVER;
    if (!cycle->passes && batch->laps_running == 0)
        tidy(session);
    while (!suits(session, cycle))
        if (batch->laps_running > 0 || !next_pass(session))
            return;
    cycle->lap = session->failed ? LAP_PASSED_OVER : LAP_COUNTED;
    batch->laps_running += !session->failed;
}

static void take_pass(struct session *session, struct cycle *cycle) {
    struct batch *batch = &session->batch;
    cycle->passes |= UINT64_C(1) << batch->pass;
    bool complete = (size_t)__builtin_popcountll(cycle->passes) == session->passes;
    FOR_EACH_SLOT(slot, batch) {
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

void batch_end_lap(struct session *session, const struct target *lead) {
    struct batch *batch = &session->batch;
    struct cycle *cycle = find_cycle(batch, lead);
    if (!cycle || cycle->lap == LAP_IDLE)
        return;
    if (batch->open && batch->open->cycle == cycle)
        batch_close(session);
    cycle->needs_pass = true;
    if (cycle->lap == LAP_COUNTED)
        take_pass(session, cycle);
    cycle->lap = LAP_IDLE;
}

bool batch_needs_pass(struct session *session, const struct target *lead) {
    struct cycle *cycle = find_cycle(&session->batch, lead);
    bool needed = cycle && cycle->needs_pass;
    if (cycle)
        cycle->needs_pass = false;
    return needed;
}

/* ---- Ranges ---- */

static struct slot *find_slot(const struct batch *batch, const struct target *target,
                              const struct cycle *cycle) {
    FOR_EACH_SLOT(slot, batch) {
        if (slot->target == target && slot->cycle == cycle && slot->state == SLOT_FILLING)
            return slot;
    }
    return NULL;
}

/* In the middle of a lap that serves as a pass, more room costs that lap. */
static enum batch_outcome make_room(struct session *session, const struct cycle *cycle,
                                    size_t *capacity) {
    if (!cycle)
        return clear(session) ? BATCH_COUNTING : BATCH_MISSED;
    if (can_grow(&session->ranges, capacity)) {
        grow(session, capacity);
        return BATCH_OTHER_LAP;
    }
    tmr_diagnose(TMR_WARNING, "too_many_ranges",
                 "counters that need several passes follow at most %zu nodes and %d switches in a "
                 "lap; put them on fewer regions, or set TMR_GPU_REPLAY=kernel",
                 session->ranges.most_tags, LARGEST_CAPACITY);
    return BATCH_MISSED;
}

static enum batch_outcome open_range(struct session *session, struct target *target,
                                     const struct cycle *cycle) {
    struct batch *batch = &session->batch;
    struct ranges *ranges = &session->ranges;
    enum batch_outcome outcome = BATCH_COUNTING;
    if (batch->openings == ranges->most_openings)
        outcome = make_room(session, cycle, &ranges->most_openings);
    else if (batch->slots_used == ranges->most_tags && !find_slot(batch, target, cycle))
        outcome = make_room(session, cycle, &ranges->most_tags);
    if (outcome != BATCH_COUNTING)
        return outcome;
    if (!batch->slots && !(batch->slots = calloc(ranges->most_tags, sizeof *batch->slots)))
        return BATCH_MISSED;

    struct slot *slot = find_slot(batch, target, cycle);
    if (!slot)
        *(slot = &batch->slots[batch->slots_used++]) = (struct slot){target, cycle};
    session_pause(session);
    set_open(session, slot);
    slot->now.openings++;
    batch->openings++;
    bool opened = session_check(session, ranges_start(ranges)) &&
                  session_check(session, ranges_open(ranges, (size_t)(slot - batch->slots)));
    return opened ? BATCH_COUNTING : BATCH_MISSED;
}

enum batch_outcome batch_open(struct session *session, const struct work *work) {
    const struct slot *open = session->batch.open;
    if (open && open->target == work->target && open->state == SLOT_FILLING)
        return BATCH_COUNTING;
    batch_close(session);
    struct cycle *cycle = NULL;
    if (session->passes > 1) {
        work->target->awaits_passes = true;
        if (!work->lead || !work->lead->lap_is_open ||
            !(cycle = cycle_of(&session->batch, work->lead)))
            return BATCH_MISSED;
        if (cycle->lap == LAP_IDLE)
            begin_lap(session, cycle);
        if (cycle->lap != LAP_COUNTED)
            return BATCH_OTHER_LAP;
    }
    return session->failed ? BATCH_MISSED : open_range(session, work->target, cycle);
}

void batch_note_work(struct session *session, const struct work *work, bool is_graph) {
    struct slot *slot = session->batch.open;
    slot->now.fingerprint += work->fingerprint;
    slot->now.launches++;
    slot->has_graph |= is_graph;
}
