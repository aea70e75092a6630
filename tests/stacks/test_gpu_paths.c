/* GPU calls below the code that makes them, with a fake GPU in a library of its own. */
#include "fake_cuda/fake.h"
#include "work.h"

#include <unistd.h>

#define WITH_PATHS "wall_clock, cupti_activity, gpu_call_paths"
#define WITH_STACKS WITH_PATHS ", cpu_sampling"

const char *reason_to_skip(void) {
    return HAS_LIBDW ? NULL : "lines need libdw";
}

static const char *below_line(const char *functions, int line, const char *rest) {
    return text_of("%s/test_gpu_paths.c:%d%s", functions, line, rest);
}

enum {
    LAUNCH_LINE = __LINE__ + 6,
    WAIT_LINE = __LINE__ + 9,
    ALLOCATION_LINE
};

APART void launch(void) {
    fake_launch("kernel", 1000);
}

APART void fetch(void) {
    fake_call("cuCtxSynchronize_v2", NULL, NULL);
    fake_call("cuMemAlloc_v2", &(cuMemAlloc_v2_params){&(CUdeviceptr){FAKE_DEVICE_0}, 64}, NULL);
}

APART void forward(void) {
    launch();
    launch();
}

APART void step(void) {
    forward();
    launch();
    fetch();
}

/* ---- Calls ---- */

SCENARIO(calls) {
    start_bundle("run", WITH_PATHS);
    step();
    tmr_pop("run");
    start_bundle("plain", "wall_clock, cupti_activity");
    step();
    tmr_pop("plain");
}

TEST(launches_waits_and_allocations_go_below_their_lines_where_that_is_asked_for) {
    const tmr_profile *profile = RUN(calls)->profile;
    assert_laps(profile, below_line("run/step/forward/launch", LAUNCH_LINE, "/kernel"), 2);
    assert_laps(profile, below_line("run/step/launch", LAUNCH_LINE, "/kernel"), 1);
    assert_string_equal(
        tmr_profile_kind(at(profile, below_line("run/step/launch", LAUNCH_LINE, ""))), "line");
    assert_exactly(sum(profile, "run/step/forward", "gpu_time"), 2000);
    assert_between(sum(profile, below_line("run/step/fetch", WAIT_LINE, ""), "gpu_wait"), 0,
                   INFINITY);
    assert_exactly(sum(profile, below_line("run/step/fetch", ALLOCATION_LINE, ""), "gpu_allocated"),
                   64);
    assert_false(tmr_profile_has_flag(at(profile, "run"), "partial"));
    assert_laps(profile, "plain/kernel", 3);
}

TEST(kernels_go_to_their_last_caller_that_has_room) {
    const tmr_profile *profile = RUN(calls, "TMR_MAX_FUNCTIONS=1")->profile;
    assert_laps(profile, "run/step/kernel", 3);
    assert_laps(profile, "plain/kernel", 3);
}

/* Named as nvcc names them. */
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
APART void __device_stub__Z5scalev(void) {
    fake_launch("scale", 1000);
}

APART void scale(void) {
    __device_stub__Z5scalev();
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

enum {
    SCALE_LINE = __LINE__ + 5
};

SCENARIO(stubs) {
    start_bundle("run", WITH_PATHS);
    scale();
    tmr_pop("run");
}

TEST(the_stubs_of_a_launch_are_left_out) {
    assert_laps(RUN(stubs)->profile, below_line("run", SCALE_LINE, "/scale"), 1);
}

SCENARIO(counters) {
    start_bundle("run", WITH_PATHS ", cupti_perfworks");
    step();
    tmr_pop("run");
}

TEST(counters_land_on_the_nodes_that_have_the_times) {
    const tmr_profile *profile =
        RUN(counters, "TMR_GPU_METRICS=dram__bytes_read.sum", "TMR_GPU_PER_KERNEL=on")->profile;
    const char *kernel = below_line("run/step/forward/launch", LAUNCH_LINE, "/kernel");
    assert_laps(profile, kernel, 2);
    assert_exactly(sum(profile, kernel, "dram__bytes_read.sum"), 2);
    assert_null(find(profile, "run/kernel"));
}

APART void record_graph(CUgraph graph) {
    fake_graph_capture(graph, "captured");
}

APART void replay(CUgraphExec executable) {
    fake_graph_launch(executable, 1);
    fake_graph_wait();
}

SCENARIO(graphs) {
    start_bundle("run", WITH_PATHS);
    CUgraph graph = fake_graph();
    record_graph(graph);
    replay(fake_graph_instantiate(graph));
    tmr_pop("run");
}

TEST(a_graphs_kernels_keep_the_path_of_their_capture) {
    const tmr_profile *profile = RUN(graphs)->profile;
    const tmr_profile_node *line = tmr_profile_first_child(at(profile, "run/replay"));
    const tmr_profile_node *capture = find_below(line, "record_graph");
    assert_non_null(capture);
    assert_non_null(find_below(tmr_profile_first_child(capture), "captured"));
}

/* ---- Idle time ---- */

APART void prepare(double milliseconds) {
    for (double end = now_ns() + milliseconds * MS; now_ns() < end;)
        for (volatile int i = 0; i < 2000; i = i + 1)
            ;
}

APART void tokenize(double milliseconds) {
    prepare(milliseconds);
}

APART void shuffle(double milliseconds) {
    prepare(milliseconds);
}

APART void load_data(void) {
    CHECK(usleep(40000) == 0);
}

/* The GPU is busy meanwhile. */
APART void overlap(double milliseconds) {
    fake_launch("long kernel", (uint64_t)(milliseconds * MS));
    prepare(milliseconds);
}

static void begin_live_run(void) {
    fake.clock_runs = true;
    start_bundle("run", WITH_STACKS);
    launch();
}

SCENARIO(long_gaps) {
    begin_live_run();
    for (int i = 0; i < 12; i++) {
        overlap(20);
        tokenize(40);
        load_data();
        launch();
    }
    tmr_pop("run");
}

SCENARIO(short_gaps) {
    begin_live_run();
    for (int i = 0; i < 6000; i++) {
        overlap(0.2);
        launch();
        tokenize(0.3);
        shuffle(0.1);
        launch();
    }
    tmr_pop("run");
}

SCENARIO(tiny_gaps) {
    begin_live_run();
    for (int i = 0; i < 200000; i++)
        fake_launch("kernel", 100);
    tmr_pop("run");
}

static double idle_share(const tmr_profile *profile, const char *path) {
    double idle = sum(profile, path, "gpu_idle");
    return isnan(idle) ? 0 : idle / sum(profile, "run", "gpu_idle");
}

TEST(a_gap_goes_to_the_functions_that_ran_or_waited_in_it) {
    if (SANITIZED)
        skip();
    const char *const shares[] = {"TMR_GPU_TIMED_SHARE=100%", "TMR_GPU_TIMED_SHARE=10%"};
    for (size_t i = 0; i < 2; i++) {
        const tmr_profile *profile = RUN(long_gaps, shares[i])->profile;
        assert_between(idle_share(profile, "run/tokenize"), 0.35, 0.65);
        assert_between(idle_share(profile, "run/load_data"), 0.35, 0.65);
        assert_between(idle_share(profile, "run/overlap"), 0, 0.1);
    }
}

TEST(gaps_that_are_shorter_than_the_samples_interval_are_right_on_average) {
    if (SANITIZED)
        skip();
    const tmr_profile *profile = RUN(short_gaps)->profile;
    assert_between(idle_share(profile, "run/tokenize"), 0.55, 0.9);
    assert_between(idle_share(profile, "run/shuffle"), 0.1, 0.4);
    assert_between(idle_share(profile, "run/overlap"), 0, 0.15);
}

TEST(so_are_gaps_that_are_shorter_than_a_sample_takes) {
    if (SANITIZED)
        skip();
    const tmr_profile *profile = RUN(tiny_gaps)->profile;
    assert_between(idle_share(profile, "run/fake_launch"), 0.7, 1);
}
