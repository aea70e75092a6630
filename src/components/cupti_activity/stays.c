#include "components/cupti_activity/stays.h"

#include "support/index.h"

#include <stdlib.h>

/* Stays are rewritten in place. While a run is being joined, each one's `from` holds its length. */
struct run {
    struct stay *stays;
    size_t first, end; /* of what has been written for it */

    /* A hash table of indexes, each plus 1. Those of earlier runs count as empty slots. */
    uint32_t *by_place;
    size_t mask;
};

static void add_to_run(struct run *run, tmr_node *place, uint64_t length) {
    size_t slot = hash_pointer(place);
    uint32_t entry;
    while ((entry = run->by_place[slot &= run->mask]) > run->first &&
           run->stays[entry - 1].place != place)
        slot++;
    if (entry > run->first) {
        run->stays[entry - 1].from += length;
    } else {
        run->stays[run->end++] = (struct stay){length, place};
        run->by_place[slot] = (uint32_t)run->end;
    }
}

static void end_run(struct run *run, uint64_t from) {
    for (; run->first < run->end; run->first++) {
        uint64_t length = run->stays[run->first].from;
        run->stays[run->first].from = from;
        from += length;
    }
}

/* The stay at the end of the range must exist. */
static void join_runs(struct run *run, struct stay_range range, unsigned fineness) {
    const struct stay *stays = run->stays;
    uint64_t end = stays[range.end].from;
    for (size_t i = range.first; i < range.end;) {
        uint64_t from = stays[i].from;
        uint64_t latest_end = from + (end - from) / fineness;
        do
            add_to_run(run, stays[i].place, stays[i + 1].from - stays[i].from);
        while (++i < range.end && stays[i + 1].from <= latest_end);
        end_run(run, from);
    }
}

static void keep(struct run *run, struct stay_range range) {
    memmove(run->stays + run->end, run->stays + range.first,
            (range.end - range.first) * sizeof *run->stays);
    run->first = run->end += range.end - range.first;
}

size_t stays_coarsen(struct stay *stays, size_t count, struct stay_range spared,
                     unsigned fineness) {
    size_t slots = 2;
    while (slots < count)
        slots *= 2;
    struct run run = {stays, .by_place = calloc(slots, sizeof *run.by_place), .mask = slots - 1};
    if (!run.by_place)
        return count;
    join_runs(&run, (struct stay_range){0, spared.first}, fineness);
    keep(&run, spared);
    join_runs(&run, (struct stay_range){spared.end, count - 1}, fineness);
    keep(&run, (struct stay_range){count - 1, count});
    free(run.by_place);
    return run.end;
}
