#include "compare/circumstances.h"
#include "compare/runs.h"
#include "compare/sheet.h"
#include "compare/writers.h"
#include "formats/label.h"
#include "formats/quantity.h"
#include "profile/view.h"
#include "support/largest.h"

#include <math.h>

enum {
    LABEL_WIDTH = 56,
    DEEPEST_INDENT = 16,
    MOST_CAUSES = 5, /* in each direction */
    MOST_TEXTS = 3   /* of one fact on one side */
};

static void add_runs(struct buffer *text, size_t runs) {
    buffer_format(text, "%s %zu runs a side", runs < MOST_RUNS_ADVISED ? "about" : "over", runs);
}

/* ---- The table ---- */

static void add_percent(struct buffer *text, const char *before, double share) {
    if (!isnan(share))
        buffer_format(text, "%s%+.1f%%", before, 100 * share);
}

static void add_noise(struct buffer *text, const struct change *change, bool as_interval) {
    double difference = change_difference(change);
    double noise = change_relative(change, change->noise);
    if (as_interval) {
        add_percent(text, "", change_relative(change, difference - change->noise));
        add_percent(text, " to ", change_relative(change, difference + change->noise));
    } else if (!isnan(noise)) {
        buffer_format(text, "%.1f%%", 100 * noise);
    }
}

static void add_verdict(struct buffer *text, const struct change *change, const struct path *path) {
    if (change->verdict == VERDICT_UNMEASURED)
        buffer_add(text, path->metric ? "not fully measured in both" : "");
    else if (change->is_above_limit && !change->matters)
        buffer_add(text, "above the limit, but too small to fail");
    else
        buffer_add(text, change_in_a_word(change, path));
    if (change->verdict == VERDICT_UNSETTLED) {
        buffer_add(text, ", needs ");
        add_runs(text, change->runs_needed);
    }
    if (change->verdict == VERDICT_UNSURE)
        buffer_add(text, " (noise unknown)");
    if (change->at_equal_pace.growth != 0) {
        add_percent(text, ", ", change->at_equal_pace.growth - change->at_equal_pace.noise);
        add_percent(text, " to ", change->at_equal_pace.growth + change->at_equal_pace.noise);
        buffer_add(text, " at equal pace");
    }
    if (change->steady.view != STEADY_NONE) {
        add_percent(text, ", ", change->steady.growth);
        buffer_add(text, change->steady.view == STEADY_LAP_FOR_LAP
                             ? " lap for lap"
                             : " without each side's slowest lap");
    }
    if (path->metric && change->old.is_present &&
        change->new.is_present &&round(change->old.laps) != round(change->new.laps))
        buffer_format(text, ", %.0f laps before and %.0f now", round(change->old.laps),
                      round(change->new.laps));
    if (change_fails(change))
        buffer_add(text, "  FAIL");
}

/* The paths that are shown, in order. */
struct rows {
    const struct path **paths;
    struct short_label *labels;
    size_t count;
};

static void add_row(struct sheet *sheet, const struct comparison *comparison,
                    const struct path *path, const struct short_label *label) {
    const struct change *change = change_on(comparison, path);
    buffer_repeat(&sheet->text, ' ', LABEL_WIDTH - label->width);
    buffer_add(&sheet->text, label->text);
    sheet_end_cell(sheet);
    const double figures[] = {change->old.mean, change->new.mean};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        if (path->metric && !isnan(figures[i]))
            quantity_add(&sheet->text, figures[i], path->metric->unit, false);
        sheet_end_cell(sheet);
    }
    add_percent(&sheet->text, "", change_relative(change, change_difference(change)));
    sheet_end_cell(sheet);
    add_noise(&sheet->text, change, comparison_has_runs(comparison));
    sheet_end_cell(sheet);
    add_verdict(&sheet->text, change, path);
    sheet_end_cell(sheet);
}

static void list_rows(struct rows *rows, const struct comparison *comparison,
                      const struct path *parent, size_t depth) {
    size_t indent = 2 * (depth < DEEPEST_INDENT ? depth : DEEPEST_INDENT);
    FOR_EACH_CHILD(path, parent) {
        if (path->node.hidden)
            continue;
        if (path->metric || !comparison->has_chosen_metric) {
            rows->paths[rows->count] = path;
            rows->labels[rows->count++] = (struct short_label){
                path->node.label, node_has_signature(&path->node), LABEL_WIDTH - indent};
        }
        list_rows(rows, comparison, path, depth + 1);
    }
}

/* False if memory runs out. */
static bool add_rows(struct sheet *sheet, const struct comparison *comparison) {
    size_t most = comparison->paths.count + 1;
    struct arena arena = {0};
    struct rows rows = {ARENA_ARRAY(&arena, const struct path *, most),
                        ARENA_ARRAY(&arena, struct short_label, most)};
    bool whole = rows.paths && rows.labels;
    if (whole)
        list_rows(&rows, comparison, path_of(comparison->paths.tree->root), 0);
    whole = whole && labels_shorten(rows.labels, rows.count, &arena);
    for (size_t i = 0; whole && i < rows.count; i++)
        add_row(sheet, comparison, rows.paths[i], &rows.labels[i]);
    arena_release(&arena);
    return whole;
}

static void print_table(struct sheet *sheet, const struct comparison *comparison) {
    const char *const titles[] = {
        "region", "old", "new", "change", comparison_has_runs(comparison) ? "interval" : "noise",
        ""};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        sheet_add_cell(sheet, titles[i]);
    if (!add_rows(sheet, comparison))
        sheet->text.failed = true;
    sheet_end_table(sheet, "lrrrrl");
}

/* ---- Circumstances ---- */

static void add_texts(struct sheet *sheet, const json_t *texts) {
    for (size_t i = 0; i < json_array_size(texts) && i < MOST_TEXTS; i++) {
        buffer_add(&sheet->text, i ? "; " : "");
        label_add(&sheet->text, json_string_value(json_array_get(texts, i)), false, LABEL_WIDTH);
    }
    buffer_add(&sheet->text, json_array_size(texts) > MOST_TEXTS ? "; ..." : "");
    buffer_add(&sheet->text, json_array_size(texts) == 0 ? "(none)" : "");
    sheet_end_cell(sheet);
}

static void print_circumstances(struct sheet *sheet, const struct comparison *comparison) {
    json_t *differences = circumstances_that_differ(comparison);
    sheet->text.failed |= !differences;
    if (json_object_size(differences) > 0) {
        sheet_add_cell(sheet, "the runs differ in");
        sheet_add_cell(sheet, "old");
        sheet_add_cell(sheet, "new");
        const char *name;
        json_t *sides;
        json_object_foreach(differences, name, sides) {
            sheet_add_cell(sheet, name);
            add_texts(sheet, json_object_get(sides, "old"));
            add_texts(sheet, json_object_get(sides, "new"));
        }
        sheet_end_table(sheet, "lll");
    }
    json_decref(differences);
}

/* ---- Conclusions ---- */

static void print_cause(struct sheet *sheet, const struct change *change, const struct path *path) {
    double difference = change_estimate(change);
    buffer_add(&sheet->text, "cause: ");
    path_add_name(&sheet->text, path);
    buffer_add(&sheet->text, difference > 0 ? ", +" : ", -");
    quantity_add_in_prose(&sheet->text, fabs(difference), path->metric->unit, false);
    add_percent(&sheet->text, ", ", change_relative(change, difference));
    if (change->at_equal_pace.growth != 0)
        buffer_add(&sheet->text, " at equal pace, if most other parts of the run have not changed");
    if (!change_is_compared(change))
        buffer_format(&sheet->text, " (%s)", change_in_a_word(change, path));
    sheet_end_sentence(sheet);
}

/* The largest first. The sign chooses growth or shrinking. */
static void print_causes(struct sheet *sheet, const struct comparison *comparison, double sign) {
    struct sized_item room[MOST_CAUSES + 1];
    struct largest largest = {room, MOST_CAUSES};
    size_t smaller = 0;
    FOR_EACH_PATH(path, &comparison->paths) {
        double size = sign * change_estimate(change_on(comparison, path));
        if (change_on(comparison, path)->is_cause && size > 0 &&
            largest_offer(&largest, path, size))
            smaller++;
    }
    for (size_t i = 0; i < largest.count; i++)
        print_cause(sheet, change_on(comparison, largest.items[i].item), largest.items[i].item);
    if (smaller > 0) {
        buffer_format(&sheet->text, "and %zu smaller ones", smaller);
        sheet_end_sentence(sheet);
    }
}

static void print_unsettled(struct sheet *sheet, const struct comparison *comparison) {
    const struct change *largest = NULL;
    size_t count = 0;
    FOR_EACH_PATH(path, &comparison->paths) {
        const struct change *change = change_on(comparison, path);
        if (change->verdict != VERDICT_UNSETTLED || !change->matters)
            continue;
        count++;
        if (!largest || change->new.mean > largest->new.mean)
            largest = change;
    }
    if (!largest)
        return;
    buffer_format(&sheet->text,
                  count == 1 ? "%zu node is unsettled, and needs "
                             : "%zu nodes are unsettled; the largest needs ",
                  count);
    add_runs(&sheet->text, largest->runs_needed);
    sheet_end_sentence(sheet);
}

static void print_conclusions(struct sheet *sheet, const struct comparison *comparison) {
    if (comparison->failures > 0)
        buffer_format(&sheet->text, "%zu %s grown by more than %g%%", comparison->failures,
                      comparison->failures == 1 ? "node has" : "nodes have",
                      100 * comparison->limit);
    else if (isfinite(comparison->limit))
        buffer_format(&sheet->text, "no node is shown to have grown by more than %g%%",
                      100 * comparison->limit);
    if (isfinite(comparison->limit))
        sheet_end_sentence(sheet);
    print_causes(sheet, comparison, 1);
    print_causes(sheet, comparison, -1);
    print_unsettled(sheet, comparison);
    if (comparison_has_runs(comparison))
        buffer_format(&sheet->text,
                      "means of %zu old and %zu new runs; the intervals hold together with 95%% "
                      "confidence",
                      comparison->old.count, comparison->new.count);
    else
        buffer_add(&sheet->text, "one run a side cannot show how much runs differ by chance; "
                                 "tmr diff OLD... --vs NEW... takes several");
    sheet_end_sentence(sheet);
}

/* ---- Whole texts ---- */

bool comparison_write_text(const void *comparison, FILE *stream) {
    struct sheet sheet = {stream};
    print_table(&sheet, comparison);
    print_circumstances(&sheet, comparison);
    print_conclusions(&sheet, comparison);
    return sheet_end(&sheet);
}

/* A page is read from its top, and a terminal from its bottom. */
bool comparison_write_markdown(const void *comparison, FILE *stream) {
    struct sheet sheet = {stream, .is_markdown = true};
    print_conclusions(&sheet, comparison);
    print_circumstances(&sheet, comparison);
    print_table(&sheet, comparison);
    return sheet_end(&sheet);
}

bool comparison_write_conclusions(const void *comparison, FILE *stream) {
    struct sheet sheet = {stream};
    print_conclusions(&sheet, comparison);
    return sheet_end(&sheet);
}
