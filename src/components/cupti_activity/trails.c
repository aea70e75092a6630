#include "components/cupti_activity/trails.h"

#include "components/cupti_activity/stays.h"
#include "support/fast_clock.h"
#include "support/guard.h"
#include "support/locks.h"
#include "support/sorted.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    FIRST_STAYS = 16,
    MOST_STAYS = 1 << 17,
    MOST_SPARE_STAYS = 1 << 11, /* of a thread that has not launched, and may never */
    STAYS_PER_FLUSH = MOST_STAYS / 4,
    MOST_ENDED_STAYS = 2 * MOST_STAYS, /* of all threads that have ended, in full detail */
    FINEST = 256
};

/* Never freed. Its thread appends with no lock; all else needs it. */
struct trail {
    struct stay *stays;
    _Atomic size_t count;
    size_t checkpoint; /* the count at which its thread next makes room */
    size_t capacity;
    pid_t thread;
    bool is_needed;       /* its thread has launched, or is the main one */
    uint64_t rough_until; /* the stays before this have lost more detail than a gap can spare */
    pthread_mutex_t lock;

    /* Once its thread has ended. */
    uint64_t ended;
    struct trail *next_ended;
};

static char left_out;
tmr_node *const LEFT_OUT = (tmr_node *)&left_out;

static THREAD_LOCAL struct trail *own;
static _Atomic(struct trail *) main_trail;

/* Gaps that are still to be found end between these, give or take a launch's latency. */
static _Atomic uint64_t settled, last_launch;

static _Atomic bool flush_is_requested;

/* Needs its lock. If memory runs out, nothing changes. */
static void resize(struct trail *trail, size_t capacity) {
    struct stay *stays = reallocarray(trail->stays, capacity, sizeof *stays);
    if (stays) {
        trail->stays = stays;
        trail->capacity = capacity;
    }
}

/* ---- The trails of threads that have ended, in the order in which they may be used again ---- */

static pthread_mutex_t ended_lock = PTHREAD_MUTEX_INITIALIZER;
static struct trail *first_ended, *last_ended;
static size_t stays_left_behind; /* by threads that ended since the last request for a flush */
static size_t ended_stays;
static pthread_key_t exit_key;
static bool has_exit_key;

/* Leaves little more than each region's total. */
static void shrink(struct trail *trail) {
    HOLD_MUTEX(&trail->lock);
    if (trail->count <= FIRST_STAYS)
        return;
    trail->rough_until = trail->ended;
    trail->count = stays_coarsen(trail->stays, trail->count, (struct stay_range){0}, 1);
    resize(trail, trail->count);
}

/* While one record is awaited, no trail that ends later can be used again. */
static void add_ended(struct trail *trail) {
    HOLD_MUTEX(&ended_lock);
    trail->ended = fast_clock_now();
    if (trail->is_needed && ended_stays > MOST_ENDED_STAYS)
        shrink(trail);
    ended_stays += trail->capacity;
    bool goes_first = !first_ended || !trail->is_needed;
    trail->next_ended = goes_first ? first_ended : NULL;
    *(goes_first ? &first_ended : &last_ended->next_ended) = trail;
    if (!trail->next_ended)
        last_ended = trail;
    if (trail->is_needed && (stays_left_behind += trail->capacity) >= STAYS_PER_FLUSH) {
        stays_left_behind = 0;
        store_relaxed(&flush_is_requested, true);
    }
}

static void on_thread_exit(void *trail) {
    own = NULL;
    if (trail != main_trail)
        add_ended(trail);
}

static void make_exit_key(void) {
    has_exit_key = pthread_key_create(&exit_key, on_thread_exit) == 0;
}

static struct trail *take_ended(void) {
    HOLD_MUTEX(&ended_lock);
    struct trail *trail = first_ended;
    if (!trail || (trail->is_needed && trail->ended >= settled))
        return NULL;
    first_ended = trail->next_ended;
    ended_stays -= trail->capacity;
    return trail;
}

static struct trail *begin_trail(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, make_exit_key);
    struct trail *trail = take_ended();
    if (!trail && (trail = calloc(1, sizeof *trail)))
        (void)pthread_mutex_init(&trail->lock, NULL);
    if (!trail)
        return NULL;
    HOLD_MUTEX(&trail->lock);
    free(trail->stays);
    trail->stays = NULL;
    trail->count = trail->checkpoint = trail->capacity = trail->rough_until = 0;
    trail->thread = gettid();
    if ((trail->is_needed = trail->thread == getpid()))
        main_trail = trail;
    if (has_exit_key)
        (void)pthread_setspecific(exit_key, trail);
    return trail;
}

/* ---- Making room, with the lock held ---- */

static size_t stays_up_to(const struct trail *trail, size_t count, uint64_t time) {
    return sorted_count_up_to(trail->stays, count, sizeof *trail->stays, time);
}

/* Those around launches whose records are still to come, where gaps may be microseconds long. */
static struct stay_range find_unsettled(const struct trail *trail) {
    uint64_t from = settled;
    uint64_t to = last_launch;
    if (!trail->is_needed || from >= to)
        return (struct stay_range){0};
    size_t begun = stays_up_to(trail, trail->count - 1, from);
    return (struct stay_range){begun - (begun > 0), stays_up_to(trail, trail->count - 1, to)};
}

static bool is_crowded(const struct trail *trail) {
    return trail->count >= trail->capacity / 4 * 3;
}

static void coarsen(struct trail *trail) {
    for (unsigned fineness = FINEST; fineness > 0 && is_crowded(trail); fineness /= 4) {
        struct stay_range spared = find_unsettled(trail);
        if (spared.end - spared.first > trail->capacity / 2) {
            trail->rough_until = trail->stays[spared.end].from;
            spared = (struct stay_range){0};
        }
        if (fineness < FINEST)
            trail->rough_until = trail->stays[trail->count - 1].from;
        trail->count = stays_coarsen(trail->stays, trail->count, spared, fineness);
    }
}

/* False if memory runs out. */
static OUT_OF_LINE bool make_room(void) {
    GUARD_THREAD();
    if (!own && !(own = begin_trail()))
        return false;
    struct trail *trail = own;
    HOLD_MUTEX(&trail->lock);
    if (trail->is_needed && trail->count >= STAYS_PER_FLUSH)
        store_relaxed(&flush_is_requested, true);
    if (trail->count == trail->capacity) {
        if (trail->capacity >= (trail->is_needed ? MOST_STAYS : MOST_SPARE_STAYS))
            coarsen(trail);
        if (is_crowded(trail)) /* past its limit, only if it has nearly that many regions */
            resize(trail, trail->capacity ? 2 * trail->capacity : FIRST_STAYS);
    }
    size_t room = trail->capacity - trail->count;
    trail->checkpoint = trail->count + (room < STAYS_PER_FLUSH ? room : STAYS_PER_FLUSH);
    return room > 0;
}

/* ---- The calling thread ---- */

/* Tool time is told of late, and two cores' counters may differ, so a time may be in the past. */
ALWAYS_INLINE void append(struct trail *trail, tmr_node *place, uint64_t from) {
    size_t count = load_relaxed(&trail->count);
    uint64_t earliest = LIKELY(count > 0) ? trail->stays[count - 1].from : 0;
    trail->stays[count] = (struct stay){from > earliest ? from : earliest, place};
    store_release(&trail->count, count + 1);
}

static OUT_OF_LINE void make_room_and_append(tmr_node *place, uint64_t from) {
    if (make_room())
        append(own, place, from);
}

void trail_add_stay(tmr_node *place, uint64_t from) {
    struct trail *trail = own;
    if (LIKELY(trail) && LIKELY(load_relaxed(&trail->count) < trail->checkpoint))
        append(trail, place, from);
    else
        make_room_and_append(place, from);
}

tmr_node *trail_last_region(void) {
    tmr_node *place = own && own->count > 0 ? own->stays[own->count - 1].place : NULL;
    return place == LEFT_OUT ? NULL : place;
}

HOT struct trail *trail_note_launch(void) {
    if (!own) /* it has not moved since the GPU started */
        trail_add_stay(tmr_here(), 0);
    if (own && !own->is_needed)
        own->is_needed = true;
    store_relaxed(&last_launch, fast_clock_now());
    return own;
}

/* ---- Any thread ---- */

bool trails_take_flush_request(void) {
    return load_relaxed(&flush_is_requested) && atomic_exchange(&flush_is_requested, false);
}

void trails_settle(uint64_t time) {
    settled = time;
}

static void visit_main(const struct trail_query *query, pid_t borrower, uint64_t from, uint64_t to);

/* `thread` is the one that borrows the trail, or 0. `earlier` is the place before it begins. */
static void visit_between(struct trail *trail, const struct trail_query *query, pid_t thread,
                          uint64_t from, uint64_t to, tmr_node *earlier) {
    HOLD_MUTEX(&trail->lock);
    thread = thread ? thread : trail->thread;
    size_t count = load_acquire(&trail->count);
    for (size_t next = stays_up_to(trail, count, from); from < to; next++) {
        tmr_node *place = next > 0 ? trail->stays[next - 1].place : earlier;
        uint64_t end = next < count && trail->stays[next].from < to ? trail->stays[next].from : to;
        if (!place && query->borrows_main && trail != main_trail)
            visit_main(query, thread, from, end);
        else
            query->visit(query->context, &(struct visited_stay){thread, place, from, end,
                                                                from < trail->rough_until});
        from = end;
    }
}

static void visit_main(const struct trail_query *query, pid_t borrower, uint64_t from,
                       uint64_t to) {
    if (main_trail)
        visit_between(main_trail, query, borrower, from, to, query->main_place);
    else
        query->visit(query->context, &(struct visited_stay){borrower, query->main_place, from, to});
}

void trail_visit(struct trail *trail, const struct trail_query *query) {
    if (trail && trail != main_trail)
        visit_between(trail, query, 0, query->from, query->to, NULL);
    else if (trail || query->borrows_main)
        visit_main(query, 0, query->from, query->to);
    else
        query->visit(query->context, &(struct visited_stay){0, NULL, query->from, query->to});
}
