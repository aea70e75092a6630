#include "profile/rank_times.h"

#include "support/largest.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_TIMES = 10 * MOST_TIMED_RANKS
};

bool rank_times_add(tmr_profile *profile, tmr_profile_node *node, struct rank_time time) {
    struct rank_times *list = node->rank_times;
    struct rank_time *last = list ? &list->times[list->count - 1] : NULL;
    if (last && last->rank == time.rank) { /* as in many runs of one process */
        last->nanoseconds = fmaxf(last->nanoseconds, time.nanoseconds);
        return true;
    }
    if (!list || list->count == list->capacity) {
        size_t count = list ? list->count : 0;
        struct rank_times *larger =
            arena_allocate(&profile->arena, sizeof *list + (2 * count + 1) * sizeof time,
                           _Alignof(struct rank_times));
        if (!larger)
            return false;
        *larger = (struct rank_times){count, 2 * count + 1};
        if (list)
            memcpy(larger->times, list->times, count * sizeof time);
        node->rank_times = list = larger;
    }
    list->times[list->count++] = time;
    return true;
}

/* ---- The largest nodes ---- */

bool rank_times_begin(tmr_profile *profile, double rank) {
    struct sized_item room[MOST_TIMED_NODES + 1];
    struct largest largest = {room, MOST_TIMED_NODES};
    if (!(rank >= 0 && rank < MOST_TIMED_RANKS))
        return true;
    for (tmr_profile_node *node = profile->root; (node = next_parents_first(node));)
        if (!node->rank_times && node_elapsed(node) >= 0)
            (void)largest_offer(&largest, node, node_elapsed(node));
    bool added = true;
    for (size_t i = 0; added && i < largest.count; i++)
        added = rank_times_add(profile, largest.items[i].item,
                               (struct rank_time){(uint32_t)rank, (float)largest.items[i].size});
    return added;
}

static int by_rank(const void *left, const void *right) {
    const struct rank_time *a = left;
    const struct rank_time *b = right;
    if (a->rank != b->rank)
        return a->rank > b->rank ? 1 : -1;
    return (a->nanoseconds < b->nanoseconds) - (a->nanoseconds > b->nanoseconds);
}

/* A rank that comes more than once, as when several jobs are merged, keeps its longest. */
static void sort(struct rank_times *list) {
    qsort(list->times, list->count, sizeof *list->times, by_rank);
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (kept == 0 || list->times[i].rank != list->times[kept - 1].rank)
            list->times[kept++] = list->times[i];
    list->count = kept;
}

void rank_times_finish(tmr_profile *profile) {
    struct sized_item room[MOST_TIMED_NODES + 1];
    struct largest largest = {room, MOST_TIMED_NODES};
    for (tmr_profile_node *node = profile->root; (node = next_parents_first(node));) {
        tmr_profile_node *dropped =
            node->rank_times ? largest_offer(&largest, node, node_elapsed(node)) : NULL;
        if (dropped)
            dropped->rank_times = NULL;
    }
    size_t times = 0;
    for (size_t i = 0; i < largest.count; i++) {
        tmr_profile_node *node = largest.items[i].item;
        sort(node->rank_times);
        if ((times += node->rank_times->count) > MOST_TIMES)
            node->rank_times = NULL;
    }
}
