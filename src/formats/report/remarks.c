#include "formats/report/remarks.h"

#include "formats/json.h"
#include "formats/label.h"
#include "formats/quantity.h"
#include "formats/sweep_advice.h"
#include "profile/mpi_time.h"
#include "profile/processes.h"
#include "profile/view.h"
#include "support/utf8.h"

#include <string.h>

#define STAKE_TITLE "at stake"

enum {
    WIDEST_COMMAND = 56
};

static const char *const LEGEND[][2] = {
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

/* ---- The title ---- */

static void add_origin(struct buffer *text, const tmr_profile *profile, const char *subtitle) {
    const json_t *process = profile_process(profile);
    const char *host = json_string_value(json_object_get(process, "host"));
    if (!host)
        return;
    buffer_add(text, "  (");
    if (profile_process_count(profile) > 1) {
        quantity_add_count(text, profile_process_count(profile));
        buffer_add(text, " processes");
    } else {
        buffer_format(text, "pid %.0f on ", json_number_value(json_object_get(process, "pid")));
        utf8_add_printable(text, host);
    }
    if (!profile_is_complete(profile))
        buffer_add(text, ", a snapshot");
    if (subtitle) {
        buffer_add(text, ", ");
        utf8_add_printable(text, subtitle);
    }
    buffer_add(text, ")");
}

void print_title(struct page *page, const tmr_profile *profile, const char *subtitle) {
    struct buffer command = {0};
    profile_add_command(&command, profile);
    buffer_add(page_new_cell(page), "tmr:");
    label_add(&page->cell, command.length > 0 ? buffer_text(&command) : " ", false,
              page->width / 2 < WIDEST_COMMAND ? page->width / 2 : WIDEST_COMMAND);
    buffer_release(&command);
    page_add(page, BOLD, buffer_text(&page->cell));
    size_t taken = label_width(buffer_text(&page->cell));
    add_origin(page_new_cell(page), profile, subtitle);
    page_add_paragraph(page, taken, DIM, buffer_text(&page->cell));
}

/* ---- Footnotes ---- */

static const char *footnote_on(const struct column *column) {
    if (column->statistic == TMR_STAT_THREAD_MAX)
        return "total and self add up the threads; slowest is one thread's total";
    if (column->statistic == TMR_STAT_PROCESS_MEAN)
        return "min, mean and max are of each process's slowest thread; the other metrics add up "
               "the processes";
    if (column->type == COLUMN_SELF_SHARE)
        return "times add up all threads and paths; share is of all self time";
    if (column->type == COLUMN_IMBALANCE)
        return "imbalance is how far the slowest is above the mean";
    return NULL;
}

static bool shows_capture(const struct table *table) {
    const struct row *row = table->rows.first;
    while (row && !node_is_kind(row->node, "graph"))
        row = row->next;
    return row != NULL;
}

static void print_footnote(struct page *page, size_t lines_before, const char *text) {
    if (page->lines == lines_before)
        page_end_line(page);
    page_add_paragraph(page, 0, DIM, text);
}

void print_footnotes(const struct table *table) {
    struct page *page = table->page;
    size_t lines_before = page->lines;
    for (size_t i = 0; i < table->columns.count; i++)
        if (footnote_on(&table->columns.list[i]))
            print_footnote(page, lines_before, footnote_on(&table->columns.list[i]));
    if (shows_capture(table))
        print_footnote(page, lines_before,
                       "(captured): where a graph's work was captured; it ran in the region above");
    for (size_t i = 0; i < COUNT_OF(LEGEND); i++) {
        buffer_format(page_new_cell(page), "%s: %s", LEGEND[i][0], LEGEND[i][1]);
        if (table_shows_flag(table, LEGEND[i][0]))
            print_footnote(page, lines_before, buffer_text(&page->cell));
    }
}

/* ---- What the profile says ---- */

void print_mpi_share(struct page *page, const tmr_profile *profile) {
    double share = mpi_share_of_time(profile);
    if (!(share > 0))
        return;
    page_end_line(page);
    if (share <= 1)
        buffer_format(page_new_cell(page), "MPI's calls take %.1f%% of the time", 100 * share);
    else
        buffer_format(page_new_cell(page), "on average, %.1f threads of a rank are in MPI's calls",
                      share);
    page_add_paragraph(page, 0, "", buffer_text(&page->cell));
}

void print_findings(struct page *page, const struct findings *findings) {
    if (findings->count == 0)
        return;
    page_end_line(page);
    page_add(page, BOLD, STAKE_TITLE "  finding");
    page_end_line(page);
    size_t indent = strlen(STAKE_TITLE) + COLUMN_GAP;
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->list[i];
        quantity_add(page_new_cell(page), finding->at_stake, "ns", page->unicode);
        size_t width = label_width(buffer_text(&page->cell));
        buffer_repeat(&page->line, ' ',
                      width < strlen(STAKE_TITLE) ? strlen(STAKE_TITLE) - width : 0);
        page_add(page, BOLD, buffer_text(&page->cell));
        buffer_repeat(&page->line, ' ', COLUMN_GAP);
        page_add_paragraph(page, indent, "", finding->evidence);
        buffer_repeat(&page->line, ' ', indent);
        page_add_paragraph(page, indent, CYAN, finding->advice);
    }
}

size_t print_sweep_advice(struct page *page, const tmr_profile *profile, size_t most) {
    struct buffer advice = {0};
    sweep_advice_add(&advice, profile->root, page->unicode);
    page->cell.failed |= advice.failed;
    if (advice.length > 0)
        page_end_line(page);
    size_t count = 0;
    for (char *rest = advice.bytes, *line; (line = strsep(&rest, "\n")) && *line;)
        if (count++ < most)
            page_add_paragraph(page, 0, "", line);
    buffer_release(&advice);
    return count > most ? count - most : 0;
}

size_t print_diagnostics(struct page *page, const tmr_profile *profile, size_t most) {
    const struct profile_diagnostic *entry = profile->diagnostics;
    if (entry)
        page_end_line(page);
    size_t count = 0;
    for (; entry; entry = entry->next) {
        if (count++ >= most)
            continue;
        page_add(page, YELLOW, SEVERITY_NAMES[entry->severity]);
        page_add(page, "", ": ");
        utf8_add_printable(page_new_cell(page), entry->message);
        if (entry->count > 1) {
            buffer_add(&page->cell, " (");
            quantity_add_count(&page->cell, entry->count);
            buffer_add(&page->cell, " times)");
        }
        page_add_paragraph(page, strlen(SEVERITY_NAMES[entry->severity]) + strlen(": "), "",
                           buffer_text(&page->cell));
    }
    return count > most ? count - most : 0;
}
