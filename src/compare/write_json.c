#include "compare/circumstances.h"
#include "compare/writers.h"

static void put_truth(struct json_stream *out, const char *key, bool truth) {
    put_key(out, key);
    put_json(out, json_boolean(truth));
}

static void put_files(struct json_stream *out, const char *key, const struct paths *paths,
                      struct group group) {
    put_key(out, key);
    open_with(out, "[");
    for (size_t run = group.first; run < group.first + group.count; run++)
        put_text(out, paths->runs[run].name);
    close_with(out, "]");
}

static void put_change(struct json_stream *out, const struct change *change,
                       const struct path *path) {
    double difference = change_difference(change);
    begin_line(out, 2);
    open_with(out, "{");
    path_put_members(out, path);
    put_known_number(out, "old", change->old.mean);
    put_known_number(out, "new", change->new.mean);
    put_known_number(out, "change", change_relative(change, difference));
    put_known_number(out, "noise", change_relative(change, change->noise));
    if (change->at_equal_pace.growth != 0) {
        put_number_member(out, "change_at_equal_pace", change->at_equal_pace.growth);
        put_known_number(out, "noise_at_equal_pace", change->at_equal_pace.noise);
    }
    put_text_member(out, "verdict", change_in_a_word(change, path));
    if (change->verdict == VERDICT_UNSETTLED)
        put_number_member(out, "runs_needed", (double)change->runs_needed);
    put_truth(out, "fails", change_fails(change));
    put_truth(out, "cause", change->is_cause);
    close_with(out, "}");
}

static void put_changes(struct json_stream *out, const struct comparison *comparison,
                        const struct path *parent) {
    FOR_EACH_CHILD(path, parent) {
        if (path->node.hidden)
            continue;
        put_change(out, change_on(comparison, path), path);
        put_changes(out, comparison, path);
    }
}

bool comparison_write_json(const void *subject, FILE *stream) {
    const struct comparison *comparison = subject;
    struct json_stream out = {stream};
    open_with(&out, "{");
    put_text_member(&out, "format", "tmr-diff");
    put_number_member(&out, "version", 1);
    put_files(&out, "old", &comparison->paths, comparison->old);
    put_files(&out, "new", &comparison->paths, comparison->new);
    put_known_number(&out, "limit", comparison->limit);
    put_number_member(&out, "failures", (double)comparison->failures);
    begin_line(&out, 1);
    put_key(&out, "differences");
    put_new_json(&out, circumstances_that_differ(comparison));
    begin_line(&out, 1);
    put_key(&out, "nodes");
    open_with(&out, "[");
    put_changes(&out, comparison, path_of(comparison->paths.tree->root));
    close_with(&out, "]}\n");
    return json_stream_end(&out);
}
