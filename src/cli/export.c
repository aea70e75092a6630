/* tmr export: a profile in another tool's format. */
#include "cli/cli.h"
#include "formats/exports/exports.h"
#include "formats/html/html.h"

#include <string.h>

static const char *format, *output, *metric;

static const struct flag flags[] = {
    {"format", 'f', "FORMAT", "html, hatchet, folded or csv; by default, the output's extension",
     &format},
    {"output", 'o', "FILE", "standard output by default", &output},
    {"metric", 'm', "NAME", "for folded stacks; by default sampled_time, wall_clock or the first",
     &metric},
    {NULL}};

static bool write_page(const void *subject, FILE *stream) {
    return html_write_run(((const struct export *)subject)->profile, stream);
}

static const struct profile_metric *metric_for_stacks(const tmr_profile *profile) {
    /* By name, since a tool may have sorted the file's keys. */
    const struct profile_metric *chosen =
        metric ? metric_named(profile, metric) : profile_find_metric(profile, "sampled_time");
    if (!chosen)
        chosen = profile_find_metric(profile, "wall_clock");
    for (size_t i = 0; !chosen && i < profile->listed_count; i++)
        if (profile->metrics[i]->kind != TMR_GAUGE)
            chosen = profile->metrics[i];
    if (!chosen || chosen->kind == TMR_GAUGE)
        die("folded stacks need a metric that adds up, and %s",
            chosen ? "this one is a gauge" : "the profile has none");
    return chosen;
}

static int run(int count, char **files) {
    static const char *const names[] = {"html", "hatchet", "folded", "csv", NULL};
    static file_writer *const writers[] = {write_page, hatchet_write, folded_write, csv_write};
    const char *dot = output ? strrchr(output, '.') : NULL;
    file_writer *write = writers[choose("--format", format || !dot ? format : dot + 1, names)];
    refuse_to_overwrite(output, files[0]);
    struct export export = {load_profile(files[0])};
    if (write == folded_write)
        export.metric = metric_for_stacks(export.profile);
    if (write == hatchet_write && !export.profile->threads)
        caution("%s has no trees of single threads, so time adds up all threads and processes",
                input_name(files[0]));
    write_output(output, write, &export);
    for (const struct profile_diagnostic *entry = export.profile->diagnostics;
         entry && write != write_page; entry = entry->next)
        caution("%s: %s", input_name(files[0]), entry->message);
    tmr_profile_free(export.profile);
    return 0;
}

const struct verb export_verb = {
    "export",
    "FILE",
    "write a profile as a web page, or for Hatchet, flame graphs or spreadsheets",
    "  tmr export run.json -o run.html\n"
    "  tmr export --format hatchet run.json -o hatchet.json\n"
    "  tmr export --format folded --metric gpu_time run.json | flamegraph.pl > gpu.svg\n",
    flags,
    1,
    1,
    false,
    run};
