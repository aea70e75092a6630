#include "paths/sightings.h"

#include "support/index.h"
#include "support/locks.h"
#include "support/sorted.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_HISTORIES = 64,
    SHORT_STRETCH = 1 << 17, /* nanoseconds */
    FIRST_SIGHTINGS = 64,
    MOST_SIGHTINGS = 1 << 15
};

struct history {
    pid_t thread;
    uint64_t borrows_from; /* when it was first seen outside its own regions, or 0 */
    struct sighting *sightings;
    size_t count, capacity;
};

static _Atomic bool is_wanted, has_any;

/* These need LOCK_SIGHTINGS. */
static struct history histories[MOST_HISTORIES];
static pid_t main_thread;

/* Most stretches are too short to have a sample. Each such takes the function that was last seen in
 * one like it, which is right on average. */
static struct precedent {
    const tmr_node *region;
    pid_t thread;
    int size_class;
    tmr_node *node;
} precedents[256];

void sightings_want(void) {
    HOLD(LOCK_SIGHTINGS);
    main_thread = getpid();
    is_wanted = true;
}

bool sightings_are_wanted(void) {
    return load_relaxed(&is_wanted);
}

/* ---- Histories ---- */

static struct history *find_history(pid_t thread) {
    for (size_t i = 0; i < MOST_HISTORIES && histories[i].thread; i++)
        if (histories[i].thread == thread)
            return &histories[i];
    return NULL;
}

static uint64_t last_seen(const struct history *history) {
    return history->count > 0 ? history->sightings[history->count - 1].time : 0;
}

static struct history *take_stalest(pid_t thread) {
    struct history *stalest = histories;
    for (struct history *history = histories; history < histories + MOST_HISTORIES; history++)
        if (stalest->thread == main_thread ||
            (history->thread != main_thread && last_seen(history) < last_seen(stalest)))
            stalest = history;
    stalest->thread = thread;
    stalest->count = 0;
    stalest->borrows_from = 0;
    return stalest;
}

/* The older half loses every other sighting. */
static void thin_out(struct history *history) {
    size_t kept = 0;
    for (size_t i = 0; i < history->count; i += i < history->count / 2 ? 2 : 1)
        history->sightings[kept++] = history->sightings[i];
    history->count = kept;
}

static void make_room(struct history *history) {
    size_t capacity = history->capacity ? 2 * history->capacity : FIRST_SIGHTINGS;
    struct sighting *sightings = capacity <= MOST_SIGHTINGS
                                     ? reallocarray(history->sightings, capacity, sizeof *sightings)
                                     : NULL;
    if (sightings) {
        history->sightings = sightings;
        history->capacity = capacity;
    } else {
        thin_out(history);
    }
}

void sightings_add(pid_t thread, struct sighting sighting, bool is_in_own_region) {
    if (!sightings_are_wanted())
        return;
    HOLD(LOCK_SIGHTINGS);
    struct history *history = find_history(thread);
    if (!history)
        history = take_stalest(thread);
    if (history->count == history->capacity)
        make_room(history);
    if (history->count < history->capacity && sighting.time >= last_seen(history))
        history->sightings[history->count++] = sighting;
    if (!is_in_own_region && history->borrows_from == 0)
        history->borrows_from = sighting.time;
    has_any = true;
}

/* ---- Stretches ---- */

struct part {
    tmr_node *node;
    uint64_t until;
};

/* A sample lengthens the stretch that it falls in, so all short ones count as alike. Otherwise none
 * of the shortest would ever have one. */
static struct precedent *precedent_for(const struct stretch *stretch) {
    int size_class = __builtin_clzll((stretch->to - stretch->from) | SHORT_STRETCH) / 2;
    struct precedent *precedent =
        &precedents[hash_mix(hash_pointer(stretch->region) + 64 * (uint64_t)stretch->thread +
                             (uint64_t)size_class) %
                    COUNT_OF(precedents)];
    if (precedent->region != stretch->region || precedent->thread != stretch->thread ||
        precedent->size_class != size_class)
        *precedent =
            (struct precedent){stretch->region, stretch->thread, size_class, stretch->region};
    return precedent;
}

/* The first sighting in the stretch that is later than `time`, or NULL. */
static const struct sighting *next_sighting(const struct history *history,
                                            const struct stretch *stretch, uint64_t time) {
    if (!history)
        return NULL;
    size_t at =
        sorted_count_up_to(history->sightings, history->count, sizeof(struct sighting), time);
    for (; at < history->count && history->sightings[at].time <= stretch->to; at++)
        if (history->sightings[at].region == stretch->region)
            return &history->sightings[at];
    return NULL;
}

/* A sighting stands for the time that is nearer to it than to any other. */
static struct part find_part(const struct stretch *stretch, uint64_t from) {
    HOLD(LOCK_SIGHTINGS);
    const struct history *history = find_history(stretch->thread);
    const struct sighting *seen = next_sighting(history, stretch, from);
    bool is_followed = history && history->borrows_from > 0 && history->borrows_from <= from;
    if (!seen && stretch->thread != main_thread && !is_followed) {
        history = find_history(main_thread);
        seen = next_sighting(history, stretch, from);
    }
    struct precedent *precedent = precedent_for(stretch);
    if (!seen)
        return (struct part){precedent->node, stretch->to};
    precedent->node = seen->node;
    const struct sighting *next = next_sighting(history, stretch, seen->time);
    return (struct part){seen->node,
                         next ? seen->time + (next->time - seen->time) / 2 : stretch->to};
}

void sightings_share_out(const struct stretch *stretch,
                         void (*take)(void *context, tmr_node *node, uint64_t nanoseconds),
                         void *context) {
    for (uint64_t from = stretch->from; from < stretch->to;) {
        struct part part = load_relaxed(&has_any) ? find_part(stretch, from)
                                                  : (struct part){stretch->region, stretch->to};
        take(context, part.node, part.until - from);
        from = part.until;
    }
}
