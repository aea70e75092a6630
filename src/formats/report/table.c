#include "formats/report/table.h"

#include "formats/label.h"
#include "formats/report/names.h"
#include "profile/view.h"
#include "storage/name.h"
#include "support/sizes.h"
#include "support/utf8.h"

#include <stdlib.h>

#define NAME_TITLE "region"
#define MORE_FLAGS " +"

/* ---- Flags ---- */

static bool is_warning(const char *flag) {
    return strcmp(flag, "adopted") != 0;
}

static bool is_shown(const struct table *table, const struct note *note) {
    return note->type == NOTE_FLAG && (!table->is_brief || is_warning(note->name));
}

bool table_shows_flag(const struct table *table, const char *flag) {
    for (const struct row *row = table->rows.first; row; row = row->next) {
        const struct note *note = notes_find(row->node->notes, NOTE_FLAG, flag);
        if (note && is_shown(table, note))
            return true;
    }
    return false;
}

/* Gives their width. */
static size_t add_flags(const struct table *table, const tmr_profile_node *node,
                        bool only_measures) {
    struct page *page = table->page;
    size_t room = table->is_brief ? page->width / 5 : SIZE_MAX;
    size_t width = 0;
    for (const struct note *note = node->notes; note; note = note->next) {
        if (!is_shown(table, note))
            continue;
        buffer_add(page_new_cell(page), "  ");
        utf8_add_printable(&page->cell, note->name);
        bool fits = width + label_width(buffer_text(&page->cell)) <= room;
        const char *text = fits ? buffer_text(&page->cell) : MORE_FLAGS;
        width += label_width(text);
        if (!only_measures)
            page_add(page, is_warning(note->name) ? YELLOW : DIM, text);
        if (!fits)
            break;
    }
    return width;
}

/* ---- Measuring ---- */

static const char *cell_text(struct page *page, const struct column *column,
                             const struct row *row) {
    column_add_cell(page_new_cell(page), column, row, page->unicode);
    return buffer_text(&page->cell);
}

static const char *title_text(struct page *page, const struct column *column, size_t line) {
    column_add_title(page_new_cell(page), column, line);
    return buffer_text(&page->cell);
}

/* The laps have no metric. */
static struct row_list rows_with_metric(const struct table *table, const struct column *column) {
    return column->metric ? table->rows_by_metric[column->metric->number] : (struct row_list){0};
}

static void measure_cell(struct page *page, struct column *column, const struct row *row) {
    size_t width = label_width(cell_text(page, column, row));
    column->width = larger(column->width, width);
    column->cells += width > 0 && row->entry;
}

bool table_measure(struct table *table, const tmr_profile *profile) {
    if (!(table->rows_by_metric = rows_by_metric(&table->rows, profile)))
        return false;
    struct column *laps = table->columns.list;
    for (const struct row *row = table->rows.first; row; row = row->next) {
        measure_cell(table->page, laps, row);
        table->flags_width = larger(table->flags_width, add_flags(table, row->node, true));
    }
    for (struct column *column = laps; column < laps + table->columns.count; column++) {
        for (; *title_text(table->page, column, column->title_lines); column->title_lines++)
            column->width = larger(column->width, label_width(buffer_text(&table->page->cell)));
        struct row_list list = rows_with_metric(table, column);
        for (size_t i = 0; i < list.count; i++)
            measure_cell(table->page, column, list.rows[i]);
    }
    return true;
}

/* ---- Printing ---- */

static const char *name_style(const struct row *row) {
    if (!row->entry || node_is_kind(row->node, "graph"))
        return DIM;
    return node_is_kind(row->node, KIND_REGION) ? "" : CYAN;
}

static void add_cell(struct page *page, const struct column *column, const char *style,
                     const char *text) {
    buffer_repeat(&page->line, ' ', COLUMN_GAP + column->width - label_width(text));
    page_add(page, style, text);
}

/* They all end on the same line. */
static void print_titles(const struct table *table, struct columns columns) {
    struct page *page = table->page;
    size_t lines = 1;
    for (size_t i = 0; i < columns.count; i++)
        lines = larger(lines, columns.list[i].title_lines);
    for (; lines > 0; lines--) {
        const char *title = lines == 1 ? NAME_TITLE : "";
        page_add(page, BOLD, title);
        buffer_repeat(&page->line, ' ', table->name_width - strlen(title));
        for (const struct column *column = columns.list; column < columns.list + columns.count;
             column++)
            add_cell(page, column, BOLD,
                     lines > column->title_lines
                         ? ""
                         : title_text(page, column, column->title_lines - lines));
        page_end_line(page);
    }
}

static void print_row(const struct table *table, const struct row *row, struct columns columns) {
    struct page *page = table->page;
    page_add(page, DIM, row->branch);
    page_add(page, name_style(row), row->name);
    buffer_repeat(&page->line, ' ',
                  table->name_width - label_width(row->branch) - label_width(row->name));
    for (const struct column *column = columns.list; column < columns.list + columns.count;
         column++)
        add_cell(page, column, column_cell_stands_out(column, row->node) ? BOLD YELLOW : "",
                 cell_text(page, column, row));
    bool is_first_table = columns.list == table->columns.list;
    if (is_first_table)
        (void)add_flags(table, row->node, false);
    if (is_first_table && table->has_whole_names && row->is_shortened) {
        buffer_add(page_new_cell(page), "  = ");
        utf8_add_printable(&page->cell, row->node->label);
        page_add(page, DIM, buffer_text(&page->cell));
    }
    page_end_line(page);
}

/* It has the rows with a value in these columns, and the way to them. */
static void print_further_table(const struct table *table, struct columns columns,
                                struct row **room) {
    struct row_list shown = {room};
    for (const struct column *column = columns.list; column < columns.list + columns.count;
         column++) {
        struct row_list list = rows_with_metric(table, column);
        for (size_t i = 0; i < list.count; i++)
            if (!list.rows[i]->shown && *cell_text(table->page, column, list.rows[i]))
                rows_show(&shown, list.rows[i]);
    }
    rows_sort(shown);
    page_end_line(table->page);
    print_titles(table, columns);
    for (size_t i = 0; i < shown.count; i++) {
        print_row(table, shown.rows[i], columns);
        shown.rows[i]->shown = false;
    }
}

/* As many as fit the page, but those of one metric stay together. */
static struct columns take_columns(const struct table *table, struct columns *rest, size_t width) {
    struct columns taken = {rest->list};
    for (; taken.count < rest->count; taken.count++) {
        const struct column *column = &taken.list[taken.count];
        const struct profile_metric *before = taken.count > 0 ? column[-1].metric : NULL;
        width += COLUMN_GAP + column->width;
        if (width > table->page->width && before && before != column->metric)
            break;
    }
    *rest = (struct columns){rest->list + taken.count, rest->count - taken.count};
    return taken;
}

bool table_print(struct table *table, bool one) {
    table->name_width = larger(strlen(NAME_TITLE), names_width(&table->rows));
    struct columns rest = one ? (struct columns){0} : table->columns;
    struct columns first =
        one ? table->columns : take_columns(table, &rest, table->name_width + table->flags_width);
    struct row **room = calloc(table->rows.count + 1, sizeof(struct row *));
    if (!room)
        return false;
    page_end_line(table->page);
    print_titles(table, first);
    for (const struct row *row = table->rows.first; row; row = row->next)
        print_row(table, row, first);
    while (rest.count > 0)
        print_further_table(table, take_columns(table, &rest, table->name_width), room);
    free(room);
    return true;
}
