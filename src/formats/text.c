#include "formats/text.h"

#include "formats/columns.h"
#include "formats/json.h"
#include "formats/label.h"
#include "formats/quantity.h"
#include "formats/rows.h"
#include "formats/sweep_advice.h"
#include "profile/mpi_time.h"
#include "profile/processes.h"
#include "profile/view.h"
#include "storage/name.h"
#include "support/guard.h"
#include "support/utf8.h"

#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define DIM "\033[2m"
#define CYAN "\033[36m"
#define YELLOW "\033[33m"
#define PLAIN "\033[0m"

enum {
    DEFAULT_PAGE_WIDTH = 132,
    WIDEST_LABEL = 56,
    NARROWEST_LABEL = 24,
    GAP = 2,
    DEEPEST_INDENT = 24, /* in levels; below it rows give their depth as a number */
    MOST_SIBLINGS = 100,
    MOST_TRIALS = 5
};

struct report {
    const tmr_profile *profile;
    FILE *stream;
    struct text_options options;
    const tmr_profile_node *root;
    bool colour, unicode, failed, has_minor_nodes;
    size_t page_width, label_width, name_width, flags_width;
    struct arena arena;
    struct row *rows, **end_of_rows;
    size_t row_count;
    struct row_list *rows_by_metric;
    struct row **room_for_rows; /* of one table */
    struct buffer line, cell, indent;
};

/* ---- The terminal ---- */

static bool environment_is_utf8(void) {
    static const char *const variables[] = {"LC_ALL", "LC_CTYPE", "LANG"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *locale = getenv(variables[i]);
        if (locale && *locale)
            return strcasestr(locale, "utf-8") || strcasestr(locale, "utf8");
    }
    return false;
}

static void fit_to_stream(struct report *report) {
    struct winsize window = {0};
    bool terminal = ioctl(fileno(report->stream), TIOCGWINSZ, &window) == 0;
    const char *no_color = getenv("NO_COLOR");
    const char *type = getenv("TERM");
    report->colour = terminal && !(no_color && *no_color) && !(type && strcmp(type, "dumb") == 0);
    report->unicode = environment_is_utf8();
    report->page_width = window.ws_col > 0 ? window.ws_col : DEFAULT_PAGE_WIDTH;
    report->label_width =
        report->page_width / 2 < WIDEST_LABEL ? report->page_width / 2 : WIDEST_LABEL;
}

static void add_styled(struct report *report, const char *style, const char *text) {
    if (report->colour && *style && *text)
        buffer_format(&report->line, "%s%s" PLAIN, style, text);
    else
        buffer_add(&report->line, text);
}

static void end_line(struct report *report) {
    struct buffer *line = &report->line;
    buffer_drop_trailing_spaces(line);
    buffer_add(line, "\n");
    (void)fputs(buffer_text(line), report->stream);
    buffer_truncate(line, 0);
}

static struct buffer *new_cell(struct report *report) {
    buffer_truncate(&report->cell, 0);
    return &report->cell;
}

/* ---- Rows ---- */

static size_t wider(size_t width, size_t other) {
    return other > width ? other : width;
}

static int heaviest_first(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a < b) - (a > b);
}

static bool is_left_out(struct report *report, const tmr_profile_node *node) {
    bool is_minor = report->options.abridged && node_is_minor(node, report->root);
    report->has_minor_nodes |= is_minor;
    return is_minor || node->hidden;
}

/* Which of a node's children are shown: those above a weight, and `ties` more at that weight. */
struct cutoff {
    size_t children, hidden, ties;
    double weight;
};

static struct cutoff choose_cutoff(struct report *report, const tmr_profile_node *parent) {
    struct cutoff cutoff = {0};
    for (const tmr_profile_node *child = parent->first_child; child; child = child->next_sibling)
        cutoff.children += !is_left_out(report, child);
    size_t most = strcmp(parent->kind, "sweep") == 0 ? MOST_TRIALS : MOST_SIBLINGS;
    if (!report->options.abridged || cutoff.children <= most)
        return cutoff;
    double *weights = calloc(cutoff.children, sizeof *weights);
    if (!weights)
        return cutoff;
    size_t count = 0;
    for (const tmr_profile_node *child = parent->first_child; child; child = child->next_sibling)
        if (!is_left_out(report, child))
            weights[count++] = node_weight(child);
    qsort(weights, count, sizeof *weights, heaviest_first);
    cutoff.hidden = count - most;
    cutoff.weight = weights[most - 1];
    for (size_t i = 0; i < most; i++)
        cutoff.ties += weights[i] == cutoff.weight;
    free(weights);
    return cutoff;
}

static const tmr_profile_node *first_shown(struct report *report, const tmr_profile_node *node) {
    while (node && is_left_out(report, node))
        node = node->next_sibling;
    return node;
}

static bool passes(struct cutoff *cutoff, const tmr_profile_node *node) {
    double weight = cutoff->hidden > 0 ? node_weight(node) : 0;
    if (cutoff->hidden == 0 || weight > cutoff->weight)
        return true;
    if (weight < cutoff->weight || cutoff->ties == 0)
        return false;
    cutoff->ties--;
    return true;
}

static const char *keep_cell(struct report *report) {
    const char *copy = arena_copy_text(&report->arena, buffer_text(&report->cell));
    report->failed |= !copy;
    return copy ? copy : "";
}

static struct row *add_row(struct report *report, struct row *parent, size_t depth, bool last) {
    static const char *const branches[2][2] = {{"|- ", "`- "}, {"├─ ", "└─ "}};
    struct row *row = ARENA_NEW(&report->arena, struct row);
    if (!row) {
        report->failed = true;
        return NULL;
    }
    buffer_add(new_cell(report), buffer_text(&report->indent));
    if (depth > DEEPEST_INDENT)
        buffer_format(&report->cell, "[%zu] ", depth);
    else if (depth > 0)
        buffer_add(&report->cell, branches[report->unicode][last]);
    *row = (struct row){
        .parent = parent, .branch = keep_cell(report), .name = "", .number = report->row_count++};
    *report->end_of_rows = row;
    report->end_of_rows = &row->next;
    return row;
}

static void name_row(struct report *report, struct row *row, const tmr_profile_node *node) {
    size_t taken = label_width(row->branch);
    bool roomy = taken + NARROWEST_LABEL < report->label_width;
    label_add(new_cell(report), node->label, node_has_signature(node),
              roomy ? report->label_width - taken : NARROWEST_LABEL);
    if (strcmp(node->kind, KIND_SPAN) == 0)
        buffer_add(&report->cell, " (span)");
    size_t flags_width = 0;
    for (const struct note *note = node->notes; note; note = note->next)
        flags_width += note->type == NOTE_FLAG ? GAP + label_width(note->name) : 0;
    report->flags_width = wider(report->flags_width, flags_width);
    row->node = node;
    row->name = keep_cell(report);
}

/* A run of calls with no fork in it would soon indent the rows off the page. */
static bool continues_run(struct report *report, const tmr_profile_node *parent,
                          const tmr_profile_node *first) {
    return first && node_is_of_call_path(parent) && node_is_of_call_path(first) &&
           !first_shown(report, first->next_sibling);
}

static void mark_as_run(struct report *report, struct row *row) {
    buffer_add(new_cell(report), buffer_text(&report->indent));
    buffer_truncate(&report->cell, report->cell.length - 1);
    buffer_add(&report->cell, report->unicode ? "↳" : ">");
    row->branch = keep_cell(report);
}

static void add_rows(struct report *report, const tmr_profile_node *parent, struct row *parent_row,
                     size_t depth) {
    struct cutoff cutoff = choose_cutoff(report, parent);
    size_t outer_indent = report->indent.length;
    struct row *row;
    const tmr_profile_node *first = first_shown(report, parent->first_child);
    bool is_run = depth > 1 && depth <= DEEPEST_INDENT && continues_run(report, parent, first);
    for (const tmr_profile_node *node = first; node;
         node = first_shown(report, node->next_sibling)) {
        bool last = !first_shown(report, node->next_sibling) && cutoff.hidden == 0;
        if (!passes(&cutoff, node) || !(row = add_row(report, parent_row, depth, last)))
            continue;
        if (is_run)
            mark_as_run(report, row);
        name_row(report, row, node);
        if (!is_run && depth > 0 && depth < DEEPEST_INDENT)
            buffer_format(&report->indent, "%s  ", last ? " " : report->unicode ? "│" : "|");
        add_rows(report, node, row, depth + !is_run);
        buffer_truncate(&report->indent, outer_indent);
    }
    if (cutoff.hidden > 0 && (row = add_row(report, parent_row, depth, true))) {
        quantity_add_count(new_cell(report), cutoff.hidden);
        buffer_add(&report->cell, strcmp(parent->kind, "sweep") == 0 ? " slower ones not shown"
                                                                     : " shorter ones not shown");
        row->name = keep_cell(report);
    }
}

/* ---- Tables ---- */

static const char *cell_text(struct report *report, const struct column *column,
                             const struct row *row) {
    struct buffer *cell = new_cell(report);
    if (row->node)
        column_add_cell(cell, column, row->node, report->unicode);
    return buffer_text(cell);
}

static const char *title_text(struct report *report, const struct column *column, size_t line) {
    column_add_title(new_cell(report), column, line);
    return buffer_text(&report->cell);
}

/* The laps, which are the first column, have no metric. */
static struct row_list rows_with_metric(const struct report *report, const struct column *column) {
    return column->metric ? report->rows_by_metric[column->metric->number] : (struct row_list){0};
}

static void measure(struct report *report, struct column *columns, size_t count) {
    report->name_width = strlen("region");
    for (const struct row *row = report->rows; row; row = row->next) {
        report->name_width =
            wider(report->name_width, label_width(row->branch) + label_width(row->name));
        columns->width = wider(columns->width, label_width(cell_text(report, columns, row)));
    }
    for (struct column *column = columns; column < columns + count; column++) {
        for (; *title_text(report, column, column->title_lines); column->title_lines++)
            column->width = wider(column->width, label_width(buffer_text(&report->cell)));
        struct row_list list = rows_with_metric(report, column);
        for (size_t i = 0; i < list.count; i++)
            column->width =
                wider(column->width, label_width(cell_text(report, column, list.rows[i])));
    }
}

static void add_flags(struct report *report, const tmr_profile_node *node) {
    for (const struct note *note = node->notes; note; note = note->next) {
        if (note->type == NOTE_FLAG) {
            buffer_add(new_cell(report), "  ");
            utf8_add_printable(&report->cell, note->name);
            add_styled(report, YELLOW, buffer_text(&report->cell));
        }
    }
}

static const char *name_style(const struct row *row) {
    if (!row->node)
        return DIM;
    return strcmp(row->node->kind, KIND_REGION) == 0 ? "" : CYAN;
}

static void add_cell(struct report *report, const struct column *column, const char *style,
                     const char *text) {
    buffer_repeat(&report->line, ' ', GAP + column->width - label_width(text));
    add_styled(report, style, text);
}

/* They all end on the same line. */
static void print_titles(struct report *report, const struct column *columns, size_t count) {
    size_t lines = 1;
    for (const struct column *column = columns; column < columns + count; column++)
        lines = wider(lines, column->title_lines);
    for (; lines > 0; lines--) {
        const char *name = lines == 1 ? "region" : "";
        add_styled(report, BOLD, name);
        buffer_repeat(&report->line, ' ', report->name_width - strlen(name));
        for (const struct column *column = columns; column < columns + count; column++)
            add_cell(report, column, BOLD,
                     lines > column->title_lines
                         ? ""
                         : title_text(report, column, column->title_lines - lines));
        end_line(report);
    }
}

static void print_row(struct report *report, const struct row *row, const struct column *columns,
                      size_t count) {
    add_styled(report, DIM, row->branch);
    add_styled(report, name_style(row), row->name);
    buffer_repeat(&report->line, ' ',
                  report->name_width - label_width(row->branch) - label_width(row->name));
    for (const struct column *column = columns; column < columns + count; column++)
        add_cell(report, column,
                 row->node && column_cell_stands_out(column, row->node) ? BOLD YELLOW : "",
                 cell_text(report, column, row));
    if (row->node && columns->type == COLUMN_LAPS)
        add_flags(report, row->node);
    end_line(report);
}

/* Those with a value in these columns, and the way to them. */
static struct row_list rows_to_show(struct report *report, const struct column *columns,
                                    size_t count) {
    struct row_list shown = {report->room_for_rows};
    for (const struct column *column = columns; column < columns + count; column++) {
        struct row_list list = rows_with_metric(report, column);
        for (size_t i = 0; i < list.count; i++)
            if (!list.rows[i]->shown && *cell_text(report, column, list.rows[i]))
                rows_show(&shown, list.rows[i]);
    }
    rows_sort(shown);
    return shown;
}

/* Only the first table has every row. */
static void print_table(struct report *report, const struct column *columns, size_t count) {
    end_line(report);
    print_titles(report, columns, count);
    if (columns->type == COLUMN_LAPS) {
        for (const struct row *row = report->rows; row; row = row->next)
            print_row(report, row, columns, count);
        return;
    }
    struct row_list shown = rows_to_show(report, columns, count);
    for (size_t i = 0; i < shown.count; i++) {
        print_row(report, shown.rows[i], columns, count);
        shown.rows[i]->shown = false;
    }
}

/* A table takes as many columns as fit the page, and keeps those of one metric together. */
static void print_tables(struct report *report, const struct column *columns, size_t count) {
    while (count > 0) {
        size_t width =
            report->name_width + (columns->type == COLUMN_LAPS ? report->flags_width : 0);
        size_t taken = 0;
        for (; taken < count; taken++) {
            const struct profile_metric *before = taken > 0 ? columns[taken - 1].metric : NULL;
            width += GAP + columns[taken].width;
            if (width > report->page_width && before && before != columns[taken].metric)
                break;
        }
        print_table(report, columns, taken);
        columns += taken;
        count -= taken;
    }
}

/* ---- Around the tables ---- */

static void print_title(struct report *report) {
    const json_t *process = profile_process(report->profile);
    const char *host = json_string_value(json_object_get(process, "host"));
    struct buffer command = {0};
    profile_add_command(&command, report->profile);
    buffer_add(new_cell(report), "tmr:");
    label_add(&report->cell, command.length > 0 ? buffer_text(&command) : " ", false, WIDEST_LABEL);
    add_styled(report, BOLD, buffer_text(&report->cell));
    buffer_release(&command);
    if (profile_process_count(report->profile) > 1) {
        quantity_add_count(new_cell(report), profile_process_count(report->profile));
        buffer_add(&report->cell, " processes");
    } else {
        buffer_format(new_cell(report), "pid %.0f on ",
                      json_number_value(json_object_get(process, "pid")));
        utf8_add_printable(&report->cell, host ? host : "");
    }
    if (!profile_is_complete(report->profile))
        buffer_add(&report->cell, ", a snapshot");
    if (report->options.subtitle) {
        buffer_add(&report->cell, ", ");
        utf8_add_printable(&report->cell, report->options.subtitle);
    }
    if (host)
        buffer_format(&report->line, report->colour ? DIM "  (%s)" PLAIN : "  (%s)",
                      buffer_text(&report->cell));
    end_line(report);
}

static void print_late_rank(struct report *report) {
    struct late_rank late = mpi_find_late_rank(report->profile->root);
    if (!late.where)
        return;
    buffer_format(new_cell(report), "rank %u is late", late.rank);
    add_styled(report, BOLD YELLOW, buffer_text(&report->cell));
    buffer_add(&report->line, ": each other rank waits ");
    quantity_add_in_prose(&report->line, late.others_wait, "ns", report->unicode);
    buffer_add(&report->line, " in MPI, and it only ");
    quantity_add_in_prose(&report->line, late.its_wait, "ns", report->unicode);
    buffer_add(&report->line, "; the longest wait is in ");
    label_add(&report->line, late.where->label, false, WIDEST_LABEL);
    end_line(report);
}

static void print_mpi(struct report *report) {
    double share = mpi_share_of_time(report->profile);
    if (!(share > 0))
        return;
    end_line(report);
    if (share <= 1)
        buffer_format(&report->line, "MPI's calls take %.1f%% of the time", 100 * share);
    else
        buffer_format(&report->line, "on average, %.1f threads of a rank are in MPI's calls",
                      share);
    end_line(report);
    print_late_rank(report);
}

static void print_sweep_advice(struct report *report) {
    sweep_advice_add(new_cell(report), report->profile->root, report->unicode);
    if (report->cell.length > 0)
        (void)fprintf(report->stream, "\n%s", buffer_text(&report->cell));
}

static void print_footnote(struct report *report, bool *first, const char *text) {
    if (*first)
        end_line(report);
    *first = false;
    add_styled(report, DIM, text);
    end_line(report);
}

static void print_footnotes(struct report *report, const struct column *columns, size_t count) {
    static const char *const legend[][2] = {
        {FLAG_OPEN, "a lap was still running, and is timed up to the report"},
        {FLAG_UNCLOSED, "a lap was never stopped, and ended with the region or thread around it"},
        {FLAG_PARTIAL, "a sum marked > covers only some of the laps or the work"},
        {"adopted", "launched by a thread with no open region, and put under the main thread's"},
        {"untimed", "some of its laps have no GPU time"},
        {"bad_latency", "some latencies were negative, and are left out"},
        {"idle_in_doubt", "GPU work that was not seen may have run in its idle time"},
        {"uncounted", "some or all of its GPU work has no counters"},
        {"uneven", "its work differed between the passes of its counters"},
        {"mixed", "its counters may include another thread's work"},
        {"distorted", "measuring has changed its time"},
        {"replayed", "some times are from the counters' own clock, and have no latency"},
        {"estimated", "some of its GPU numbers are from samples, or are approximate"},
        {"lost_samples", "some samples of instructions were lost, which may have been its own"},
        {"rounded", "its results vary from launch to launch, so shapes could differ by rounding"},
        {"unsampled", "CPU time of threads whose functions could not be seen"},
        {"multiplexed", "CPU counters took turns, so some are scaled up or missing"},
        {FLAG_BEFORE_RESET, "a lap began before the reset, and is timed from its start"}};
    bool first = true;
    if (report->has_minor_nodes)
        print_footnote(report, &first,
                       "call paths below 1% are not shown; `tmr report` has them all");
    for (const struct column *column = columns; column < columns + count; column++) {
        if (column->statistic == TMR_STAT_THREAD_MAX)
            print_footnote(report, &first,
                           "total and self add up the threads; slowest is one thread's total");
        if (column->statistic == TMR_STAT_PROCESS_MAX)
            print_footnote(report, &first,
                           "min, mean and max are of each process's slowest thread; the other "
                           "metrics add up the processes");
        if (column->type == COLUMN_SELF_SHARE)
            print_footnote(report, &first,
                           "times add up all threads and paths; share is of all self time");
        if (column->type == COLUMN_IMBALANCE)
            print_footnote(report, &first, "imbalance is how far the slowest is above the mean");
    }
    for (size_t i = 0; i < COUNT_OF(legend); i++) {
        const struct row *row = report->rows;
        while (row && !tmr_profile_has_flag(row->node, legend[i][0]))
            row = row->next;
        buffer_format(new_cell(report), "%s: %s", legend[i][0], legend[i][1]);
        if (row)
            print_footnote(report, &first, buffer_text(&report->cell));
    }
}

static void print_diagnostics(struct report *report) {
    const struct profile_diagnostic *entry = report->profile->diagnostics;
    if (entry)
        end_line(report);
    for (; entry; entry = entry->next) {
        add_styled(report, YELLOW, SEVERITY_NAMES[entry->severity]);
        buffer_add(&report->line, ": ");
        utf8_add_printable(&report->line, entry->message);
        if (entry->count > 1) {
            buffer_add(&report->line, " (");
            quantity_add_count(&report->line, entry->count);
            buffer_add(&report->line, " times)");
        }
        end_line(report);
    }
}

bool text_write(const tmr_profile *profile, FILE *stream, struct text_options options) {
    struct report report = {.profile = profile, .stream = stream, .options = options};
    report.end_of_rows = &report.rows;
    fit_to_stream(&report);
    const tmr_profile_node *root = options.root ? options.root : profile->root;
    report.root = root;
    add_rows(&report, root, NULL, 0);
    size_t count = 0;
    struct column *columns = columns_choose(profile, root, options.flat, &count);
    report.rows_by_metric = rows_by_metric(profile, report.rows, &report.arena);
    report.room_for_rows = calloc(report.row_count + 1, sizeof(struct row *));
    report.failed |= !report.rows_by_metric || !report.room_for_rows;
    if (columns && !report.failed)
        measure(&report, columns, count);
    bool ready = columns && !report.failed && !report.cell.failed && !report.indent.failed;
    if (ready) {
        print_title(&report);
        print_tables(&report, columns, count);
        if (!options.subtitle) /* which is of one thread */
            print_mpi(&report);
        print_sweep_advice(&report);
        print_footnotes(&report, columns, count);
        if (options.diagnostics)
            print_diagnostics(&report);
    }
    bool written = ready && !report.line.failed && !report.cell.failed;
    free(columns);
    free(report.room_for_rows);
    arena_release(&report.arena);
    buffer_release(&report.line);
    buffer_release(&report.cell);
    buffer_release(&report.indent);
    return written;
}

bool text_write_whole(const void *profile, FILE *stream) {
    return text_write(profile, stream, (struct text_options){.diagnostics = true});
}

tmr_status tmr_profile_print(const tmr_profile *profile, FILE *stream) {
    GUARD_IO();
    if (!profile || !stream)
        return TMR_INVALID;
    if (!text_write_whole(profile, stream))
        return TMR_NO_MEMORY;
    return fflush(stream) == 0 && !ferror(stream) ? TMR_OK : TMR_IO_ERROR;
}
