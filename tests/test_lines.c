/* cupti_pc_sampling, with a fake GPU that has real cubins of fake_cuda/specimens.cu. */
#include "fake_cuda/traced.h"

#define SAMPLED TRACED ", cupti_pc_sampling"
#define IN_SAMPLED(label, statement) (start_bundle(label, SAMPLED), (statement), tmr_pop(label))

enum {
    WITH_LINES = 1,
    SHIFTED,
    BARE,
    LINKED,
    INSTRUCTION_BYTES = 16
};

static void start(void) {
    lap_of(tmr_bundle_get("start", SAMPLED));
    fake_load(WITH_LINES, "with_lines");
    fake_load(SHIFTED, "shifted");
    fake_load(BARE, "bare");
    fake_load(LINKED, "linked");
}

static double samples(const tmr_profile *profile, const char *path) {
    return sum(profile, path, "gpu_samples");
}

/* ---- Lines ---- */

static void sample_each_instruction(uint32_t module, const char *function) {
    for (uint64_t i = 0; i < 16; i++)
        fake_stall(module, function, i * INSTRUCTION_BYTES, "selected", 1);
}

SCENARIO(every_instruction) {
    start();
    IN_SAMPLED("run", (fake_launch("first", 10), fake_launch("second", 10)));
    sample_each_instruction(WITH_LINES, "first");
    sample_each_instruction(WITH_LINES, "second");
    fake_unload(SHIFTED);
    fake_stall(SHIFTED, "second", 0, "long_scoreboard", 100);
    fake_stall(SHIFTED, "second", 0, "long_scoreboard_not_issued", 90);
    fake_stall(SHIFTED, "second", 0, "barrier", 20);
    fake_stall(SHIFTED, "second", 0, "of_a_later_chip", 3);
}

TEST(samples_go_to_the_lines_of_their_own_module_and_function) {
    const struct run *run = RUN(every_instruction);
    const tmr_profile *profile = run->profile;
    assert_int_equal(problems(profile, NULL), 0);
    assert_exactly(samples(profile, "run/first"), 16);
    assert_true(samples(profile, "run/first/specimens.cu:12") > 0);
    assert_true(samples(profile, "run/first/specimens.cu:8") > 0);

    /* Neither the toolkit's header with atomicAdd(), nor any line of the other kernel. */
    assert_true(samples(profile, "run/second/specimens.cu:16") > 0);
    for (const tmr_profile_node *node = tmr_profile_first_child(at(profile, "run/second")); node;
         node = tmr_profile_next_sibling(node)) {
        assert_string_equal(tmr_profile_kind(node), "line");
        assert_between(fmod(attribute(node, "line"), 1000), 15, 17);
    }

    const char *shifted = "run/second/specimens.cu:1015";
    assert_exactly(samples(profile, shifted), 123);
    assert_exactly(sum(profile, shifted, "stall_memory"), 100);
    assert_exactly(sum(profile, shifted, "stall_barrier"), 20);
    assert_exactly(sum(profile, shifted, "stall_other"), 3);
    assert_exactly(sum(profile, "run", "stall_none"), 32);
    assert_false(tmr_profile_has_flag(at(profile, "run"), "estimated"));
    assert_false(tmr_profile_has_flag(at(profile, "run"), "partial"));
    assert_contains(run->err, "waiting for memory  81%");
    assert_string_equal(tmr_profile_attribute_text(at(profile, shifted), "file"),
                        SOURCE_FOLDER "/tests/fake_cuda/specimens.cu");
}

SCENARIO(no_lines) {
    start();
    IN_SAMPLED("run", fake_launch("first", 10));
    for (uint32_t i = 1; i <= 5000; i++)
        fake_stall(getenv("UNKNOWN") ? 0 : BARE, "first", (uint64_t)i * INSTRUCTION_BYTES,
                   "barrier", i);
}

TEST(without_lines_the_hottest_offsets_show_and_one_message_says_why) {
    const char *const cases[][2] = {{"UNKNOWN", "-lineinfo"}, {"UNKNOWN=1", "loaded before"}};
    for (size_t i = 0; i < 2; i++) {
        const struct run *run = RUN(no_lines, cases[i][0]);
        assert_contains(run->err, cases[i][1]);
        assert_int_equal(problems(run->profile, NULL), 1);
        assert_exactly(sum(run->profile, "run/first", "stall_barrier"), 5000.0 * 5001 / 2);
        assert_int_equal(child_count(at(run->profile, "run/first")), 5);
        assert_exactly(samples(run->profile, "run/first/+0x13880"), 5000);
    }
}

/* ---- Sharing ---- */

SCENARIO(three_regions) {
    start();
    fake.holds_samples = getenv("LATE");
    IN_SAMPLED("a", fake_launch("first", 1000));
    fake_stall(WITH_LINES, "first", 0, "selected", 100);
    tmr_profile_free(snapshot());
    IN_SAMPLED("b", (fake_launch("first", 1000), fake_launch("first", 2000)));
    IN_REGION("not sampled", fake_launch("first", 4000));
    fake_stall(WITH_LINES, "first", 0, "selected", 700);
    CHECK(fake.context_waits == 0);
}

TEST(regions_share_a_kernels_samples_by_time_however_late_they_come) {
    for (const char *const *late = (const char *[]){"LATE", "LATE=1", NULL}; *late; late++) {
        const tmr_profile *profile = RUN(three_regions, *late)->profile;
        assert_near(samples(profile, "a/first/specimens.cu:11"), 100, 1e-9);
        assert_near(samples(profile, "b/first/specimens.cu:11"), 300, 1e-9);
        assert_absent(value(at(profile, "not sampled"), "gpu_samples", TMR_STAT_SUM));
        assert_true(tmr_profile_has_flag(at(profile, "b"), "estimated"));
        assert_true(tmr_profile_has_flag(at(profile, "b/first/specimens.cu:11"), "estimated"));
    }
}

SCENARIO(snapshot_in_a_kernel) {
    start();
    IN_SAMPLED("a", fake_launch("first", 1000));
    fake_stall(WITH_LINES, "first", 0, "selected", 900);
    tmr_profile_free(snapshot());
    IN_SAMPLED("b", fake_launch("first", 9000));
    fake_stall(WITH_LINES, "first", 0, "selected", 100);
}

TEST(a_region_that_got_anothers_samples_early_is_flagged) {
    const tmr_profile *profile = RUN(snapshot_in_a_kernel)->profile;
    assert_exactly(samples(profile, "a") + samples(profile, "b"), 1000);
    assert_true(tmr_profile_has_flag(at(profile, "a/first"), "estimated"));
}

SCENARIO(other_ways_to_run) {
    start();
    CUgraph graph = fake_graph();
    (void)fake_graph_capture(graph, "second");
    IN_SAMPLED("run",
               (fake_launch("first", 10), fake_graph_launch(fake_graph_instantiate(graph), 0)));
    fake_graph_wait();
    fake_stall(LINKED, "second", 0, "selected", 5);
    fake_stall(LINKED, "helper", 0, "selected", 7);
    fake_stall(LINKED, "talks", 0, "selected", 9);
}

TEST(graphs_count_and_a_function_goes_below_the_kernels_that_call_it) {
    const tmr_profile *profile = RUN(other_ways_to_run)->profile;
    assert_exactly(samples(profile, "run/second"), 5);
    assert_exactly(samples(profile, "run/first/helper"), 7);
    assert_between(attribute(tmr_profile_first_child(at(profile, "run/first/helper")), "line"), 7,
                   8);
    assert_exactly(samples(profile, "(unplaced)/talks"), 9);
}

/* ---- What goes missing ---- */

SCENARIO(two_rounds) {
    start();
    fake.holds_samples = true;
    IN_SAMPLED("run", fake_launch("first", 10));
    fake_stall(WITH_LINES, "first", 0, "selected", 1000);
    fake.samples_overflow = getenv("OVERFLOW");
    if (getenv("OVERFLOW"))
        tmr_profile_free(snapshot());
    else if (getenv("NEW_CONTEXT"))
        fake_end_context();
    else
        CHECK(tmr_reset() == TMR_OK);
    IN_SAMPLED("run", fake_launch("first", 10));
    fake_stall(WITH_LINES, "first", 0, "selected", 1);
}

TEST(sampling_goes_on_after_a_reset_a_new_context_and_an_overflow_which_is_flagged) {
    assert_exactly(samples(RUN(two_rounds)->profile, "run"), 1);
    assert_exactly(samples(RUN(two_rounds, "NEW_CONTEXT=1")->profile, "run"), 1001);
    const struct run *run = RUN(two_rounds, "OVERFLOW=1");
    assert_exactly(samples(run->profile, "run"), 1);
    assert_true(tmr_profile_has_flag(at(run->profile, "run/first"), "lost_samples"));
    assert_true(tmr_profile_has_flag(at(run->profile, "run"), "partial"));
    assert_contains(run->err, "raise TMR_GPU_SAMPLE_INTERVAL");
}

SCENARIO(second_context) {
    start();
    IN_SAMPLED("sampled", fake_launch("first", 10));
    fake_context = 3;
    IN_SAMPLED("refused", fake_launch("first", 1000));
    fake_stall(WITH_LINES, "first", 0, "selected", 8);
}

TEST(a_context_that_is_refused_takes_no_share) {
    const tmr_profile *profile = RUN(second_context)->profile;
    assert_exactly(samples(profile, "sampled"), 8);
    assert_absent(value(at(profile, "refused"), "gpu_samples", TMR_STAT_SUM));
    assert_int_equal(problems(profile, "gpu_lines_unavailable"), 1);
}

SCENARIO(unavailable) {
    fake.counters_result =
        getenv("FORBIDDEN") ? CUPTI_ERROR_INSUFFICIENT_PRIVILEGES : CUPTI_SUCCESS;
    fake.cupti_version = getenv("OLD") ? 24 : 0;
    for (int i = 0; i < 2; i++) {
        start_bundle("run", getenv("COUNTERS") ? SAMPLED ", cupti_perfworks" : SAMPLED);
        fake_launch("first", 10);
        tmr_pop("run");
    }
}

TEST(when_sampling_cannot_start_one_line_says_why_and_tracing_goes_on) {
    const char *const cases[][2] = {{"FORBIDDEN=1", "may not read GPU counters"},
                                    {"OLD=1", "CUDA 12.8"},
                                    {"COUNTERS=1", "not sampled: the counters are busy"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct run *run = RUN(unavailable, "TMR_REPORT=none", cases[i][0]);
        assert_int_equal(occurrences(run->err, "\n"), 1);
        assert_contains(run->err, cases[i][1]);
        assert_laps(run->profile, "run/first", 2);
        assert_false(tmr_profile_has_flag(at(run->profile, "run"), "partial"));
    }
}
