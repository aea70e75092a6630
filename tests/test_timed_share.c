/* Timing only a share of the launches, with a fake GPU. A kernel's launches all take the same time
 * here, so its estimate is exact wherever the windows fall. */
#include "fake_cuda/traced.h"

#include <tmr/component.h>

#define TENTH "TMR_GPU_TIMED_SHARE=10%"

enum {
    STEPS = 5000
};

static bool has_flag(const tmr_profile *profile, const char *path, const char *flag) {
    return tmr_profile_has_flag(at(profile, path), flag);
}

static void launch(const char *name, uint64_t nanoseconds) {
    fake_launch(name, nanoseconds);
    spin((double)nanoseconds + 1000);
}

static void upload(size_t bytes) {
    uint32_t correlation =
        fake_call("cuMemcpyHtoD_v2", &(cuMemcpyHtoD_v2_params){.ByteCount = bytes}, NULL);
    CUpti_ActivityMemcpy5 copy = {
        CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_MEMCPY_KIND_HTOD, .bytes = bytes,
        .start = fake_now + 1,      .end = fake_now + 101,           .correlationId = correlation};
    fake_record(&copy, sizeof copy);
}

static void take_steps(int steps) {
    for (int i = 0; i < steps; i++) {
        IN_REGION("host", spin(0.2 * MS));
        IN_REGION("forward", (upload(4), upload(4096), launch("kernel", 1000)));
        IN_REGION("backward", (launch("kernel", 3000), launch("kernel", 3000)));
    }
}

static void begin_run(void) {
    fake.clock_runs = true;
    start_bundle("run", TRACED);
}

SCENARIO(steps) {
    begin_run();
    for (int i = 0; i < 5; i++) {
        take_steps(STEPS / 5);
        tmr_profile_free(snapshot());
    }
    tmr_pop("run");
}

static void assert_steps(const tmr_profile *profile, double steps) {
    assert_laps(profile, "run/forward/kernel", steps);
    assert_laps(profile, "run/backward/kernel", 2 * steps);
    assert_laps(profile, "run/forward/memcpy host to device", 2 * steps);
    assert_exactly(sum(profile, "run/forward/kernel", "gpu_time"), 1000 * steps);
    assert_exactly(sum(profile, "run/backward", "gpu_time"), 6000 * steps);
    assert_exactly(sum(profile, "run/forward", "gpu_bytes"), 4100 * steps);
    assert_near(sum(profile, "run/backward", "gpu_busy"), 6000 * steps, 0.01);
}

TEST(launches_are_counted_exactly_and_their_times_are_scaled_up) {
    const tmr_profile *profile = RUN(steps, TENTH)->profile;
    assert_steps(profile, STEPS);
    assert_exactly(tally("gpu_timed") + tally("gpu_estimated"), 5 * STEPS);
    assert_between(tally("gpu_timed") / (5 * STEPS), 0.01, 0.3);
    assert_true(has_flag(profile, "run/backward/kernel", "estimated"));
    assert_true(has_flag(profile, "run/host", "estimated"));
    assert_true(has_flag(profile, "run", "estimated"));
    assert_false(has_flag(profile, "run", "partial"));
    assert_absent(value(at(profile, "run/backward/kernel"), "gpu_time", TMR_STAT_MAX));
    assert_int_equal(problems(profile, NULL), 0);
}

/* The GPU's clock is made up, so that all gaps are equal however long timing a launch takes. */
SCENARIO(equal_gaps) {
    start_bundle("run", TRACED);
    for (int i = 0; i <= STEPS; i++) {
        fake_now += 101000;
        IN_REGION("host", spin(0.2 * MS));
        fake_launch("kernel", 1000);
    }
    tmr_pop("run");
}

TEST(the_gaps_in_windows_stand_for_the_others) {
    const tmr_profile *profile = RUN(equal_gaps, TENTH)->profile;
    double gaps = STEPS * 0.1 * MS;
    double hold_ups = sum(profile, "run", "wall_clock") - STEPS * 0.2 * MS; /* may be pauses */
    assert_between(sum(profile, "run", "gpu_idle"), 0.99 * gaps, 1.01 * gaps + hold_ups);
    assert_between(sum(profile, "run/host", "gpu_idle"), 0.5 * gaps, INFINITY);
}

static void assert_all_timed(const tmr_profile *profile) {
    assert_steps(profile, STEPS);
    assert_tallies(5 * STEPS, 5 * STEPS, 0, 0);
    assert_false(has_flag(profile, "run", "estimated"));
}

TEST(everything_is_timed_by_default) {
    assert_all_timed(RUN(steps)->profile);
    assert_absent(tally("gpu_estimated"));
}

TEST(the_share_is_ignored_with_a_warning_if_a_log_needs_every_launch) {
    const struct run *run = RUN(steps, TENTH, "TMR_KERNEL_LOG=kernels.txt");
    assert_all_timed(run->profile);
    assert_int_equal(occurrences(run->err, "TMR_GPU_TIMED_SHARE is ignored"), 1);
}

SCENARIO(reset_half_way) {
    begin_run();
    take_steps(1000);
    tmr_pop("run");
    CHECK(tmr_reset() == TMR_OK);
    begin_run();
    take_steps(2000);
    tmr_pop("run");
}

TEST(a_reset_forgets_the_launches_that_were_not_timed_too) {
    assert_steps(RUN(reset_half_way, "TMR_GPU_TIMED_SHARE=0.3")->profile, 2000);
}

static void *launch_many(void *unused) {
    for (int i = 0; i < STEPS; i++) {
        fake_launch("kernel", 1000);
        spin(0.1 * MS);
    }
    return unused;
}

SCENARIO(threads) {
    begin_run();
    pthread_t threads[3];
    for (size_t i = 0; i < 3; i++)
        threads[i] = start_thread(launch_many, NULL);
    for (size_t i = 0; i < 3; i++)
        join(threads[i]);
    tmr_pop("run");
}

TEST(threads_that_meet_a_windows_edge_are_counted_once) {
    const tmr_profile *profile = RUN(threads, TENTH)->profile;
    assert_laps(profile, "run/kernel", 3 * STEPS);
    assert_exactly(sum(profile, "run", "gpu_time"), 3 * STEPS * 1000);
    assert_true(has_flag(profile, "run/kernel", "adopted"));
    assert_null(find(profile, "(unplaced)"));
    assert_int_equal(problems(profile, NULL), 0);
}

/* ---- Where the windows fall ---- */

/* As long as the period of the windows, with a kernel for each tenth. */
SCENARIO(period_of_100_ms) {
    static const char *const names[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    begin_run();
    double began = now_ns();
    for (size_t tenth = 0; tenth < 300; tenth = (size_t)((now_ns() - began) / (10 * MS)))
        launch(names[tenth % 10], 100000);
    tmr_pop("run");
}

TEST(the_windows_do_not_beat_with_the_programs_period) {
    const tmr_profile *profile = RUN(period_of_100_ms, TENTH)->profile;
    int timed = 0;
    for (int i = 0; i < 10; i++)
        timed += sum(profile, text_of("run/%d", i), "gpu_time") > 0;
    assert_between(timed, 6, 10);
}

static void leave_the_window(void) {
    do
        launch("common", 1000);
    while (fake.traces_kernels);
}

/* The next window may open at any launch. Gives the name of a new kernel that has missed it. */
static const char *launch_a_kernel_untimed(void) {
    static char names[100][32];
    size_t tries = 0;
    do {
        leave_the_window();
        (void)snprintf(names[tries], sizeof *names, "rare%zu", tries);
        launch(names[tries++], 1000);
    } while (fake.traces_kernels);
    return names[tries - 1];
}

SCENARIO(rare_kernel) {
    begin_run();
    printf("run/%s", launch_a_kernel_untimed());
    tmr_pop("run");
}

TEST(a_kernel_that_was_never_timed_has_its_launch_and_no_time) {
    const struct run *run = RUN(rare_kernel, TENTH);
    assert_laps(run->profile, run->out, 1);
    assert_absent(sum(run->profile, run->out, "gpu_time"));
    assert_absent(sum(run->profile, run->out, "gpu_busy"));
    assert_true(has_flag(run->profile, run->out, "untimed"));
    assert_true(has_flag(run->profile, "run", "partial"));
}

SCENARIO(rare_pause) {
    begin_run();
    take_steps(1000);
    leave_the_window();
    IN_REGION("checkpoint", spin(300 * MS));
    take_steps(1000);
    tmr_pop("run");
}

TEST(a_long_pause_between_windows_is_idle_time_and_counts_once) {
    const tmr_profile *profile = RUN(rare_pause, TENTH)->profile;
    assert_between(sum(profile, "run/checkpoint", "gpu_idle"), 150 * MS,
                   1.01 * sum(profile, "run/checkpoint", "wall_clock"));
    assert_true(has_flag(profile, "run/checkpoint", "estimated"));
}

SCENARIO(pause_before_a_slow_free) {
    begin_run();
    for (int i = 0; i < 5; i++) {
        leave_the_window();
        IN_REGION("load", spin(80 * MS));
        uint32_t correlation = fake_new_correlation();
        fake_enter("cuMemFreeHost", correlation, NULL, NULL);
        spin(2 * MS);
        fake_exit("cuMemFreeHost", correlation, NULL, CUDA_SUCCESS);
    }
    launch("common", 1000);
    tmr_pop("run");
}

TEST(a_slow_free_is_not_taken_for_a_sign_that_the_gpu_was_busy) {
    const tmr_profile *profile = RUN(pause_before_a_slow_free, TENTH)->profile;
    assert_near(sum(profile, "run/load", "gpu_idle"), sum(profile, "run/load", "wall_clock"), 0.25);
}

SCENARIO(pause_after_an_unknown_kernel) {
    begin_run();
    launch_a_kernel_untimed();
    IN_REGION("host", spin(80 * MS));
    launch("common", 1000);
    tmr_pop("run");
}

TEST(a_pause_after_a_kernel_that_was_never_timed_is_in_doubt) {
    const tmr_profile *profile = RUN(pause_after_an_unknown_kernel, TENTH)->profile;
    assert_true(has_flag(profile, "run/host", "idle_in_doubt"));
}

SCENARIO(slow_start) {
    begin_run();
    launch("kernel", 1000);
    IN_REGION("compile", spin(40 * MS));
    for (int i = 0; i < 3000; i++)
        launch("kernel", 200000);
    tmr_pop("run");
}

TEST(the_beginning_is_timed_in_full_and_stands_only_for_itself) {
    const tmr_profile *profile = RUN(slow_start, TENTH)->profile;
    assert_near(sum(profile, "run/compile", "gpu_idle"), sum(profile, "run/compile", "wall_clock"),
                0.1);
}

/* ---- Several devices and streams ---- */

static void keep_busy(uintptr_t context, double nanoseconds) {
    fake_context = context;
    for (double end = now_ns() + nanoseconds; now_ns() < end;)
        launch("kernel", 100000);
}

SCENARIO(devices_in_turn) {
    double turn = getenv("SHORT_TURNS") ? 35 * MS : 70 * MS;
    begin_run();
    for (double end = now_ns() + 3000 * MS; now_ns() < end;) {
        keep_busy(1, turn);
        keep_busy(2, turn);
    }
    tmr_pop("run");
}

TEST(a_device_that_waits_while_another_gets_launches_is_idle) {
    const tmr_profile *profile = RUN(devices_in_turn, TENTH)->profile;
    double elapsed = sum(profile, "run", "wall_clock");
    assert_between(sum(profile, "run", "gpu_idle"), 0.8 * elapsed, 2 * elapsed);

    profile = RUN(devices_in_turn, "TMR_GPU_TIMED_SHARE=30%", "SHORT_TURNS=1")->profile;
    elapsed = sum(profile, "run", "wall_clock");
    assert_between(sum(profile, "run", "gpu_idle"), 0.5 * elapsed, 2 * elapsed);
}

SCENARIO(short_kernels_beside_a_long_one) {
    begin_run();
    for (int i = 0; i < 40; i++) {
        double end = now_ns() + 39 * MS;
        fake_launch_in(7, "long", (uint64_t)(40 * MS));
        start_bundle("overlapped", TRACED);
        for (; now_ns() < end; spin(0.2 * MS))
            launch("short", 1000);
        tmr_pop("overlapped");
        IN_REGION("host", spin(20 * MS));
    }
    tmr_pop("run");
}

TEST(gaps_beside_untimed_work_on_another_stream_are_not_idle_time) {
    const tmr_profile *profile = RUN(short_kernels_beside_a_long_one, TENTH)->profile;
    assert_false(sum(profile, "run/overlapped", "gpu_idle") >
                 0.2 * sum(profile, "run/overlapped", "wall_clock"));
}

SCENARIO(graphs_between_windows) {
    begin_run();
    CUgraph graph = fake_graph();
    fake_graph_capture(graph, "node");
    CUgraphExec executable = fake_graph_instantiate(graph);
    for (int i = 0; i < 20; i++) {
        leave_the_window();
        IN_REGION("replay", fake_graph_launch(executable, 0));
    }
    tmr_pop("run");
}

TEST(graphs_are_timed_whatever_the_share) {
    const tmr_profile *profile = RUN(graphs_between_windows, TENTH)->profile;
    assert_laps(profile, "run/replay/node", 20);
    assert_exactly(sum(profile, "run/replay", "gpu_time"), 20000);
    assert_false(has_flag(profile, "run/replay/node", "estimated"));
}

/* ---- The setting ---- */

SCENARIO(print_the_share) {
    lap("region");
    printf("%ju", (uintmax_t)tmr_setting_number("TMR_GPU_TIMED_SHARE"));
}

static const struct run *run_with(const char *share) {
    return RUN(print_the_share, text_of("TMR_GPU_TIMED_SHARE=%s", share));
}

TEST(a_share_is_a_percentage_or_a_fraction) {
    assert_string_equal(run_with(" 2.5 % ")->out, "25000");
    assert_string_equal(run_with("0.1")->out, "100000");
    assert_string_equal(run_with("0%")->out, "0");
    static const char *const wrong[] = {"10", "101%", "-5%", "0,1", "half"};
    for (size_t i = 0; i < 5; i++) {
        const struct run *run = run_with(wrong[i]);
        assert_string_equal(run->out, "1000000");
        assert_contains(run->err, "a share from 0% to 100%");
    }
}
