#include "profile/mpi_time.h"

#include "profile/rank_times.h"
#include "support/words.h"

#include <math.h>
#include <stdlib.h>

/* How much longer the others must wait: as a share of the run, and as a factor. */
#define LEAST_LATE_SHARE 0.1
#define LEAST_LATE_FACTOR 2

static bool is_mpi_call(const tmr_profile_node *node) {
    return text_begins(node->label, "MPI_");
}

/* ---- The share of MPI ---- */

/* Over each process's slowest thread. */
static double time_of_all_ranks(const tmr_profile_node *node) {
    const struct value *wall = value_named(node, "wall_clock");
    if (!value_has(wall, TMR_STAT_PROCESS_MEAN))
        return fmax(0, node_elapsed(node));
    return value_at(wall, TMR_STAT_PROCESS_MEAN) * value_at(wall, TMR_STAT_PROCESSES);
}

static double time_in_calls(const tmr_profile_node *node) {
    if (is_mpi_call(node))
        return time_of_all_ranks(node);
    double time = 0;
    for (const tmr_profile_node *child = node->first_child; child; child = child->next_sibling)
        time += time_in_calls(child);
    return time;
}

double mpi_share_of_time(const tmr_profile *profile) {
    double total = 0;
    for (const tmr_profile_node *node = profile->root->first_child; node; node = node->next_sibling)
        total += time_of_all_ranks(node);
    return total > 0 ? time_in_calls(profile->root) / total : 0;
}

bool mpi_takes_most_of(const tmr_profile_node *node) {
    for (const tmr_profile_node *outer = node; outer->parent; outer = outer->parent)
        if (is_mpi_call(outer))
            return true;
    return time_in_calls(node) > time_of_all_ranks(node) / 2;
}

/* ---- A late rank ---- */

/* While the job starts, the ranks wait for the launcher. */
bool mpi_is_communication(const tmr_profile_node *node) {
    return is_mpi_call(node) && !text_begins(node->label, "MPI_Init") &&
           !text_begins(node->label, "MPI_File");
}

static double sum_of(const struct rank_times *list) {
    double sum = 0;
    for (size_t i = 0; i < list->count; i++)
        sum += list->times[i].nanoseconds;
    return sum;
}

static const tmr_profile_node *longest_outermost(const tmr_profile_node *root) {
    const tmr_profile_node *longest = NULL;
    for (const tmr_profile_node *node = root->first_child; node; node = node->next_sibling)
        if (node->rank_times && (!longest || node_elapsed(node) > node_elapsed(longest)))
            longest = node;
    return longest;
}

struct late_rank mpi_find_late_rank(const tmr_profile_node *root) {
    const tmr_profile_node *run = longest_outermost(root);
    const struct rank_times *ranks = run ? run->rank_times : NULL;
    double *waits = ranks && ranks->count > 1 ? calloc(MOST_TIMED_RANKS, sizeof *waits) : NULL;
    struct late_rank late = {.its_wait = INFINITY};
    if (!waits)
        return late;
    double all_waits = 0;
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));) {
        if (!node->rank_times || !mpi_is_communication(node))
            continue;
        for (size_t i = 0; i < node->rank_times->count; i++)
            waits[node->rank_times->times[i].rank] += node->rank_times->times[i].nanoseconds;
        all_waits += sum_of(node->rank_times);
        if (!late.where || sum_of(node->rank_times) > sum_of(late.where->rank_times))
            late.where = node;
    }
    for (const struct rank_time *time = ranks->times; time < ranks->times + ranks->count; time++) {
        /* One that has merely left early is not waited for. */
        double slack = waits[time->rank] + fmax(0, node_elapsed(run) - time->nanoseconds);
        if (slack < late.its_wait)
            late = (struct late_rank){time->rank, slack, .where = late.where};
    }
    late.its_wait = waits[late.rank];
    free(waits);
    late.others_wait = (all_waits - late.its_wait) / (double)(ranks->count - 1);
    if (late.others_wait - late.its_wait < LEAST_LATE_SHARE * node_elapsed(run) ||
        late.others_wait < LEAST_LATE_FACTOR * late.its_wait)
        late.where = NULL;
    return late;
}
