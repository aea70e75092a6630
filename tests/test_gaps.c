/* A gap where a metric has no value: it shows nowhere, but makes a merged sum partial. */
#include "harness.h"

#include <tmr/transport.h>

#define COMMAND BUILD_FOLDER "/src/tmr"

/* As RECORD says: a "gap", a "value" or "nothing". */
static void record(void) {
    TMR_SCOPE("outer");
    TMR_SCOPE("inner");
    tmr_metric *moved =
        tmr_metric_get("moved", "bytes", getenv("INCLUSIVE") ? TMR_INCLUSIVE : TMR_EXCLUSIVE);
    const char *what = getenv("RECORD");
    if (what && strcmp(what, "gap") == 0)
        tmr_node_record_gap(tmr_here(), moved);
    if (what && strcmp(what, "value") == 0)
        tmr_node_record(tmr_here(), moved, 100);
}

SCENARIO(one_process) {
    record();
}

static void write_parts(const char *kind) {
    static const char *const parts[] = {"gap", "value", "nothing"};
    for (size_t i = 0; i < 3; i++)
        RUN(one_process, text_of("RECORD=%s", parts[i]), text_of("TMR_OUTPUT=%s.json", parts[i]),
            kind);
}

static const char *output_of(const char *arguments) {
    // NOLINTNEXTLINE(cert-env33-c): the shell redirects the output
    assert_int_equal(system(text_of("%s '%s' %s >output", EMULATOR, COMMAND, arguments)), 0);
    return read_text("output");
}

static void assert_partial(const tmr_profile *profile, const char *path, bool partial) {
    assert_exactly(value(at(profile, path), "moved", TMR_STAT_SUM), 100);
    assert_int_equal(tmr_profile_has_flag(at(profile, path), "partial"), partial);
}

static const tmr_profile *merged(const char *files) {
    output_of(text_of("merge %s", files));
    return load("output");
}

TEST(a_gap_and_a_value_merge_as_partial) {
    write_parts("INCLUSIVE");
    output_of("merge -o gaps.json nothing.json gap.json gap.json");
    static const char *const merges[] = {"gap.json value.json", "value.json gap.json",
                                         "gaps.json value.json"};
    for (size_t i = 0; i < 3; i++) {
        assert_partial(merged(merges[i]), "outer", true);
        assert_partial(merged(merges[i]), "outer/inner", true);
    }
    assert_partial(merged("nothing.json value.json"), "outer/inner", false);
    write_parts("INCLUSIVE=1");
    assert_partial(merged("gap.json value.json"), "outer/inner", true);
}

TEST(a_gap_alone_shows_nowhere) {
    write_parts("INCLUSIVE");
    output_of("merge -o gaps.json gap.json gap.json");
    static const char *const verbs[] = {"report", "report --flat", "export -f csv",
                                        "export -f hatchet", "diff nothing.json"};
    for (size_t i = 0; i < 10; i++) {
        const char *file = i % 2 ? "gap.json" : "gaps.json";
        const char *output = output_of(text_of("%s %s", verbs[i / 2], file));
        assert_contains(output, "inner");
        assert_true(!strstr(output, "moved") && !strstr(output, "partial"));
        assert_null(tmr_profile_metric(load(file), 1, NULL, NULL));
        assert_absent(value(at(load(file), "outer"), "moved", TMR_STAT_SUM));
    }
}

SCENARIO(gap_on_another_path) {
    record();
    TMR_SCOPE("inner");
    tmr_node_record_gap(tmr_here(), tmr_metric_get("moved", "bytes", TMR_EXCLUSIVE));
}

TEST(a_hot_spot_with_a_gap_on_one_path_is_partial) {
    RUN(gap_on_another_path, "RECORD=value", "TMR_OUTPUT=run.json");
    assert_contains(output_of("report --flat run.json"), ">100 B    partial");
}

/* The ranks run one after the other, so rank 1's messages wait in a file, and it is told at once
 * that all went well. */
static int send_bytes(void *wire, int rank, const void *bytes, int count) {
    return rank == 0 && fwrite(bytes, (size_t)count, 1, wire) != 1;
}

static int receive_bytes(void *wire, int rank, void *bytes, int count) {
    memset(bytes, 0, (size_t)count);
    return rank == 1 && fread(bytes, (size_t)count, 1, wire) != 1;
}

SCENARIO(one_rank) {
    int rank = getenv("SENDS") != NULL;
    FILE *wire = fopen("wire", rank ? "w" : "r");
    record();
    tmr_transport_ transport = {sizeof transport, wire, rank, 2, rank, send_bytes, receive_bytes};
    CHECK(tmr_reduce_(&transport, "job.json") == TMR_OK && fclose(wire) == 0);
}

TEST(a_gap_survives_the_reduction_over_ranks) {
    for (int gap_is_sent = 0; gap_is_sent <= 1; gap_is_sent++) {
        RUN(one_rank, "SENDS=1", gap_is_sent ? "RECORD=gap" : "RECORD=value");
        RUN(one_rank, gap_is_sent ? "RECORD=value" : "RECORD=gap");
        assert_partial(load("job.json"), "outer", true);
        assert_partial(load("job.json"), "outer/inner", true);
    }
}
