#include "gpu/launches.h"

#include "support/aging_map.h"

enum {
    MOST_GRAPHS_KEPT = 4096
};

/* A launch that meets a record here must spin: to sleep would take longer than the launch. */
pthread_mutex_t launches_lock = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

static struct aging_map launches = {.item_size = sizeof(struct launch)};
static size_t graphs_kept;
static bool is_closed;

static bool is_owed_record(const struct launch *launch) {
    return launch->awaited && !launch->may_have_no_record;
}

static void give_up(const struct launch *launch) {
    if (is_owed_record(launch))
        tell_lost(launch);
}

void launches_add(const struct launch *launch) {
    if (is_closed || !aging_map_put(&launches, launch, launch->size))
        give_up(launch);
}

struct launch *launches_find(uint32_t correlation) {
    return aging_map_find(&launches, correlation);
}

struct launch *launches_next(size_t *cursor) {
    return aging_map_next(&launches, cursor);
}

bool launches_are_many(void) {
    return load_relaxed(&launches.full);
}

struct backlog_times launches_find_backlog(uint64_t given_up) {
    struct backlog_times oldest = {UINT64_MAX, UINT64_MAX};
    size_t cursor = 0;
    for (const struct launch *launch; (launch = launches_next(&cursor));) {
        if (launch->records_due == 0 || launch->may_have_no_record || launch->own)
            continue;
        bool is_owed = launch->awaited && launch->kind <= CALL_GRAPH;
        if (is_owed && launch->entered < oldest.owed)
            oldest.owed = launch->entered;
        if ((is_owed || launch->entered >= given_up) && launch->entered < oldest.possible)
            oldest.possible = launch->entered;
    }
    return oldest;
}

/* A graph may be far from done at its first record. Keeping every one for long would take much
 * memory, so the wait is short only while many graphs are launched. */
static bool is_wanted(void *item) {
    struct launch *launch = item;
    bool may_have_more = launch->kind == CALL_GRAPH && launch->has_records &&
                         (launch->age == 0 || ++graphs_kept <= MOST_GRAPHS_KEPT);
    return (is_owed_record(launch) || may_have_more) && launch->age++ < LAUNCH_GENERATIONS;
}

static void on_forgotten(void *launch) {
    give_up(launch);
}

void launches_forget_old(void) {
    graphs_kept = 0;
    if (launches_are_many())
        aging_map_age(&launches, is_wanted, on_forgotten);
}

void launches_close(void) {
    size_t cursor = 0;
    for (const struct launch *launch; (launch = launches_next(&cursor));)
        give_up(launch);
    aging_map_release(&launches);
    is_closed = true;
}
