/* Launch sweeps and their log, with a fake GPU. */
#include "fake_cuda/fake.h"

#include <tmr/sweep.h>

#define HEADER "kernel,features,device,blocks,threads,milliseconds,spread,status"
#define ON "TMR_SWEEP=on", "TMR_SWEEP_LOG=log.csv"

static char kernel[] = "=kernel<1, \"a\">";
static int launches;
static uint32_t last_threads;

static bool is_case(const char *name) {
    const char *given = getenv("CASE");
    return given && strcmp(given, name) == 0;
}

static int launch(void *context, uint32_t blocks, uint32_t threads) {
    launches++;
    last_threads = threads;
    CHECK(!fake.has_faulted && fake.memory == *(int *)context);
    if (threads == 64 && is_case("failures"))
        return 701;
    fake.has_faulted = threads == 64 && is_case("fault");
    if (is_case("slow"))
        spin(20 * MS);
    if ((uint64_t)blocks * threads < 64)
        fake.milliseconds += 1000;
    // NOLINTNEXTLINE(readability-suspicious-call-argument)
    return (int)cuLaunchKernel((void *)kernel, blocks, 1, 1, threads, 1, 1, 0, NULL, NULL, NULL);
}

static int check(void *context) {
    CHECK(fake.memory == *(int *)context + 1);
    return last_threads != 128;
}

static void reset(void *context) {
    fake.memory = *(int *)context;
}

static void adapt(tmr_sweep *sweep) {
    static const uint32_t fixed[] = {32, 0};
    static const uint32_t listed[] = {3, 50, 0};
    fake.cannot_save = is_case("cannot save") || is_case("own reset");
    fake_context = !is_case("no context");
    sweep->reset = is_case("own reset") ? reset : NULL;
    sweep->check = is_case("failures") ? check : NULL;
    sweep->seconds = is_case("slow") ? 0.05 : 100;
    sweep->thread_counts = is_case("lists") ? fixed : NULL;
    sweep->block_counts = is_case("lists") ? listed : NULL;
    sweep->problem_size = is_case("size") ? 8000 : 0;
    if (is_case("function")) {
        sweep->launch = NULL;
        sweep->function = kernel;
    }
}

SCENARIO(three_calls) {
    int done = 0;
    tmr_sweep sweep = {sizeof sweep,
                       "step",
                       10,
                       256,
                       launch,
                       &done,
                       .features = (const tmr_feature[]){{"static loads", 3}, {NULL}}};
    tmr_launch_shape used = {0};
    tmr_status status = TMR_OK;
    adapt(&sweep);
    start_bundle("outer", "wall_clock, cupti_activity");
    for (; done < 3 && status == TMR_OK; done++) {
        int before = launches;
        fake.capturing = done == 0 && is_case("capture");
        status = tmr_sweep_launch(&sweep, &used);
        CHECK(done == 0 || (done == 1 && is_case("capture")) || launches <= before + 1);
    }
    fake.has_faulted = false;
    tmr_pop("outer");
    printf("%u x %u, memory %d, status %d", used.blocks, used.threads, fake.memory, status);
}

static const char *outcome(const char *name) {
    return RUN(three_calls, ON, text_of("CASE=%s", name))->out;
}

TEST(off_it_is_one_launch_with_the_defaults) {
    assert_string_equal(RUN(three_calls, "TMR_SWEEP_LOG=log.csv")->out,
                        "10 x 256, memory 3, status 0");
    assert_string_equal(RUN(three_calls, ON, "TMR_ENABLED=off")->out,
                        "10 x 256, memory 3, status 0");
    assert_null(read_text("log.csv"));
}

TEST(the_winner_is_found_once_and_the_search_leaves_no_trace_around_it) {
    const struct run *run = RUN(three_calls, ON);
    assert_string_equal(run->out, "64 x 128, memory 3, status 0");
    assert_tallies(3, 3, 0, 0);
    const tmr_profile_node *sweep = at(run->profile, "outer/step");
    assert_exactly(attribute(sweep, "best_blocks"), 64);
    assert_exactly(value(at(run->profile, "outer/step/64 x 128"), "trial_time", TMR_STAT_MEAN), MS);
    assert_true(value(sweep, "tool_time", TMR_STAT_SELF) > 0);
    assert_int_equal(child_count(sweep), 31 * 10 + 1);
    assert_contains(run->err, "306 slower ones");

    const char *log = read_text("log.csv");
    assert_int_equal(occurrences(log, "\n"), 1 + 31 * 10 + 1);
    assert_contains(
        log,
        "\n\"'=kernel<1, \"\"a\"\">\",registers=32 shared_bytes=0 local_bytes=0 constant_bytes=0 "
        "occupancy=0.125 static_loads=3,Fake GPU 0,64,128,1.000000,0.000000,ok\n");
    assert_contains(log, ",1,1,,,pruned\n");
}

TEST(the_space_follows_lists_and_a_problem_size) {
    assert_contains(outcome("lists"), "50 x 32,");
    assert_int_equal(occurrences(read_text("log.csv"), "\n"), 3);
    assert_contains(outcome("size"), "63 x 128,");
    assert_contains(outcome("function"), "64 x 128, memory 3");
    assert_contains(outcome("own reset"), "64 x 128, memory 3");
    assert_contains(outcome("capture"), "64 x 128, memory 3");
}

TEST(failures_and_wrong_results_are_logged_and_never_win) {
    assert_contains(outcome("failures"), "64 x 256, memory 3");
    assert_contains(read_text("log.csv"), ",64,64,,,failed: AN_ERROR (701)\n");
    assert_contains(read_text("log.csv"), ",64,128,,,wrong result\n");
}

TEST(a_fault_ends_the_sweep_with_the_log_intact) {
    assert_contains(outcome("fault"), text_of("status %d", TMR_LAUNCH_FAILED));
    const char *log = read_text("log.csv");
    assert_int_equal(occurrences(log, "faulted: AN_ERROR (700)\n"), 1);
    assert_true(occurrences(log, ",ok\n") > 0 && occurrences(log, ",not tried\n") > 0);
}

TEST(the_budget_ends_a_slow_search) {
    assert_contains(outcome("slow"), "memory 3");
    assert_true(occurrences(read_text("log.csv"), ",not tried\n") > 300);
}

TEST(without_a_way_to_restore_memory_it_says_so_and_launches_once) {
    const char *const cases[][2] = {{"cannot save", "could not be saved"},
                                    {"no context", "cudaSetDevice"}};
    for (size_t i = 0; i < 2; i++) {
        const struct run *run = RUN(three_calls, ON, text_of("CASE=%s", cases[i][0]));
        assert_string_equal(run->out, "10 x 256, memory 3, status 0");
        assert_contains(run->err, cases[i][1]);
    }
}

TEST(processes_append_at_once_under_one_header) {
    struct run *runs[8];
    for (size_t i = 0; i < 8; i++)
        runs[i] = START(three_calls, ON, "TMR_OUTPUT=none", text_of("PMIX_RANK=%zu", i));
    for (size_t i = 0; i < 8; i++)
        succeeded(wait_for(runs[i]));
    assert_int_equal(occurrences(read_text("log.csv"), HEADER), 1);
    assert_int_equal(occurrences(read_text("log.csv"), "\n\"'=kernel"), 8 * 311);
}

TEST(a_file_from_a_spreadsheet_is_continued_in_its_own_manner) {
    const char *const saved[][2] = {
        {"\xef\xbb\xbf" HEADER "\r\nk,,d,1,1,,,ok", "ok\r\n\"'=k"},
        {"\"Kernel\", \"features\",device,blocks,threads,milliseconds,spread,\"status\"",
         "status\"\n\"'=k"},
        {"\xef\xbb\xbf", "\xbf" HEADER "\n\"'=k"}};
    for (size_t i = 0; i < sizeof saved / sizeof saved[0]; i++) {
        write_text("log.csv", saved[i][0]);
        (void)outcome("lists");
        const char *log = read_text("log.csv");
        assert_memory_equal(log, saved[i][0], strlen(saved[i][0]));
        assert_contains(log, saved[i][1]);
        assert_int_equal(occurrences(log, "\r\n"), i == 0 ? 4 : 0);
    }
}

TEST(a_foreign_file_is_left_whole) {
    const char *const files[][2] = {{"kernel;features;device\n", "separator"},
                                    {HEADER ",notes\n", "columns"},
                                    {"\xff\xfek", "UTF-16"}};
    for (size_t i = 0; i < sizeof files / sizeof files[0]; i++) {
        write_text("log.csv", files[i][0]);
        const struct run *run = RUN(three_calls, ON, "CASE=lists");
        assert_contains(run->err, files[i][1]);
        assert_string_equal(read_text("log.csv"), files[i][0]);
        assert_non_null(at(run->profile, "outer/step/50 x 32"));
    }
}
