#include "formats/report/column_choice.h"

#include "support/words.h"

#include <math.h>

/* Columns by their titles, the most telling first. NULL stands for all others, which are there
 * because the user has asked for them. */
static const char *const TITLES[] = {"total",
                                     "mean",
                                     "gpu_time",
                                     "sampled_time",
                                     "dram_peak_share",
                                     "flop_peak_share",
                                     "gpu_samples",
                                     "mostly",
                                     "gpu_idle",
                                     "gpu%",
                                     "laps",
                                     "imbalance",
                                     NULL,
                                     "gpu_wait",
                                     "cpu_self",
                                     "share",
                                     "max",
                                     "slowest rank",
                                     "slowest pid",
                                     "cpu%",
                                     "blocked_time",
                                     "self",
                                     "slowest",
                                     "threads",
                                     "min",
                                     "ranks",
                                     "processes",
                                     "gpu_bytes",
                                     "bandwidth",
                                     "mpi_bytes",
                                     "gpu_allocation_time",
                                     "gpu_allocated",
                                     "gpu_latency",
                                     "gpu_busy",
                                     "gpu_pinned",
                                     "tool_time"};

/* Of the largest time in the table. */
#define SLIGHT_TIME 0.005

static size_t rank_of_title(const char *title) {
    size_t of_others = 0;
    for (size_t rank = 0; rank < COUNT_OF(TITLES); rank++) {
        if (TITLES[rank] && strcmp(TITLES[rank], title) == 0)
            return rank;
        of_others = TITLES[rank] ? of_others : rank;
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

static bool says_nothing(const struct column *column, const struct rows *rows, double longest) {
    if (column->type == COLUMN_SHARE || column->type == COLUMN_SELF_SHARE ||
        column->type == COLUMN_PART || column->statistic == TMR_STAT_SELF)
        return column->cells <= 1;
    if (column->statistic == TMR_STAT_THREADS || column->statistic == TMR_STAT_THREAD_MAX)
        return largest_of(rows, column->metric, TMR_STAT_THREADS) <=
               fmax(1, largest_of(rows, column->metric, TMR_STAT_PROCESSES));
    return word_is_listed("blocked_time gpu_wait tool_time", column->title) &&
           largest_of(rows, column->metric, TMR_STAT_SUM) < SLIGHT_TIME * longest;
}

static bool has_gpu_work(const struct rows *rows) {
    const struct row *row = rows->first;
    while (row && !value_named(row->node, "gpu_time"))
        row = row->next;
    return row != NULL;
}

/* SIZE_MAX for one that is not to be shown. */
static size_t rank_of(const struct column *column, const struct rows *rows, double longest,
                      bool is_tree_cut) {
    if (column->is_asked_for && (column->cells > 0 || column->metric->kind == TMR_INCLUSIVE))
        return 0;
    if (column->cells == 0 || (is_tree_cut && says_nothing(column, rows, longest)))
        return SIZE_MAX;
    if (is_tree_cut && column->cells == 1 && strcmp(column->title, "total") == 0)
        return rank_of_title("self"); /* only the program's own row has it */
    if (strcmp(column->title, "blocked_time") == 0 && !has_gpu_work(rows) &&
        !says_nothing(column, rows, longest))
        return rank_of_title("gpu_idle"); /* both tell of time in which nothing is computed */
    return rank_of_title(column->title);
}

size_t columns_keep_best(struct columns *columns, const struct rows *rows, size_t room,
                         bool is_tree_cut) {
    struct column *end = columns->list + columns->count;
    double longest = 0;
    for (const struct row *row = rows->first; row; row = row->next)
        longest = fmax(longest, node_elapsed(row->node));
    for (struct column *column = columns->list; column < end; column++)
        column->rank = rank_of(column, rows, longest, is_tree_cut);
    size_t taken = 0;
    for (size_t rank = 0; rank < COUNT_OF(TITLES); rank++) {
        for (struct column *column = columns->list; column < end; column++) {
            size_t width = COLUMN_GAP + column->width;
            if (column->rank == rank && (taken == 0 || taken + width <= room)) {
                column->is_kept = true;
                taken += width;
            }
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
