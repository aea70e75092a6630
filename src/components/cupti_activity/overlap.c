#include "components/cupti_activity/overlap.h"

#include <stdlib.h>

/* CUPTI's times on the GPU and on the host agree only roughly, so work may seem a little late. */
#define CLOCK_ERROR (100 * MICROSECOND)

enum {
    MOST_RUNNING = 8192 /* far more than a device runs at once */
};

struct running {
    struct device_work work;
    double share_before;
};

/* ---- The heap ---- */

static bool push(struct overlap *overlap, const struct running *item) {
    if (overlap->count == overlap->capacity) {
        size_t capacity = 2 * overlap->capacity + 16;
        struct running *larger = reallocarray(overlap->running, capacity, sizeof *larger);
        if (!larger)
            return false;
        overlap->running = larger;
        overlap->capacity = capacity;
    }
    struct running *heap = overlap->running;
    size_t at = overlap->count++;
    for (; at > 0 && heap[(at - 1) / 2].work.end > item->work.end; at = (at - 1) / 2)
        heap[at] = heap[(at - 1) / 2];
    heap[at] = *item;
    return true;
}

static struct running pop(struct overlap *overlap) {
    struct running *heap = overlap->running;
    struct running first = heap[0];
    size_t last = --overlap->count;
    size_t at = 0;
    for (size_t child; (child = 2 * at + 1) < last; at = child) {
        child += child + 1 < last && heap[child + 1].work.end < heap[child].work.end;
        if (heap[child].work.end >= heap[last].work.end)
            break;
        heap[at] = heap[child];
    }
    heap[at] = heap[last];
    return first;
}

/* ---- Busy time ---- */

static void record_busy(const struct device_work *work, double nanoseconds) {
    if (work->node)
        tmr_node_record(work->node, work_metrics[GPU_BUSY], nanoseconds);
    if (work->site)
        estimates_add(work->site, work->node, GPU_BUSY, nanoseconds);
}

static void share_out(struct overlap *overlap, uint64_t until) {
    if (overlap->count > 0 && until > overlap->now) {
        overlap->share += (double)(until - overlap->now) / (double)overlap->count;
        overlap->now = until;
    }
}

void overlap_advance(struct overlap *overlap, uint64_t time) {
    while (overlap->count > 0 && overlap->running->work.end <= time) {
        share_out(overlap, overlap->running->work.end);
        struct running ended = pop(overlap);
        record_busy(&ended.work, overlap->share - ended.share_before);
        overlap->last_ended = ended.work;
    }
    share_out(overlap, time);
    if (overlap->count == 0)
        overlap->share = 0; /* so that work which runs alone gets its time exactly */
}

/* ---- Gaps ---- */

/* Whether no launch between the two went untimed. */
static bool are_in_one_window(const struct device_work *before, const struct device_work *after) {
    return before->window == after->window || before->window == ANY_WINDOW ||
           after->window == ANY_WINDOW;
}

/* Where only some launches are timed, a gap is part of the sample if the work before it is. */
static void add_gap(const struct device_work *before, const struct device_work *after,
                    uint64_t from, bool is_in_doubt, struct idle_sums *sums) {
    struct gap gap = {from + after->regions_ahead,
                      after->start + after->regions_ahead,
                      after->trail,
                      after->region ? after->region : before->region,
                      before->site,
                      is_in_doubt};
    if (!gap.region || before->is_witness || !are_in_one_window(before, after))
        return;
    if (after->unseen_until > 0 && gap.from < after->unseen_until + LONG_PAUSE) {
        gap.from = gap.from > after->unseen_until ? gap.from : after->unseen_until;
        gap.is_in_doubt = true;
    }
    if (gap.site && (!before->is_sampled || gap.to >= gap.from + LONG_PAUSE))
        gap.site = SITE_UNSCALED;
    if (gap.from < gap.to)
        idle_add(sums, &gap);
}

/* Some of its time has gone to other work, or to gaps. Those were probably ended by its own thread,
 * or by that of the latest work. */
static void flag_as_late(const struct overlap *overlap, const struct device_work *work,
                         const struct idle_sums *sums) {
    if (work->node)
        tmr_node_record_gap(work->node, work_metrics[GPU_BUSY]);
    uint64_t end = work->end < overlap->now ? work->end : overlap->now;
    struct gap gap = {work->start + work->regions_ahead, end + work->regions_ahead, work->trail,
                      work->region};
    idle_doubt(sums, &gap);
    gap.trail = overlap->last_ended.trail;
    idle_doubt(sums, &gap);
}

void overlap_begin(struct overlap *overlap, const struct device_work *work, uint64_t doubt_since,
                   struct idle_sums *sums) {
    if (overlap->count == MOST_RUNNING)
        overlap_advance(overlap, overlap->running->work.end);
    overlap_advance(overlap, work->start);
    if (work->start > overlap->now) {
        if (overlap->now > 0)
            add_gap(&overlap->last_ended, work, overlap->now, work->start > doubt_since, sums);
        overlap->now = work->start;
    }
    if (work->start + CLOCK_ERROR < overlap->now)
        flag_as_late(overlap, work, sums);
    if (work->end < overlap->now)
        record_busy(work, 0);
    else if (!push(overlap, &(struct running){*work, overlap->share}))
        flag_as_late(overlap, work, sums);
}

void overlap_release(struct overlap *overlap) {
    free(overlap->running);
    *overlap = (struct overlap){0};
}
