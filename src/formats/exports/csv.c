/* A row for each node, with a column for each statistic that some node has. */
#include "support/csv.h"
#include "formats/exports/exports.h"
#include "formats/json.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    PARTIAL = STATISTIC_COUNT, /* as if it were one more */
    LAST_COLUMNS = PERCENTILES | STATISTIC_BIT(STAT_WEIGHT)
};

struct column {
    const struct profile_metric *metric;
    unsigned statistic;
};

struct table {
    FILE *stream;
    struct column *columns, *end_of_columns;
    struct buffer row, path, cell;
    size_t rows;
};

/* Gives how many columns there are, and each metric's as a set of statistics. */
static size_t find_statistics(const tmr_profile *profile, unsigned *sets) {
    for (const tmr_profile_node *node = profile->root; (node = next_parents_first(node));)
        for (const struct value *value = node->values; value; value = value->next)
            if (value->present)
                sets[value->metric->number] |= value->present | (unsigned)value->partial << PARTIAL;
    size_t count = 0;
    for (size_t i = 0; i < profile->listed_count; i++)
        count += (size_t)__builtin_popcount(sets[i]);
    return count;
}

static void add_columns(struct table *table, const tmr_profile *profile, const unsigned *sets,
                        unsigned wanted) {
    for (size_t i = 0; i < profile->listed_count; i++)
        for (unsigned statistic = 0; statistic <= PARTIAL; statistic++)
            if (sets[i] & wanted & STATISTIC_BIT(statistic))
                *table->end_of_columns++ = (struct column){profile->metrics[i], statistic};
}

/* Percentiles and weights come after all else, for the sheets that go by a column's position. */
static bool choose_columns(struct table *table, const tmr_profile *profile) {
    unsigned *sets = calloc(profile->metric_count + 1, sizeof *sets);
    if (sets)
        table->columns = calloc(find_statistics(profile, sets) + 1, sizeof(struct column));
    table->end_of_columns = table->columns;
    if (table->columns) {
        add_columns(table, profile, sets, ~(unsigned)LAST_COLUMNS);
        add_columns(table, profile, sets, LAST_COLUMNS);
    }
    free(sets);
    return table->columns != NULL;
}

static void end_row(struct table *table) {
    (void)fprintf(table->stream, "%s\r\n", buffer_text(&table->row));
    buffer_truncate(&table->row, 0);
}

static void add_field(struct table *table, const char *text) {
    buffer_add(&table->row, ",");
    csv_add_text(&table->row, text);
}

static void add_title(struct table *table, const struct profile_metric *metric, unsigned column) {
    buffer_truncate(&table->cell, 0);
    buffer_format(&table->cell, "%s.%s", metric->name,
                  column == PARTIAL ? "partial" : STATISTIC_KEYS[column]);
    add_field(table, buffer_text(&table->cell));
}

static void add_number(struct table *table, const struct value *value, unsigned column) {
    buffer_add(&table->row, ",");
    if (column == PARTIAL && value && value->present)
        buffer_format(&table->row, "%d", value->partial);
    else if (column != PARTIAL && value_has(value, column))
        buffer_format(&table->row, is_exact_integer(value_at(value, column)) ? "%.0f" : "%.15g",
                      value_at(value, column));
}

/* No node stands for the titles. */
static void add_values(struct table *table, const tmr_profile_node *node) {
    for (const struct column *column = table->columns; column < table->end_of_columns; column++) {
        if (node)
            add_number(table, value_find(node, column->metric), column->statistic);
        else
            add_title(table, column->metric, column->statistic);
    }
    end_row(table);
}

static void add_flags(struct table *table, const tmr_profile_node *node) {
    buffer_truncate(&table->cell, 0);
    for (const struct note *note = node->notes; note; note = note->next)
        if (note->type == NOTE_FLAG)
            buffer_format(&table->cell, "%s%s", table->cell.length ? " " : "", note->name);
    add_field(table, buffer_text(&table->cell));
}

static void add_children(struct table *table, const tmr_profile_node *parent, size_t parent_id,
                         size_t depth) {
    size_t length = table->path.length;
    for (const tmr_profile_node *node = parent->first_child; node; node = node->next_sibling) {
        size_t id = ++table->rows;
        buffer_format(&table->path, "%s%s", parent_id ? "/" : "", node->label);
        buffer_format(&table->row, "%zu,%.0zu,%zu", id, parent_id, depth);
        add_field(table, buffer_text(&table->path));
        add_field(table, node->label);
        add_field(table, node->kind);
        buffer_format(&table->row, ",%" PRIu64, node->laps);
        add_flags(table, node);
        add_values(table, node);
        add_children(table, node, id, depth + 1);
        buffer_truncate(&table->path, length);
    }
}

bool csv_write(const void *subject, FILE *stream) {
    const tmr_profile *profile = ((const struct export *)subject)->profile;
    struct table table = {stream};
    if (!choose_columns(&table, profile))
        return false;
    buffer_add(&table.row, "id,parent,depth,path,name,kind,laps,flags");
    add_values(&table, NULL);
    add_children(&table, profile->root, 0, 0);
    bool whole = !table.row.failed && !table.path.failed && !table.cell.failed;
    buffer_release(&table.row);
    buffer_release(&table.path);
    buffer_release(&table.cell);
    free(table.columns);
    return whole;
}
