/* When the GPU was busy, and who kept it idle, with a fake GPU. */
#include "fake_cuda/traced.h"

#include <tmr/component.h>

static bool is_in_doubt(const tmr_profile *profile, const char *path) {
    return tmr_profile_has_flag(at(profile, path), "idle_in_doubt");
}

/* ---- Busy time, with work at made-up times ---- */

static CUpti_ActivityKernel9 launch_between(const char *name, uint64_t start, uint64_t end) {
    fake_now = start;
    CUpti_ActivityKernel9 kernel = fake_kernel(fake_launch_call(name), name, 0);
    kernel.start = start;
    kernel.end = end;
    return kernel;
}

static void run_between(const char *name, uint64_t start, uint64_t end) {
    CUpti_ActivityKernel9 kernel = launch_between(name, start, end);
    fake_record(&kernel, sizeof kernel);
}

/* The made-up gaps end at the present, so the region must reach further back than they do. */
static void begin_run(void) {
    start_bundle("run", TRACED);
    spin(5 * MS);
}

SCENARIO(overlaps) {
    fake.shuffle_seed = 3;
    begin_run();
    run_between("a", 1000, 1600);
    run_between("b", 1200, 1900);
    run_between("c", 1300, 1600);
    run_between("alone", 2500, 2700);
    fake_context = 2;
    run_between("second device", 1000, 1100);
    run_between("second device", 1150, 1250);
    tmr_pop("run");
}

TEST(work_that_overlaps_on_a_device_shares_each_instant) {
    const tmr_profile *profile = RUN(overlaps)->profile;
    assert_exactly(sum(profile, "run/a", "gpu_busy"), 200 + 50 + 100);
    assert_exactly(sum(profile, "run/b", "gpu_busy"), 50 + 100 + 300);
    assert_exactly(sum(profile, "run/c", "gpu_busy"), 100);
    assert_exactly(sum(profile, "run/alone", "gpu_busy"), 200);
    assert_exactly(sum(profile, "run/second device", "gpu_busy"), 200);
    assert_exactly(sum(profile, "run", "gpu_busy"), 900 + 200 + 200);
    assert_exactly(sum(profile, "run", "gpu_idle"), 600 + 50);
    assert_absent(sum(profile, "run/a", "gpu_idle"));
    assert_false(tmr_profile_has_flag(at(profile, "run"), "partial"));
}

enum {
    KERNELS = 150000, /* more than can wait to be settled */
    HELD = 500
};

static uint64_t draw(uint64_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

/* Each record is held back for a random number of launches. Prints the time that work covers. */
SCENARIO(records_in_any_order) {
    static CUpti_ActivityKernel9 held[HELD];
    const uint64_t first = 1000;
    uint64_t start = first;
    uint64_t end = first;
    uint64_t covered = 0;
    fake.shuffle_seed = 5;
    begin_run();
    for (int i = 0; i < KERNELS; i++, start += draw(2000)) {
        CUpti_ActivityKernel9 *place = &held[draw(HELD)];
        if (place->start)
            fake_record(place, sizeof *place);
        *place = launch_between(i % 2 ? "odd" : "even", start, start + 1 + draw(1500));
        covered += place->end > end ? place->end - (start > end ? start : end) : 0;
        end = place->end > end ? place->end : end;
        if (i % 1000 == 0)
            CHECK(cuptiActivityFlushAll(0) == CUPTI_SUCCESS);
        if (i % 40000 == 0)
            tmr_profile_free(snapshot());
    }
    for (size_t i = 0; i < HELD; i++)
        fake_record(&held[i], sizeof held[i]);
    tmr_pop("run");
    printf("%ju %ju", (uintmax_t)covered, (uintmax_t)(end - first));
}

TEST(busy_and_idle_add_up_to_the_span_however_late_the_records_come) {
    const struct run *run = RUN(records_in_any_order);
    char *rest = NULL;
    double covered = strtod(run->out, &rest);
    assert_near(sum(run->profile, "run", "gpu_busy"), covered, 1e-6);
    assert_exactly(sum(run->profile, "run", "gpu_idle"), strtod(rest, NULL) - covered);
    assert_false(is_in_doubt(run->profile, "run"));
    assert_int_equal(problems(run->profile, NULL), 0);
}

SCENARIO(graph_launches) {
    begin_run();
    CUgraph graph = fake_graph();
    fake_graph_capture(graph, "first");
    fake_graph_capture(graph, "second");
    CUgraphExec executable = fake_graph_instantiate(graph);
    uint64_t began = fake_now;
    for (int i = 0; i < 10; i++) {
        fake_now += 3000;
        IN_REGION("replay", fake_graph_launch(executable, 0));
        fake_graph_wait();
    }
    tmr_pop("run");
    printf("%ju", (uintmax_t)(fake_graphs_end() - began - 3002));
}

TEST(a_graphs_kernels_are_busy_under_its_launch) {
    const struct run *run = RUN(graph_launches);
    assert_exactly(sum(run->profile, "run/replay", "gpu_busy"), 20000);
    assert_exactly(sum(run->profile, "run", "gpu_idle"), strtod(run->out, NULL) - 20000);
}

/* ---- Who is to blame, with work at the present time ---- */

static void launch(void) {
    fake_launch("kernel", 1000);
}

static void begin_live_run(void) {
    fake.clock_runs = true;
    begin_run();
    launch();
}

static void assert_idle_throughout(const tmr_profile *profile, const char *path) {
    assert_near(sum(profile, path, "gpu_idle"), sum(profile, path, "wall_clock"), 0.1);
}

static void assert_hardly_idle(const tmr_profile *profile, const char *path) {
    assert_false(sum(profile, path, "gpu_idle") > 0.1 * sum(profile, path, "wall_clock"));
}

SCENARIO(steps) {
    begin_live_run();
    for (int i = 0; i < 10; i++) {
        IN_REGION("load", spin(10 * MS));
        start_bundle("untraced", "wall_clock");
        spin(5 * MS);
        tmr_pop("untraced");
        start_bundle("compute", TRACED);
        CUpti_ActivityKernel9 kernel = fake_kernel(fake_launch_call("long"), "long", 0);
        uint64_t began = 0;
        CHECK(cuptiGetTimestamp(&began) == CUPTI_SUCCESS);
        kernel.start = began;
        spin(20 * MS);
        CHECK(cuptiGetTimestamp(&kernel.end) == CUPTI_SUCCESS);
        fake_record(&kernel, sizeof kernel);
        tmr_pop("compute");
    }
    IN_REGION("after the last work", spin(5 * MS));
    tmr_pop("run");
}

TEST(a_gap_goes_to_the_regions_that_were_open_in_it_and_not_to_the_next_launch) {
    const tmr_profile *profile = RUN(steps)->profile;
    assert_idle_throughout(profile, "run/load");
    assert_idle_throughout(profile, "run/untraced");
    assert_hardly_idle(profile, "run/compute");
    assert_hardly_idle(profile, "run/after the last work");
}

static void *launch_with_no_region(void *unused) {
    launch();
    return unused;
}

static void *prepare_and_launch(void *unused) {
    start_bundle("worker", TRACED);
    IN_REGION("prepare", spin(50 * MS));
    launch();
    tmr_pop("worker");
    return unused;
}

SCENARIO(other_threads) {
    begin_live_run();
    IN_REGION("join", join(start_thread(prepare_and_launch, NULL)));
    IN_REGION("load", spin(50 * MS));
    IN_REGION("backward", join(start_thread(launch_with_no_region, NULL)));
    tmr_pop("run");
}

TEST(the_thread_that_ends_a_gap_is_blamed_and_borrows_the_main_threads_regions) {
    const tmr_profile *profile = RUN(other_threads)->profile;
    assert_idle_throughout(profile, "worker/prepare");
    assert_false(sum(profile, "run/join", "gpu_idle") >
                 sum(profile, "run/join", "wall_clock") - 45 * MS);
    assert_idle_throughout(profile, "run/load");

    profile = RUN(other_threads, "TMR_ADOPT_MAIN=off", "TMR_COMPONENTS=" TRACED)->profile;
    assert_absent(sum(profile, "run/load", "gpu_idle"));
    assert_between(sum(profile, "(unplaced)", "gpu_idle"), 45 * MS, INFINITY);
}

SCENARIO(time_that_is_left_out) {
    begin_live_run();
    IN_REGION("muted", (tmr_mute(), spin(50 * MS), tmr_unmute()));
    IN_REGION("tool", (spin(50 * MS), tmr_tool_time_add(tmr_here(), (uint64_t)(50 * MS))));
    IN_REGION("program", spin(50 * MS));
    launch();
    tmr_pop("run");
}

TEST(mutes_and_tool_time_are_no_idle_time) {
    const tmr_profile *profile = RUN(time_that_is_left_out)->profile;
    assert_idle_throughout(profile, "run/program");
    assert_false(sum(profile, "run", "gpu_idle") > 1.1 * sum(profile, "run", "wall_clock"));
    assert_between(sum(profile, "run/tool", "gpu_idle"), 0,
                   sum(profile, "run/tool", "wall_clock") + 5 * MS);
}

SCENARIO(gap_between_outermost_regions) {
    fake.clock_runs = true;
    IN_REGION("first", launch());
    spin(50 * MS);
    IN_REGION("second", launch());
}

TEST(time_outside_all_regions_has_a_node_only_if_everything_is_traced) {
    assert_null(find(RUN(gap_between_outermost_regions)->profile, "(unplaced)"));
    const struct run *run = RUN(gap_between_outermost_regions, "TMR_COMPONENTS=" TRACED);
    assert_between(sum(run->profile, "(unplaced)", "gpu_idle"), 45 * MS, INFINITY);
}

SCENARIO(launches_that_are_not_traced) {
    begin_live_run();
    tmr_pop("run");
    start_bundle("plain", "wall_clock");
    launch();
    tmr_push("between");
    spin(20 * MS);
    tmr_pop("between");
    launch();
    tmr_pop("plain");
}

TEST(a_gap_between_launches_that_are_not_traced_is_on_no_node) {
    assert_absent(sum(RUN(launches_that_are_not_traced)->profile, "plain/between", "gpu_idle"));
}

/* A launch would read the clock, which brings the fake GPU's time up to the present. */
static void run_with_no_call(void) {
    uint64_t now = 0;
    CHECK(cuptiGetTimestamp(&now) == CUPTI_SUCCESS);
    CUpti_ActivityKernel9 kernel = fake_kernel(fake_new_correlation(), "stray", 1000);
    fake_record(&kernel, sizeof kernel);
}

SCENARIO(work_whose_calls_were_not_seen) {
    fake.clock_runs = true;
    begin_run();
    run_with_no_call();
    IN_REGION("between", spin(50 * MS));
    run_with_no_call();
    tmr_pop("run");
}

TEST(a_gap_between_work_whose_calls_were_not_seen_goes_to_the_main_threads_regions) {
    const tmr_profile *profile = RUN(work_whose_calls_were_not_seen)->profile;
    assert_exactly(sum(profile, "(unplaced)/stray", "gpu_busy"), 2000);
    assert_idle_throughout(profile, "run/between");
}

static void take_turns(int laps) {
    tmr_bundle *bundles[] = {tmr_bundle_get("short", TRACED), tmr_bundle_get("long", TRACED)};
    for (int i = 0; i < laps; i++) {
        tmr_bundle_start(bundles[i % 2]);
        spin(i % 2 ? 600 : 200);
        tmr_bundle_stop(bundles[i % 2]);
    }
}

SCENARIO(millions_of_laps_in_a_gap) {
    begin_live_run();
    take_turns(200000);
    double before = resident_bytes();
    take_turns(SANITIZED ? 200000 : 2000000);
    printf("%.0f", resident_bytes() - before);
    launch();
    tmr_pop("run");
}

TEST(a_gap_with_millions_of_laps_is_shared_rightly_in_bounded_memory) {
    const struct run *run = RUN(millions_of_laps_in_a_gap);
    assert_idle_throughout(run->profile, "run/short");
    assert_idle_throughout(run->profile, "run/long");
    assert_between(strtod(run->out, NULL), -INFINITY, SANITIZED ? INFINITY : 4 << 20);
}

/* ---- Doubts ---- */

SCENARIO(lost_record) {
    begin_live_run();
    IN_REGION("before", spin(20 * MS));
    launch();
    spin(20 * MS);
    fake_launch_call("dropped");
    fake.dropped = 1;
    IN_REGION("after", spin(20 * MS));
    launch();
    tmr_pop("run");
}

TEST(idle_time_after_a_lost_record_is_in_doubt) {
    const tmr_profile *profile = RUN(lost_record)->profile;
    assert_false(is_in_doubt(profile, "run/before"));
    assert_true(is_in_doubt(profile, "run/after"));
}

SCENARIO(record_that_outlasts_the_wait) {
    begin_run();
    CUpti_ActivityKernel9 late = launch_between("late", 1000, 1000000000);
    for (uint64_t i = 1; i <= KERNELS; i++)
        run_between("other", 1000 + 200 * i, 1100 + 200 * i);
    CHECK(cuptiActivityFlushAll(0) == CUPTI_SUCCESS);
    fake_record(&late, sizeof late);
    tmr_pop("run");
}

TEST(a_record_that_comes_too_late_to_share_its_time_is_flagged) {
    const tmr_profile *profile = RUN(record_that_outlasts_the_wait)->profile;
    assert_true(is_in_doubt(profile, "run"));
    assert_true(tmr_profile_has_flag(at(profile, "run/late"), "partial"));
    assert_near(sum(profile, "run", "gpu_busy") + sum(profile, "run", "gpu_idle"), 1e9 - 1000,
                1e-6);
}

SCENARIO(reset_in_a_gap) {
    begin_live_run();
    spin(20 * MS);
    launch();
    spin(MS);
    tmr_pop("run");
    CHECK(tmr_reset() == TMR_OK);
    begin_run();
    launch();
    IN_REGION("gap", spin(50 * MS));
    launch();
    tmr_pop("run");
}

TEST(after_a_reset_the_span_begins_with_the_next_work) {
    const tmr_profile *profile = RUN(reset_in_a_gap)->profile;
    assert_exactly(sum(profile, "run", "gpu_busy"), 2000);
    assert_idle_throughout(profile, "run/gap");
    assert_between(sum(profile, "run", "gpu_idle"), 0, sum(profile, "run", "wall_clock") - 4 * MS);
}

SCENARIO(reset_while_work_runs) {
    begin_run();
    CUpti_ActivityKernel9 earlier = launch_between("earlier", 1000, 9000);
    fake_now = 2000;
    CHECK(tmr_reset() == TMR_OK);
    run_between("later", 3000, 4000);
    run_between("later", 9500, 10000);
    fake_record(&earlier, sizeof earlier);
    tmr_pop("run");
}

TEST(work_from_before_a_reset_still_keeps_the_device_from_being_idle) {
    const tmr_profile *profile = RUN(reset_while_work_runs)->profile;
    assert_exactly(sum(profile, "run", "gpu_idle"), 500);
    assert_null(find(profile, "run/earlier"));
}

/* By the snapshot, the copy is taken to be one of those that have no record. */
SCENARIO(copy_that_outlasts_a_snapshot) {
    begin_live_run();
    start_bundle("upload", TRACED);
    CUpti_ActivityMemcpy5 copy = {CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_DTOD,
                                  .correlationId = fake_call("cuMemcpyDtoDAsync_v2", NULL, NULL)};
    copy.start = fake_now + 1;
    tmr_pop("upload");
    IN_REGION("compute", (launch(), spin(1100 * MS), launch(), tmr_profile_free(snapshot())));
    copy.end = fake_now;
    fake_record(&copy, sizeof copy);
    tmr_pop("run");
}

TEST(a_late_record_casts_doubt_on_the_regions_that_got_its_time_as_idle) {
    assert_true(is_in_doubt(RUN(copy_that_outlasts_a_snapshot)->profile, "run/compute"));
}

static void *launch_and_take_laps(void *unused) {
    launch();
    for (int i = 0; i < 20000; i++)
        lap("lap");
    launch();
    return unused;
}

SCENARIO(threads_that_end_while_a_kernel_runs) {
    begin_live_run();
    fake_launch_call("persistent");
    double before = resident_bytes();
    for (int i = 0; i < (SANITIZED ? 30 : 200); i++)
        join(start_thread(launch_and_take_laps, NULL));
    printf("%.0f", resident_bytes() - before);
    tmr_pop("run");
}

TEST(threads_that_have_ended_keep_little_memory_while_a_record_is_awaited) {
    const struct run *run = RUN(threads_that_end_while_a_kernel_runs);
    assert_between(strtod(run->out, NULL), -INFINITY, SANITIZED ? INFINITY : 24 << 20);
    assert_true(tmr_profile_has_flag(at(run->profile, "lap"), "estimated"));
}

/* ---- Copies ---- */

static void copy_from(uint8_t memory) {
    CUpti_ActivityMemcpy5 copy = {CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                  memory,
                                  CUPTI_ACTIVITY_MEMORY_KIND_DEVICE,
                                  .start = fake_now,
                                  .end = fake_now + 100,
                                  .correlationId = fake_call("cuMemcpyHtoD_v2", NULL, NULL)};
    fake_record(&copy, sizeof copy);
    fake_now += 100;
}

SCENARIO(copies) {
    IN_REGION("pinned", copy_from(CUPTI_ACTIVITY_MEMORY_KIND_PINNED));
    IN_REGION("both", copy_from(CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE));
    IN_REGION("both", copy_from(CUPTI_ACTIVITY_MEMORY_KIND_PINNED));
    IN_REGION("managed", copy_from(CUPTI_ACTIVITY_MEMORY_KIND_MANAGED));
}

static const char *host_memory(const tmr_profile *profile, const char *region) {
    return tmr_profile_attribute_text(at(profile, text_of("%s/memcpy host to device", region)),
                                      "host_memory");
}

TEST(copies_keep_the_device_busy_and_name_their_host_memory) {
    const tmr_profile *profile = RUN(copies)->profile;
    assert_exactly(sum(profile, "both", "gpu_busy"), 200);
    assert_string_equal(host_memory(profile, "pinned"), "pinned");
    assert_string_equal(host_memory(profile, "both"), "pageable, pinned");
    assert_null(host_memory(profile, "managed"));
}
