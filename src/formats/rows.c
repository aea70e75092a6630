#include "formats/rows.h"

#include <stdlib.h>

/* A list that has no room yet is only counted. */
static void add_to_lists(const tmr_profile *profile, struct row *row, struct row_list *lists) {
    for (; row; row = row->next) {
        for (const struct value *value = row->node ? row->node->values : NULL; value;
             value = value->next) {
            if (!profile_lists(profile, value->metric))
                continue;
            struct row_list *list = &lists[value->metric->number];
            if (list->rows)
                list->rows[list->count] = row;
            list->count++;
        }
    }
}

struct row_list *rows_by_metric(const tmr_profile *profile, struct row *first,
                                struct arena *arena) {
    struct row_list *lists =
        arena_allocate(arena, profile->listed_count * sizeof *lists, _Alignof(struct row_list));
    if (!lists)
        return NULL;
    add_to_lists(profile, first, lists);
    for (struct row_list *list = lists; list < lists + profile->listed_count; list++) {
        *list = (struct row_list){
            arena_allocate(arena, list->count * sizeof(struct row *), _Alignof(struct row *))};
        if (!list->rows)
            return NULL;
    }
    add_to_lists(profile, first, lists);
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
