#include "formats/report/column_choice.h"

#include "support/words.h"

#include <math.h>

/* Columns by their titles, the most telling first. The empty line is for all others, which the
 * user has asked for by name. */
static const char *const RANKS[] = {
    "total mean gpu_time",
    "laps gpu% sampled_time",
    "gpu_idle imbalance mostly",
    "",
    "share cpu% max",
    "self gpu_wait blocked_time gpu_samples slowest threads",
    "min ranks processes gpu_bytes bandwidth gpu_allocation_time gpu_allocated",
    "gpu_latency gpu_busy gpu_pinned tool_time"};

/* Of the largest time in the table. */
#define SLIGHT_TIME 0.005

static size_t rank_of(const struct column *column) {
    size_t of_others = 0;
    for (size_t rank = 0; rank < COUNT_OF(RANKS) && !column->is_asked_for; rank++) {
        if (word_is_listed(RANKS[rank], column->title))
            return rank;
        of_others = *RANKS[rank] ? of_others : rank;
    }
    return of_others;
}

static double largest_of(const struct rows *rows, const struct profile_metric *metric,
                         tmr_statistic statistic) {
    double largest = 0;
    for (const struct row *row = rows->first; row; row = row->next) {
        const struct value *value = value_find(row->node, metric);
        largest = value_has(value, statistic) ? fmax(largest, value_at(value, statistic)) : largest;
    }
    return largest;
}

static bool is_slight(const struct column *column, const struct rows *rows, double longest) {
    if (column->is_asked_for)
        return false;
    if (column->type == COLUMN_SHARE || column->type == COLUMN_PART ||
        column->statistic == TMR_STAT_SELF)
        return column->cells <= 1;
    if (column->statistic == TMR_STAT_THREADS || column->statistic == TMR_STAT_THREAD_MAX)
        return largest_of(rows, column->metric, TMR_STAT_THREADS) <=
               fmax(1, largest_of(rows, column->metric, TMR_STAT_PROCESSES));
    return word_is_listed("blocked_time tool_time", column->title) &&
           largest_of(rows, column->metric, TMR_STAT_SUM) < SLIGHT_TIME * longest;
}

size_t columns_keep_best(struct columns *columns, const struct rows *rows, size_t room,
                         bool drops_slight_ones) {
    struct column *end = columns->list + columns->count;
    double longest = 0;
    for (const struct row *row = rows->first; row; row = row->next)
        longest = fmax(longest, node_elapsed(row->node));
    size_t taken = 0;
    for (size_t rank = 0; rank < COUNT_OF(RANKS); rank++) {
        for (struct column *column = columns->list; column < end; column++) {
            size_t width = COLUMN_GAP + column->width;
            if (column->cells == 0 || (taken > 0 && taken + width > room) ||
                rank_of(column) != rank || (drops_slight_ones && is_slight(column, rows, longest)))
                continue;
            column->is_kept = true;
            taken += width;
        }
    }
    size_t dropped = 0;
    columns->count = 0;
    for (const struct column *column = columns->list; column < end; column++) {
        dropped += !column->is_kept && column->cells > 0;
        if (column->is_kept)
            columns->list[columns->count++] = *column;
    }
    return dropped;
}
