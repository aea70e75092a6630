#include "compare/turns.h"

#include "profile/processes.h"
#include "profile/timestamp.h"

#define ROUNDING 1.001

static double per_process(const struct value *value, tmr_statistic statistic) {
    return value_at(value, statistic) / fmax(1, value_at(value, TMR_STAT_PROCESSES));
}

/* NaN for a merge, whose processes may have run one after another. */
static double length_of_run(const tmr_profile *run) {
    const json_t *process = profile_process(run);
    if (profile_process_count(run) > 1)
        return NAN;
    return timestamp_nanoseconds(json_string_value(json_object_get(process, "ended"))) -
           timestamp_nanoseconds(json_string_value(json_object_get(process, "began")));
}

/* 0 inside a region whose own threads run side by side. */
static double room_for(const tmr_profile_node *node, const tmr_profile *run) {
    for (node = node->parent; node; node = node->parent) {
        const struct value *wall = value_named(node, "wall_clock");
        if (wall)
            return per_process(wall, TMR_STAT_SUM) <= ROUNDING * value_elapsed(wall)
                       ? value_elapsed(wall)
                       : 0;
    }
    return length_of_run(run);
}

static struct value *wall_in(const struct paths *paths, const struct path *path, size_t run) {
    const struct profile_metric *wall = profile_find_metric(paths->runs[run].profile, "wall_clock");
    struct value *value = path->in_run[run] ? value_find(path->in_run[run], wall) : NULL;
    return value_has(value, TMR_STAT_SUM) ? value : NULL;
}

static bool needs_adding_up(const struct paths *paths, const struct path *path) {
    double fewest = INFINITY;
    double most = 0;
    for (size_t run = 0; run < paths->run_count; run++) {
        const struct value *wall = wall_in(paths, path, run);
        if (!wall)
            continue;
        double threads = per_process(wall, TMR_STAT_THREADS);
        if (threads > 1 && !(per_process(wall, TMR_STAT_SUM) <=
                             ROUNDING * room_for(path->in_run[run], paths->runs[run].profile)))
            return false;
        fewest = fmin(fewest, threads);
        most = fmax(most, threads);
    }
    return fewest < most;
}

void turns_add_up_threads(const struct paths *paths) {
    FOR_EACH_PATH(path, paths) {
        if (!needs_adding_up(paths, path))
            continue;
        for (size_t run = 0; run < paths->run_count; run++) {
            struct value *wall = wall_in(paths, path, run);
            if (wall)
                value_set(wall,
                          value_has(wall, TMR_STAT_PROCESS_MAX) ? TMR_STAT_PROCESS_MAX
                                                                : TMR_STAT_THREAD_MAX,
                          fmax(value_elapsed(wall), per_process(wall, TMR_STAT_SUM)));
        }
    }
}
