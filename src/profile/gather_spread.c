#include "profile/gather_spread.h"

#include "profile/rank_times.h"
#include "storage/name.h"

#include <math.h>
#include <stdlib.h>

#define WALL "wall_clock"
#define ROUNDING 1e-6

/* ---- From the members ---- */

static void forget_spread(struct value *value) {
    for (tmr_statistic each = TMR_STAT_THREADS; each <= TMR_STAT_IMBALANCE; each++) {
        value_set(value, each, 0);
        value_unset(value, each);
    }
}

static bool has_one_thread_a_process(const struct value *value) {
    return value_has(value, TMR_STAT_THREADS) &&
           value_at(value, TMR_STAT_THREADS) <= fmax(1, value_at(value, TMR_STAT_PROCESSES));
}

/* A parent's self time leaves out only those children that its own thread ran. */
bool has_run_its_children(const tmr_profile_node *parent) {
    const struct value *wall = value_named(parent, WALL);
    if (!has_one_thread_a_process(wall) || !value_has(wall, TMR_STAT_SELF))
        return false;
    double rest = value_at(wall, TMR_STAT_SUM) - value_at(wall, TMR_STAT_SELF);
    for (const tmr_profile_node *child = parent->first_child; child; child = child->next_sibling)
        if (!node_is_kind(child, KIND_SPAN) && value_named(child, WALL))
            rest -= value_at(value_named(child, WALL), TMR_STAT_SUM);
    return fabs(rest) <= ROUNDING * value_at(wall, TMR_STAT_SUM);
}

static int by_rank(const void *left, const void *right) {
    uint32_t a = ((const struct rank_time *)left)->rank;
    uint32_t b = ((const struct rank_time *)right)->rank;
    return (a > b) - (a < b);
}

/* 0 unless every member has the times of all its ranks. */
static size_t count_rank_times(struct gathering gathering) {
    size_t count = 0;
    FOR_EACH_MEMBER(member, gathering) {
        const struct rank_times *list = member->node->rank_times;
        const struct value *wall = value_named(member->node, WALL);
        if (!list || !wall || (double)list->count != value_at(wall, TMR_STAT_PROCESSES))
            return 0;
        count += list->count;
    }
    return count;
}

static bool add_up_rank_times(tmr_profile *room, struct gathering gathering) {
    size_t count = count_rank_times(gathering);
    if (count == 0)
        return true;
    struct rank_time *all = calloc(count, sizeof *all);
    if (!all)
        return false;
    struct rank_time *end = all;
    FOR_EACH_MEMBER(member, gathering) {
        const struct rank_times *list = member->node->rank_times;
        end = mempcpy(end, list->times, list->count * sizeof *all);
    }
    qsort(all, count, sizeof *all, by_rank);
    bool added = true;
    for (const struct rank_time *time = all; added && time < end;) {
        uint32_t rank = time->rank;
        double sum = 0;
        for (; time < end && time->rank == rank; time++)
            sum += time->nanoseconds;
        added = rank_times_add(room, gathering.node, (struct rank_time){rank, (float)sum});
    }
    free(all);
    return added;
}

static void set_extremes(struct value *value, const struct rank_times *list) {
    struct rank_time slowest = list->times[0];
    float least = slowest.nanoseconds;
    for (size_t i = 1; i < list->count; i++) {
        least = fminf(least, list->times[i].nanoseconds);
        slowest = list->times[i].nanoseconds > slowest.nanoseconds ? list->times[i] : slowest;
    }
    value_set(value, TMR_STAT_PROCESS_MIN, least);
    value_set(value, TMR_STAT_PROCESS_MAX, slowest.nanoseconds);
    value_set(value, TMR_STAT_THREAD_MAX, slowest.nanoseconds);
    value_set(value, TMR_STAT_SLOWEST_PROCESS, slowest.rank);
    value_set(value, TMR_STAT_IMBALANCE,
              fmax(0, slowest.nanoseconds / value_at(value, TMR_STAT_PROCESS_MEAN) - 1));
}

/* Gives each value the most that any member has. */
static void take_most(struct gathering gathering, tmr_statistic statistic) {
    FOR_EACH_MEMBER(member, gathering) {
        for (const struct value *own = member->node->values; own; own = own->next) {
            struct value *value = value_find(gathering.node, own->metric);
            if (value_has(own, statistic))
                value_set(value, statistic,
                          fmax(value_at(value, statistic), value_at(own, statistic)));
        }
    }
}

/* A process's figure is a share of the sum if it has one thread there, or adds up its threads. */
static void spread_over_processes(struct value *value, double processes, bool has_one_thread) {
    value_set(value, TMR_STAT_PROCESSES, processes);
    tmr_metric_kind kind = value->metric->kind;
    if (kind == TMR_INCLUSIVE && has_one_thread)
        value_set(value, TMR_STAT_THREADS, processes);
    if (value_has(value, TMR_STAT_SUM) && (kind == TMR_EXCLUSIVE || has_one_thread))
        value_set(value, TMR_STAT_PROCESS_MEAN, value_at(value, TMR_STAT_SUM) / processes);
}

bool spread_from_members(tmr_profile *room, struct gathering gathering, double process_count,
                         bool parent_ran_it) {
    tmr_profile_node *node = gathering.node;
    bool has_one_thread = parent_ran_it && node_is_kind(node, KIND_REGION);
    if (has_one_thread && !add_up_rank_times(room, gathering))
        return false;
    take_most(gathering, TMR_STAT_PROCESSES);
    take_most(gathering, TMR_STAT_THREADS);
    for (struct value *value = node->values; value; value = value->next) {
        double processes = value_at(value, TMR_STAT_PROCESSES);
        if (processes > 0 || value_at(value, TMR_STAT_THREADS) > 1)
            forget_spread(value);
        if (node->rank_times && value == value_named(node, WALL)) {
            spread_over_processes(value, (double)node->rank_times->count, true);
            set_extremes(value, node->rank_times);
        } else if (processes == process_count) {
            spread_over_processes(value, processes, has_one_thread);
        }
    }
    return true;
}

void spread_add_maxima(struct gathering gathering) {
    for (struct value *value = gathering.node->values; value; value = value->next) {
        if (value->metric->kind == TMR_GAUGE || !value->present)
            continue;
        double sum = 0;
        FOR_EACH_MEMBER(member, gathering) {
            const struct value *own = value_find(member->node, value->metric);
            sum += own && own->present ? value_elapsed(own) : 0;
        }
        value_set(value, TMR_STAT_PROCESS_MAX, sum);
    }
}

/* ---- From the threads' trees ---- */

/* What the latest thread that had any has added to a gathered value. */
struct tally {
    struct value *value;
    const struct profile_thread *thread;
    double sum, threads, largest;
};

struct tallies {
    const struct gather_plan *plan;
    const struct profile_thread *thread;
    struct index by_value;
    struct arena arena;
};

static uint32_t hash_of(const void *tally) {
    return hash_pointer(((const struct tally *)tally)->value);
}

static bool is_of_value(const void *tally, const void *value) {
    return ((const struct tally *)tally)->value == value;
}

static bool add_to_tally(struct tallies *tallies, struct value *value, const struct value *part) {
    struct tally *tally = index_find(&tallies->by_value, hash_pointer(value), is_of_value, value);
    if (!tally) {
        if (!(tally = ARENA_NEW(&tallies->arena, struct tally)))
            return false;
        *tally = (struct tally){value, .largest = -INFINITY};
        if (!index_add(&tallies->by_value, tally, hash_of))
            return false;
    }
    if (tally->thread != tallies->thread) {
        tally->largest = tally->thread ? fmax(tally->largest, tally->sum) : tally->largest;
        tally->thread = tallies->thread;
        tally->threads++;
        tally->sum = 0;
    }
    tally->sum += value_at(part, TMR_STAT_SUM);
    value_set(value, TMR_STAT_THREADS, tally->threads);
    if (value_has(value, TMR_STAT_SUM))
        value_set(value, TMR_STAT_THREAD_MAX, fmax(tally->largest, tally->sum));
    return true;
}

static bool tally_node(struct tallies *tallies, const struct family *family,
                       const tmr_profile_node *node) {
    if (!family->has_own_values)
        return true;
    for (const struct value *part = node->values; part; part = part->next) {
        struct value *value = value_find(family->node, part->metric);
        if (value && part->present && !add_to_tally(tallies, value, part))
            return false;
    }
    return true;
}

static bool tally_children(struct tallies *tallies, const struct family *parent,
                           const tmr_profile_node *node) {
    for (node = node->first_child; node; node = node->next_sibling) {
        const struct family *family = gather_plan_find(tallies->plan, parent, node);
        if (family && family->node &&
            !(tally_node(tallies, family, node) && tally_children(tallies, family, node)))
            return false;
    }
    return true;
}

bool spread_from_threads(const struct gather_plan *plan, const struct profile_thread *threads) {
    struct tallies tallies = {plan, threads};
    while (tallies.thread && tally_children(&tallies, &plan->top, tallies.thread->root))
        tallies.thread = tallies.thread->next;
    index_release(&tallies.by_value);
    arena_release(&tallies.arena);
    return !tallies.thread;
}
