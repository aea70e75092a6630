/* The web page shows any profile, so the paths become one, with their verdicts as attributes. */
#include "compare/circumstances.h"
#include "compare/writers.h"
#include "formats/html/html.h"
#include "profile/processes.h"

#include <math.h>

static bool add_attribute(tmr_profile *tree, struct path *path, const char *name,
                          const char *text) {
    return notes_add(&path->node.notes, &(struct note){.type = NOTE_TEXT, name, text},
                     &tree->arena);
}

static bool describe_path(const struct comparison *comparison, struct path *path) {
    tmr_profile *tree = comparison->paths.tree;
    const struct change *change = change_on(comparison, path);
    char noise[32];
    (void)snprintf(noise, sizeof noise, "%.1f%%", 100 * change_relative(change, change->noise));
    char paced[32];
    (void)snprintf(paced, sizeof paced, "%+.1f%%", 100 * change->at_equal_pace.growth);
    return add_attribute(tree, path, "verdict", change_in_a_word(change, path)) &&
           (change->at_equal_pace.growth == 0 ||
            add_attribute(tree, path, "at equal pace", paced)) &&
           (isnan(change_relative(change, change->noise)) ||
            add_attribute(tree, path, "noise", noise)) &&
           (!change_fails(change) || notes_add_flag(&path->node.notes, "fails", &tree->arena)) &&
           (!change->is_cause || notes_add_flag(&path->node.notes, "cause", &tree->arena));
}

static json_t *describe_runs(const struct comparison *comparison) {
    const tmr_profile *new = comparison->paths.runs[comparison->new.first].profile;
    json_t *command = json_object_get(profile_process(new), "command");
    return json_pack("{s{sO*} s{sI sI so}}", "process", "command", command, "comparison",
                     "old_runs", (json_int_t)comparison->old.count, "new_runs",
                     (json_int_t)comparison->new.count, "differences",
                     circumstances_that_differ(comparison));
}

/* Each run's warnings hold for the comparison too. */
static bool add_diagnostics(const struct paths *paths) {
    bool added = true;
    for (const struct run *run = paths->runs; run < paths->runs + paths->run_count; run++) {
        if (!profile_is_complete(run->profile))
            added &=
                json_object_set_new(profile_process(paths->tree), "complete", json_false()) == 0;
        for (const struct profile_diagnostic *entry = run->profile->diagnostics; entry;
             entry = entry->next)
            added &= profile_add_diagnostic(paths->tree, entry);
    }
    return added;
}

bool comparison_write_page(const void *subject, FILE *stream) {
    const struct comparison *comparison = subject;
    tmr_profile *tree = comparison->paths.tree;
    for (size_t i = 0; i < MOST_COMPARED_METRICS && comparison->old_metrics[i]; i++)
        profile_list_metric(tree, comparison->old_metrics[i]);
    profile_list_metric(tree, comparison->percent);
    json_decref(tree->description);
    bool whole =
        (tree->description = describe_runs(comparison)) && add_diagnostics(&comparison->paths);
    FOR_EACH_PATH(path, &comparison->paths)
        whole = whole && describe_path(comparison, path);
    return whole && html_write(tree, stream);
}
