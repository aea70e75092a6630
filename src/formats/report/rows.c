#include "formats/report/rows.h"

#include "formats/quantity.h"
#include "formats/report/selection.h"
#include "profile/view.h"

#include <stdlib.h>

enum {
    MOST_SUMS = 256 /* metrics in a row of others, which is far more than a table has columns */
};

/* ---- Making them ---- */

static bool goes_before(const struct row *row, const struct row *other) {
    return row->entry && (!other->entry || row->entry->size > other->entry->size);
}

static void insert(struct row *parent, struct row *row, bool largest_first) {
    struct row **link = parent->last_child && !largest_first ? &parent->last_child->next_sibling
                                                             : &parent->first_child;
    while (*link && !goes_before(row, *link))
        link = &(*link)->next_sibling;
    row->parent = parent;
    row->next_sibling = *link;
    *link = row;
    if (!row->next_sibling)
        parent->last_child = row;
}

static struct row *new_row(struct rows *rows, const tmr_profile_node *node,
                           const struct entry *entry) {
    struct row *row = node ? ARENA_NEW(&rows->room->arena, struct row) : NULL;
    if (row)
        *row = (struct row){.node = node, .entry = entry, .work = entry ? entry->work : 0};
    return row;
}

static struct row *new_row_of_others(struct rows *rows, const struct entry *above) {
    struct buffer text = {0};
    quantity_add_count(&text, above->left_out);
    buffer_add(&text, node_is_kind(above->node, "sweep") ? " slower ones" : " others");
    const char *label = text.failed ? NULL : arena_copy_text(&rows->room->arena, text.bytes);
    buffer_release(&text);
    return label ? new_row(rows, profile_add_node(rows->room, NULL, "", label), NULL) : NULL;
}

static struct value *sum_in(struct rows *rows, tmr_profile_node *node,
                            const struct profile_metric *metric) {
    struct value *sum = value_find(node, metric);
    if (!sum && (sum = value_new(&rows->room->arena, metric, ALL_STATISTICS))) {
        sum->next = node->values;
        node->values = sum;
    }
    return sum;
}

static void add_to(struct value *sum, tmr_statistic statistic, double number) {
    value_set(sum, statistic, value_at(sum, statistic) + number);
}

static bool add_to_others(struct rows *rows, struct row *others, const struct entry *entry,
                          double processes) {
    tmr_profile_node *node = (tmr_profile_node *)others->node;
    others->work += entry->work;
    node->laps += entry->node->laps;
    for (const struct value *value = entry->node->values; value; value = value->next) {
        if (value->metric->kind == TMR_GAUGE || !value_has(value, TMR_STAT_SUM) ||
            value->metric->number >= MOST_SUMS)
            continue;
        struct value *sum = sum_in(rows, node, value->metric);
        if (!sum)
            return false;
        sum->partial |= value->partial;
        add_to(sum, TMR_STAT_SUM, value_at(value, TMR_STAT_SUM));
        if (value_has(value, TMR_STAT_PROCESS_MEAN))
            add_to(sum, TMR_STAT_PROCESS_MEAN,
                   value_at(value, TMR_STAT_PROCESS_MEAN) * value_at(value, TMR_STAT_PROCESSES) /
                       processes);
    }
    return true;
}

/* A single one that is left out takes no more room than a row of others would. */
static bool gets_row(const struct entry *entry) {
    return entry->is_kept ? !entry->is_link : entry->row_above->left_out == 1;
}

static bool is_left_out_of_row(const struct entry *entry) {
    return !entry->is_kept && !entry->is_hidden && entry->parent->is_kept &&
           selection_has_others(entry->row_above);
}

static void put_in_order(struct rows *rows, struct row *top) {
    struct row **link = &rows->first;
    for (struct row *row = top->first_child; row; row = row->next) {
        *link = row;
        link = &row->next;
        row->number = rows->count++;
        const struct row *done = row;
        while (done->parent && !done->next_sibling)
            done = done->parent;
        row->next = row->first_child ? row->first_child : done->next_sibling;
        if (row->parent == top)
            row->parent = NULL;
    }
}

bool rows_make(struct rows *rows, struct entries *entries, double processes, bool largest_first) {
    *rows = (struct rows){.room = profile_new()};
    struct entry *root = entries->first;
    if (!rows->room || !(root->row = new_row(rows, root->node, root)))
        return false;
    for (struct entry *entry = root + 1; entry < entries->end; entry++) {
        if (!(entry->is_kept || is_left_out_of_row(entry)) || !gets_row(entry))
            continue;
        if (!(entry->row = new_row(rows, entry->node, entry)))
            return false;
        insert(entry->row_above->row, entry->row, largest_first);
    }
    for (const struct entry *entry = root + 1; entry < entries->end; entry++) {
        if (!is_left_out_of_row(entry) || gets_row(entry))
            continue;
        struct row *above = entry->row_above->row;
        struct row *others =
            above->last_child && !above->last_child->entry ? above->last_child : NULL;
        if (!others && (others = new_row_of_others(rows, entry->row_above)))
            insert(above, others, false);
        if (!others || !add_to_others(rows, others, entry, processes))
            return false;
    }
    put_in_order(rows, root->row);
    return true;
}

void rows_release(struct rows *rows) {
    tmr_profile_free(rows->room);
    *rows = (struct rows){0};
}

/* ---- By metric ---- */

/* A list that has no room yet is only counted. */
static void add_to_lists(const tmr_profile *profile, struct row *row, struct row_list *lists) {
    for (; row; row = row->next) {
        for (const struct value *value = row->node->values; value; value = value->next) {
            if (!profile_lists(profile, value->metric))
                continue;
            struct row_list *list = &lists[value->metric->number];
            if (list->rows)
                list->rows[list->count] = row;
            list->count++;
        }
    }
}

struct row_list *rows_by_metric(struct rows *rows, const tmr_profile *profile) {
    struct arena *arena = &rows->room->arena;
    struct row_list *lists =
        arena_allocate(arena, profile->listed_count * sizeof *lists, _Alignof(struct row_list));
    if (!lists)
        return NULL;
    add_to_lists(profile, rows->first, lists);
    for (struct row_list *list = lists; list < lists + profile->listed_count; list++) {
        *list = (struct row_list){
            arena_allocate(arena, list->count * sizeof(struct row *), _Alignof(struct row *))};
        if (!list->rows)
            return NULL;
    }
    add_to_lists(profile, rows->first, lists);
    return lists;
}

void rows_show(struct row_list *shown, struct row *row) {
    for (; row && !row->shown; row = row->parent) {
        row->shown = true;
        shown->rows[shown->count++] = row;
    }
}

static int top_first(const void *left, const void *right) {
    size_t a = (*(const struct row *const *)left)->number;
    size_t b = (*(const struct row *const *)right)->number;
    return (a > b) - (a < b);
}

void rows_sort(struct row_list list) {
    qsort(list.rows, list.count, sizeof(struct row *), top_first);
}
