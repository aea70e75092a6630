#include "formats/text.h"

#include "formats/label.h"
#include "formats/quantity.h"
#include "formats/report/column_choice.h"
#include "formats/report/names.h"
#include "formats/report/remarks.h"
#include "formats/report/selection.h"
#include "profile/gather.h"
#include "profile/processes.h"
#include "support/guard.h"
#include "support/sizes.h"

#include <stdlib.h>

enum {
    WIDEST_NAME_IN_WHOLE_REPORT = 56,
    ROOMY_NAMES = 54,
    WIDTH_OF_THREE_COLUMNS = 34,
    FEWEST_ROWS = 8,
    ROWS_BEFORE_REMARKS = 24, /* with fewer, some messages make room */
    WORTH_FOLDING = 50        /* numbered siblings */
};

struct report {
    const tmr_profile *profile;
    struct text_options options;
    struct page page;
    struct arena arena;
    struct gathered gathered;
    struct findings findings;
    struct entries entries;
    size_t all_rows;     /* before any are gathered or left out */
    size_t most_remarks; /* of each kind */
};

/* What a short report lacks. */
struct omissions {
    size_t rows, columns, messages;
};

/* ---- The last lines ---- */

static void print_folding_hint(struct report *report) {
    const tmr_profile_node *node = report->gathered.foldable;
    const struct note *members =
        node ? notes_find(node->notes, NOTE_NUMBER, ATTRIBUTE_GATHERED) : NULL;
    if (!members || members->number < WORTH_FOLDING)
        return;
    struct buffer *text = page_new_cell(&report->page);
    buffer_add(text, "`tmr run --fold` or TMR_FOLD=on would make the ");
    quantity_add_count(text, (uint64_t)members->number);
    buffer_add(text, " regions \"");
    label_add(text, node->label, false, LABEL_IN_MESSAGE / 2);
    buffer_add(text, "\" laps of one, in far less memory");
    page_add_paragraph(&report->page, 0, DIM, buffer_text(text));
}

static void add_omission(struct buffer *text, size_t count, const char *noun) {
    if (count == 0)
        return;
    buffer_add(text, text->length > 0 ? ", " : "");
    quantity_add_count(text, count);
    buffer_format(text, " more %s%s", noun, count == 1 ? "" : "s");
}

static void print_way_to_more(struct report *report, struct omissions omissions) {
    struct page *page = &report->page;
    if (omissions.rows + omissions.columns + omissions.messages == 0)
        return;
    page_end_line(page);
    if (omissions.rows > 0)
        print_folding_hint(report);
    struct buffer *text = page_new_cell(page);
    add_omission(text, omissions.rows, "row");
    add_omission(text, omissions.columns, "column");
    add_omission(text, omissions.messages, "message");
    buffer_add(text, ": `tmr report --all FILE`, or `tmr export FILE -o page.html`");
    page_add_paragraph(page, 0, DIM, buffer_text(text));
}

/* ---- One layout ---- */

static size_t claim_of_names(size_t page_width) {
    size_t for_columns = smaller(WIDTH_OF_THREE_COLUMNS, page_width / 2);
    return smaller(ROOMY_NAMES, page_width - for_columns);
}

/* The columns get what the names can spare, and then the names get what is left. */
static bool fit_into_one_table(struct table *table, bool is_cut, size_t *dropped) {
    struct page *page = table->page;
    size_t room = page->width - table->flags_width;
    if (!names_give(&table->rows, claim_of_names(page->width), true, page->unicode))
        return false;
    *dropped = columns_keep_best(&table->columns, &table->rows,
                                 room - smaller(room, names_width(&table->rows)), is_cut);
    for (size_t i = 0; i < table->columns.count; i++)
        room -= smaller(room, COLUMN_GAP + table->columns.list[i].width);
    return names_give(&table->rows, room, true, page->unicode);
}

static bool lay_out(struct report *report, struct table *table, struct omissions *omissions) {
    const struct text_options *options = &report->options;
    bool is_cut = false;
    for (const struct entry *entry = report->entries.first; entry < report->entries.end; entry++)
        is_cut |= !entry->is_hidden && (!entry->is_kept || entry->is_link);
    if (!rows_make(&table->rows, &report->entries, (double)profile_process_count(report->profile),
                   is_cut && !options->is_sorted) ||
        !columns_make(&table->columns, report->profile, report->entries.first, options->is_flat,
                      options->statistics) ||
        !table_measure(table, report->profile))
        return false;
    omissions->rows = report->all_rows;
    for (const struct row *row = table->rows.first; row; row = row->next)
        omissions->rows -= row->entry != NULL;
    if (options->one_table)
        return fit_into_one_table(table, is_cut, &omissions->columns);
    return names_give(&table->rows, smaller(report->page.width / 2, WIDEST_NAME_IN_WHOLE_REPORT),
                      false, report->page.unicode);
}

/* Of the entries that are kept. */
static bool print(struct report *report, bool is_draft) {
    const struct text_options *options = &report->options;
    struct page *page = &report->page;
    page->is_draft = is_draft;
    page->lines = 0;
    struct table table = {page, .is_brief = options->one_table,
                          .has_whole_names = options->whole_names};
    struct omissions omissions = {0};
    bool printed = lay_out(report, &table, &omissions);
    if (printed) {
        print_title(page, report->profile, options->thread);
        printed = table_print(&table, options->one_table);
    }
    if (printed) {
        size_t most_remarks = report->most_remarks;
        print_footnotes(&table);
        if (options->diagnostics)
            omissions.messages += print_diagnostics(page, report->profile, most_remarks);
        if (options->findings) {
            print_mpi_share(page, report->profile);
            omissions.messages += print_sweep_advice(page, report->profile, most_remarks);
        }
        print_findings(page, &report->findings);
        print_way_to_more(report, omissions);
    }
    free(table.columns.list);
    rows_release(&table.rows);
    return printed;
}

/* ---- Making it fit ---- */

static bool take_tree(struct report *report, const tmr_profile_node *root) {
    free(report->entries.first);
    report->entries = (struct entries){0};
    if (!entries_make(&report->entries, root))
        return false;
    selection_keep_all(&report->entries);
    return true;
}

static bool fits(struct report *report) {
    size_t most = report->options.most_lines;
    return report->entries.visible <= most && print(report, true) && report->page.lines <= most;
}

/* The remarks depend on the rows, so their length is found by trying. */
static bool shorten(struct report *report) {
    const struct text_options *options = &report->options;
    if (!options->root && !take_tree(report, report->gathered.root))
        return false;
    if (fits(report))
        return true;
    if (!selection_weigh(&report->entries, &report->findings, options->is_flat))
        return false;
    report->most_remarks = options->most_lines / 4;
    for (size_t most_rows = options->most_lines;;) {
        size_t rows = selection_keep_largest(&report->entries, most_rows);
        if (!print(report, true))
            return false;
        size_t excess = report->page.lines - smaller(report->page.lines, options->most_lines);
        if (excess == 0 || most_rows == FEWEST_ROWS)
            return true;
        if (rows < ROWS_BEFORE_REMARKS + excess && report->most_remarks > 1)
            report->most_remarks--;
        else
            most_rows = rows > FEWEST_ROWS + excess ? rows - excess : FEWEST_ROWS;
    }
}

static bool prepare(struct report *report) {
    const tmr_profile *profile = report->profile;
    const struct text_options *options = &report->options;
    if (options->findings && !(gather_siblings(profile, profile->root, &report->gathered) &&
                               findings_find(&report->findings, profile, report->gathered.root,
                                             &report->arena, report->page.unicode)))
        return false;
    if (options->most_lines == 0) /* only the findings' words are needed then */
        gathered_release(&report->gathered);
    if (!take_tree(report, options->root ? options->root : profile->root))
        return false;
    report->all_rows = report->entries.visible;
    return options->most_lines == 0 || fits(report) || shorten(report);
}

bool text_write(const tmr_profile *profile, FILE *stream, struct text_options options) {
    struct report report = {profile, options, page_begin(stream), .most_remarks = SIZE_MAX};
    bool written = prepare(&report) && print(&report, false);
    free(report.entries.first);
    gathered_release(&report.gathered);
    arena_release(&report.arena);
    return page_end(&report.page) && written;
}

bool text_write_whole(const void *profile, FILE *stream) {
    return text_write(profile, stream,
                      (struct text_options){.diagnostics = true, .findings = true});
}

tmr_status tmr_profile_print(const tmr_profile *profile, FILE *stream) {
    GUARD_IO();
    if (!profile || !stream)
        return TMR_INVALID;
    if (!text_write_whole(profile, stream))
        return TMR_NO_MEMORY;
    return fflush(stream) == 0 && !ferror(stream) ? TMR_OK : TMR_IO_ERROR;
}
