#include "sweep/space.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_POWERS = 33,
    USUAL_THREADS = 256,
    USUAL_WAVES = 4
};

static size_t length_of(const uint32_t *list) {
    size_t length = 0;
    while (list[length])
        length++;
    return length;
}

/* Fills a list with the powers of two below the limit, and with `last` if that is not 0. */
static const uint32_t *powers_below(uint64_t limit, uint32_t last, uint32_t *list) {
    size_t count = 0;
    for (uint64_t power = 1; power < limit; power *= 2)
        list[count++] = (uint32_t)power;
    list[count] = last;
    list[count + 1] = 0;
    return list;
}

static const uint32_t *block_counts_for(const tmr_sweep *sweep, const struct rig_facts *facts,
                                        uint32_t threads, uint32_t *list) {
    if (sweep->block_counts)
        return sweep->block_counts;
    uint64_t needed = sweep_blocks_to_cover(sweep, threads);
    if (!sweep->problem_size || (needed > facts->most_blocks && sweep->grid_stride))
        return powers_below(facts->most_blocks + UINT64_C(1), 0, list);
    return powers_below(sweep->grid_stride ? needed : 0,
                        needed > facts->most_blocks ? 0 : (uint32_t)needed, list);
}

static double threads_in_all(tmr_launch_shape shape) {
    return (double)shape.blocks * shape.threads;
}

static double distance_of(tmr_launch_shape shape, const struct rig_facts *facts) {
    return fabs(log2((double)shape.threads / USUAL_THREADS)) +
           fabs(log2(threads_in_all(shape) / facts->resident_threads / USUAL_WAVES));
}

static void add(struct space *space, tmr_launch_shape shape, double distance) {
    for (size_t i = 0; i < space->count; i++)
        if (space->trials[i].shape.blocks == shape.blocks &&
            space->trials[i].shape.threads == shape.threads)
            return;
    space->trials[space->count++] =
        (struct trial){shape, .milliseconds = NAN, .spread = NAN, .distance = distance};
}

static int likeliest_first(const void *left, const void *right) {
    const struct trial *a = left;
    const struct trial *b = right;
    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return a->shape.threads > b->shape.threads ? -1 : 1;
}

bool space_make(struct space *space, const tmr_sweep *sweep, const struct rig_facts *facts) {
    uint32_t thread_list[MOST_POWERS + 2];
    uint32_t block_list[MOST_POWERS + 2];
    const uint32_t *threads = sweep->thread_counts
                                  ? sweep->thread_counts
                                  : powers_below(facts->most_threads + UINT64_C(1), 0, thread_list);
    size_t most =
        length_of(threads) * (sweep->block_counts ? length_of(sweep->block_counts) : MOST_POWERS) +
        1;
    *space = (struct space){calloc(most, sizeof(struct trial))};
    if (!space->trials)
        return false;
    if (!sweep->block_counts && !sweep->thread_counts)
        add(space, sweep_defaults(sweep), -1);
    for (; *threads; threads++)
        for (const uint32_t *blocks = block_counts_for(sweep, facts, *threads, block_list); *blocks;
             blocks++) {
            tmr_launch_shape shape = {*blocks, *threads};
            add(space, shape, distance_of(shape, facts));
        }
    qsort(space->trials, space->count, sizeof *space->trials, likeliest_first);
    return true;
}

void space_narrow(struct space *space, struct space_limits limits) {
    size_t kept = space->count > 0;
    for (size_t i = 1; i < space->count; i++) {
        tmr_launch_shape shape = space->trials[i].shape;
        if (shape.threads >= limits.least_threads && shape.threads <= limits.most_threads &&
            (uint64_t)shape.blocks * shape.threads <= limits.most_threads_in_all)
            space->trials[kept++] = space->trials[i];
    }
    space->count = kept;
}

size_t space_count_untried(const struct space *space) {
    size_t count = 0;
    for (size_t i = 0; i < space->count; i++)
        count += space->trials[i].status == TRIAL_NOT_TRIED;
    return count;
}

void space_drop_untried(struct space *space) {
    size_t kept = 0;
    for (size_t i = 0; i < space->count; i++)
        if (space->trials[i].status != TRIAL_NOT_TRIED)
            space->trials[kept++] = space->trials[i];
    space->count = kept;
}

bool space_put_after_first(struct space *space, const tmr_launch_shape *shapes, size_t count) {
    struct space ordered = {calloc(space->count + count, sizeof(struct trial))};
    if (!ordered.trials)
        return false;
    add(&ordered, space->trials[0].shape, 0);
    for (size_t i = 0; i < count; i++)
        add(&ordered, shapes[i], 0);
    for (size_t i = 1; i < space->count; i++)
        add(&ordered, space->trials[i].shape, space->trials[i].distance);
    free(space->trials);
    *space = ordered;
    return true;
}

/* One that leaves the device half empty gains nothing from fewer threads still, and one with many
 * waves of blocks gains nothing from more. */
bool space_rules_out(const struct space *space, const struct trial *trial,
                     const struct rig_facts *facts, double best) {
    tmr_launch_shape shape = trial->shape;
    for (const struct trial *slow = space->trials; slow < trial; slow++) {
        double waves = threads_in_all(slow->shape) / facts->resident_threads;
        if (!(slow->milliseconds > HOPELESS * best) || slow->status != TRIAL_PRUNED)
            continue;
        bool even_fewer = waves <= 0.5 && shape.blocks <= slow->shape.blocks &&
                          shape.threads <= slow->shape.threads;
        bool even_more = waves >= 64 && shape.blocks >= slow->shape.blocks &&
                         shape.threads == slow->shape.threads;
        bool even_thinner = slow->shape.threads <= 32 && shape.threads < slow->shape.threads &&
                            waves >= 1 && threads_in_all(shape) >= threads_in_all(slow->shape);
        if (even_fewer || even_more || even_thinner)
            return true;
    }
    return false;
}

void trial_add_status(const struct trial *trial, struct buffer *text) {
    static const char *const words[] = {
        [TRIAL_NOT_TRIED] = "not tried", [TRIAL_OK] = "ok",         [TRIAL_PRUNED] = "pruned",
        [TRIAL_WRONG] = "wrong result",  [TRIAL_FAILED] = "failed", [TRIAL_FAULTED] = "faulted"};
    buffer_add(text, words[trial->status]);
    if (trial->error)
        buffer_format(text, ": %s (%d)", rigs()->error_name(trial->error), trial->error);
}
