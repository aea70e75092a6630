#include "compare/scaling.h"

#include "compare/sheet.h"
#include "formats/quantity.h"
#include "profile/processes.h"

#include <math.h>
#include <stdlib.h>

/* On the most ranks, against what the fewest promise. */
struct loss {
    const struct path *path;
    double efficiency; /* NaN if the path is missing from either */
    double lost, lost_itself;
};

static double ranks_of(const struct scaling *scaling, size_t run) {
    return (double)profile_process_count(scaling->paths.runs[run].profile);
}

static double ranks_at(const struct scaling *scaling, size_t step) {
    return ranks_of(scaling, scaling->steps[step].first);
}

static double figure_at(const struct scaling *scaling, const struct path *path, size_t step) {
    struct figure figure = path_figure(&scaling->paths, path, scaling->steps[step]);
    return figure.is_partial ? NAN : figure.mean;
}

bool scaling_prepare(struct scaling *scaling) {
    struct paths *paths = &scaling->paths;
    scaling->steps = arena_allocate(&paths->tree->arena, paths->run_count * sizeof(struct group),
                                    _Alignof(struct group));
    if (!scaling->steps)
        return false;
    for (size_t run = 0; run < paths->run_count; run++) {
        if (run == 0 || ranks_of(scaling, run) != ranks_of(scaling, run - 1))
            scaling->steps[scaling->step_count++].first = run;
        scaling->steps[scaling->step_count - 1].count++;
    }
    bool whole = true;
    FOR_EACH_PATH(path, paths)
        whole &= path_set_sum(paths, path, path->metric,
                              figure_at(scaling, path, scaling->step_count - 1));
    return whole;
}

/* ---- Ranking ---- */

/* A path that the fewest ranks do not need is all loss. */
static double ideal_of(const struct scaling *scaling, const struct path *path) {
    if (!path_figure(&scaling->paths, path, scaling->steps[0]).is_present)
        return 0;
    double speedup = ranks_at(scaling, scaling->step_count - 1) / ranks_at(scaling, 0);
    return figure_at(scaling, path, 0) / (scaling->is_weak ? 1 : speedup);
}

static struct loss loss_of(const struct scaling *scaling, const struct path *path) {
    double ideal = ideal_of(scaling, path);
    double real = figure_at(scaling, path, scaling->step_count - 1);
    return (struct loss){path, ideal > 0 && real > 0 ? ideal / real : NAN, real - ideal};
}

/* By what it loses itself, or else the outermost region would always be the worst. */
static int worst_first(const void *left, const void *right) {
    const struct loss *a = left;
    const struct loss *b = right;
    if (a->lost_itself != b->lost_itself)
        return a->lost_itself < b->lost_itself ? 1 : -1;
    return a->path->number > b->path->number ? 1 : -1;
}

static void add_losses(struct scaling *scaling, const struct path *parent) {
    FOR_EACH_CHILD(path, parent) {
        if (path->node.hidden)
            continue;
        struct loss loss = loss_of(scaling, path);
        loss.lost_itself = loss.lost;
        FOR_EACH_CHILD(child, path) {
            double below = loss_of(scaling, child).lost;
            loss.lost_itself -= isnan(below) ? 0 : below;
        }
        /* The children's slowest ranks may be different ones, whose times add up to too much. */
        loss.lost_itself = fmax(0, loss.lost_itself);
        if (!isnan(loss.lost))
            scaling->losses[scaling->loss_count++] = loss;
        add_losses(scaling, path);
    }
}

bool scaling_rank(struct scaling *scaling) {
    struct paths *paths = &scaling->paths;
    scaling->losses = arena_allocate(&paths->tree->arena, (paths->count + 1) * sizeof(struct loss),
                                     _Alignof(struct loss));
    if (!scaling->losses)
        return false;
    add_losses(scaling, path_of(paths->tree->root));
    qsort(scaling->losses, scaling->loss_count, sizeof(struct loss), worst_first);
    if (scaling->most_rows && scaling->loss_count > scaling->most_rows)
        scaling->loss_count = scaling->most_rows;
    return true;
}

/* ---- Writing ---- */

static void add_quantity(struct sheet *sheet, double number, const struct path *path) {
    if (!isnan(number))
        quantity_add(&sheet->text, number, path->metric->unit, false);
    sheet_end_cell(sheet);
}

static void add_row(struct sheet *sheet, const struct scaling *scaling, const struct loss *loss) {
    path_add_name(&sheet->text, loss->path);
    sheet_end_cell(sheet);
    for (size_t step = 0; step < scaling->step_count; step++)
        add_quantity(sheet, figure_at(scaling, loss->path, step), loss->path);
    if (!isnan(loss->efficiency))
        buffer_format(&sheet->text, "%.0f%%", 100 * loss->efficiency);
    sheet_end_cell(sheet);
    add_quantity(sheet, loss->lost, loss->path);
    add_quantity(sheet, loss->lost_itself, loss->path);
}

static bool write_sheet(const struct scaling *scaling, struct sheet *sheet) {
    static const char *const titles[] = {"efficiency", "lost", "lost itself"};
    sheet_add_cell(sheet, "region");
    for (size_t step = 0; step < scaling->step_count; step++) {
        double ranks = ranks_at(scaling, step);
        buffer_format(&sheet->text, "%.0f rank%s", ranks, ranks == 1 ? "" : "s");
        sheet_end_cell(sheet);
    }
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        sheet_add_cell(sheet, titles[i]);
    for (size_t i = 0; i < scaling->loss_count; i++)
        add_row(sheet, scaling, &scaling->losses[i]);
    buffer_add(&sheet->text, "l");
    buffer_repeat(&sheet->text, 'r', scaling->step_count + COUNT_OF(titles));
    if (!sheet->text.failed)
        sheet_end_table(sheet, buffer_text(&sheet->text));
    buffer_truncate(&sheet->text, 0);
    buffer_format(&sheet->text, "the slowest rank's time; lost is that on %.0f ranks beyond %s",
                  ranks_at(scaling, scaling->step_count - 1),
                  scaling->is_weak ? "the first column's"
                                   : "a perfect speedup (if the problem grew too, give --weak)");
    sheet_end_sentence(sheet);
    return sheet_end(sheet);
}

bool scaling_write_text(const void *scaling, FILE *stream) {
    return write_sheet(scaling, &(struct sheet){stream});
}

bool scaling_write_markdown(const void *scaling, FILE *stream) {
    return write_sheet(scaling, &(struct sheet){stream, .is_markdown = true});
}

static void put_loss(struct json_stream *out, const struct scaling *scaling,
                     const struct loss *loss) {
    begin_line(out, 2);
    open_with(out, "{");
    path_put_members(out, loss->path);
    put_key(out, "figures");
    open_with(out, "[");
    for (size_t step = 0; step < scaling->step_count; step++) {
        double figure = figure_at(scaling, loss->path, step);
        put_new_json(out, isfinite(figure) ? json_real(figure) : json_null());
    }
    close_with(out, "]");
    put_known_number(out, "efficiency", loss->efficiency);
    put_known_number(out, "lost", loss->lost);
    put_known_number(out, "lost_itself", loss->lost_itself);
    close_with(out, "}");
}

bool scaling_write_json(const void *subject, FILE *stream) {
    const struct scaling *scaling = subject;
    struct json_stream out = {stream};
    open_with(&out, "{");
    put_text_member(&out, "format", "tmr-scaling");
    put_number_member(&out, "version", 1);
    put_text_member(&out, "scaling", scaling->is_weak ? "weak" : "strong");
    put_key(&out, "ranks");
    open_with(&out, "[");
    for (size_t step = 0; step < scaling->step_count; step++)
        put_number(&out, ranks_at(scaling, step));
    close_with(&out, "]");
    put_key(&out, "nodes");
    open_with(&out, "[");
    for (size_t i = 0; i < scaling->loss_count; i++)
        put_loss(&out, scaling, &scaling->losses[i]);
    close_with(&out, "]}\n");
    return json_stream_end(&out);
}
