/* cupti_perfworks, with a fake GPU. */
#include "fake_cuda/fake.h"

#define COUNTED "wall_clock, cupti_activity, cupti_perfworks"
#define SUM "dram__bytes_read.sum"

static void launch(int times) {
    while (times-- > 0)
        fake_launch("kernel", 10);
}

SCENARIO(nested_regions) {
    start_bundle("main", "wall_clock");
    for (int i = 0; i < 500; i++) {
        start_bundle("outer", COUNTED);
        launch(1);
        start_bundle("inner", COUNTED);
        launch(i < 400 ? 10 : 0);
        tmr_pop("inner");
        start_bundle("plain", "wall_clock");
        launch(2);
        tmr_pop("plain");
        tmr_pop("outer");
        launch(100);

        int waits = fake.context_waits;
        lap_of(tmr_bundle_get("idle", COUNTED));
        CHECK(fake.context_waits == waits);
        if (i == 7)
            tmr_profile_free(snapshot());
    }
    tmr_pop("main");
}

TEST(counts_go_to_the_innermost_region_that_asks) {
    const tmr_profile *profile = RUN(nested_regions)->profile;
    assert_exactly(value(at(profile, "main/outer/inner"), SUM, TMR_STAT_SUM), 4000);
    assert_exactly(value(at(profile, "main/outer/inner"), SUM, TMR_STAT_COUNT), 500);
    assert_exactly(value(at(profile, "main/outer"), SUM, TMR_STAT_SELF), 1500);
    assert_exactly(value(at(profile, "main"), SUM, TMR_STAT_SUM), 5500);
    assert_absent(value(at(profile, "main"), SUM, TMR_STAT_COUNT));
    assert_absent(value(at(profile, "main"), "tool_time", TMR_STAT_COUNT));
    assert_absent(value(at(profile, "main/outer/plain"), SUM, TMR_STAT_SUM));
    assert_absent(value(at(profile, "main/idle"), SUM, TMR_STAT_SUM));
    assert_false(tmr_profile_has_flag(at(profile, "main"), "partial"));
    assert_laps(profile, "main/outer/inner/kernel", 4000);
    assert_tallies(5500, 5500, 0, 0);
    assert_int_equal(problems(profile, NULL), 0);
}

SCENARIO(one_region) {
    if (getenv("FORBIDDEN"))
        fake.counters_result = CUPTI_ERROR_INSUFFICIENT_PRIVILEGES;
    for (int i = 0; i < 3; i++) {
        start_bundle("region", COUNTED);
        launch(2);
        tmr_pop("region");
    }
}

static void assert_only_counters_are_missing(const struct run *run, const char *why) {
    assert_int_equal(occurrences(run->err, "\n"), 1);
    assert_contains(run->err, why);
    assert_laps(run->profile, "region/kernel", 6);
    assert_absent(value(at(run->profile, "region"), SUM, TMR_STAT_SUM));
    assert_false(tmr_profile_has_flag(at(run->profile, "region"), "partial"));
}

TEST(when_counting_cannot_start_one_line_says_why_and_tracing_goes_on) {
    assert_only_counters_are_missing(RUN(one_region, "TMR_REPORT=none", "FORBIDDEN=1"),
                                     "NVreg_RestrictProfilingToAdminUsers=0");
    assert_only_counters_are_missing(
        RUN(one_region, "TMR_REPORT=none", "TMR_GPU_METRICS=dram__bytes_raed"),
        "has no metric dram__bytes_raed (nearest: dram__bytes_read.sum, dram__bytes_write.sum, "
        "dram__bytes.sum)");
    assert_only_counters_are_missing(RUN(one_region, "TMR_REPORT=none", "TMR_GPU_METRICS=memroy"),
                                     "(nearest: the preset memory)");
}

TEST(a_wrong_name_leaves_the_others_and_a_rate_is_a_gauge) {
    const struct run *run = RUN(one_region, "TMR_GPU_METRICS=nonsense; lts__hit_rate.pct, " SUM);
    assert_exactly(value(at(run->profile, "region"), SUM, TMR_STAT_SUM), 6);
    assert_exactly(value(at(run->profile, "region"), "lts__hit_rate.pct", TMR_STAT_MEAN), 50);
    assert_absent(value(at(run->profile, "region"), "lts__hit_rate.pct", TMR_STAT_SUM));
    assert_contains(read_text("last.json"),
                    "\"" SUM "\": {\"unit\": \"bytes\", \"kind\": \"exclusive\"}");
    assert_int_equal(problems(run->profile, NULL), 1);
}

SCENARIO(work_beside_a_capture) {
    start_bundle("before", COUNTED);
    launch(1);
    fake_call("cuStreamBeginCapture_v2", NULL, NULL);
    int waits = fake.context_waits;
    tmr_pop("before");
    start_bundle("beside", COUNTED);
    launch(1);
    tmr_profile_free(snapshot());
    CHECK(fake.context_waits == waits);
    fake_call("cuStreamEndCapture", NULL, NULL);
    launch(1);
    tmr_pop("beside");
}

TEST(nothing_waits_during_a_capture_and_what_that_misses_is_flagged) {
    const tmr_profile *profile = RUN(work_beside_a_capture)->profile;
    assert_exactly(value(at(profile, "before"), SUM, TMR_STAT_SUM), 1);
    assert_false(tmr_profile_has_flag(at(profile, "before"), "partial"));
    assert_exactly(value(at(profile, "beside"), SUM, TMR_STAT_SUM), 1);
    assert_true(tmr_profile_has_flag(at(profile, "beside"), "partial"));
}

SCENARIO(first_use_in_a_capture) {
    fake.capturing = true;
    start_bundle("region", COUNTED);
    fake_capture("kernel", 1);
    tmr_pop("region");
    CHECK(fake.context_waits == 0);
}

TEST(a_capture_that_began_unseen_is_not_broken) {
    assert_absent(value(at(RUN(first_use_in_a_capture)->profile, "region"), SUM, TMR_STAT_SUM));
    assert_tallies(0, 0, 0, 0);
}

static void launch_at_exit(void) {
    start_bundle("too late", COUNTED);
    launch(1);
    tmr_pop("too late");
}

SCENARIO(reset_and_exit) {
    CHECK(atexit(launch_at_exit) == 0);
    for (int i = 0; i < 2; i++) {
        start_bundle("region", COUNTED);
        launch(2);
        fake_call("cuDevicePrimaryCtxReset_v2", NULL, NULL);
        tmr_pop("region");
    }
}

TEST(a_device_reset_loses_nothing_and_work_after_cudas_end_is_flagged) {
    const tmr_profile *profile = RUN(reset_and_exit)->profile;
    assert_exactly(value(at(profile, "region"), SUM, TMR_STAT_SUM), 4);
    assert_false(tmr_profile_has_flag(at(profile, "region"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "too late"), "uncounted"));
}

SCENARIO(warm_up_and_leave_open) {
    start_bundle("region", COUNTED);
    launch(5);
    fake.holds_records = true;
    tmr_reset();
    launch(2);
    fake_context = 2;
    launch(1);
}

TEST(counts_follow_a_reset_several_contexts_and_an_open_end) {
    const tmr_profile *profile = RUN(warm_up_and_leave_open)->profile;
    assert_exactly(value(at(profile, "region"), SUM, TMR_STAT_SUM), 3);
    assert_exactly(value(at(profile, "region"), SUM, TMR_STAT_COUNT), 1);
    assert_laps(profile, "region/kernel", 3);
}

TEST(a_preset_derives_rates_which_never_add_up) {
    const tmr_profile *profile = RUN(nested_regions, "TMR_GPU_METRICS=Memory")->profile;
    const tmr_profile_node *inner = at(profile, "main/outer/inner");
    assert_exactly(value(inner, SUM, TMR_STAT_SUM), 4000);
    assert_near(value(inner, "dram_bandwidth", TMR_STAT_MEAN), 2000, 1e-9);
    assert_near(value(inner, "dram_peak_share", TMR_STAT_MEAN), 25, 1e-9);
    assert_absent(value(at(profile, "main"), "dram_bandwidth", TMR_STAT_MEAN));
    assert_absent(value(inner, "gr__cycles_active.max", TMR_STAT_MEAN));
    assert_contains(read_text("last.json"), "\"gpu_peak_dram_bandwidth\": \"8000\"");
}

static void *count_one_lap_of_many(void *unused) {
    start_bundle("region", COUNTED);
    launch(9);
    tmr_pop("region");
    return unused;
}

SCENARIO(rates_on_two_threads) {
    start_bundle("region", COUNTED);
    launch(1);
    tmr_pop("region");
    join(start_thread(count_one_lap_of_many, NULL));
}

TEST(a_rate_over_threads_is_the_ratio_of_their_sums) {
    const tmr_profile_node *region =
        at(RUN(rates_on_two_threads, "TMR_GPU_METRICS=memory")->profile, "region");
    assert_exactly(value(region, "dram_bandwidth", TMR_STAT_THREADS), 2);
    assert_near(value(region, "dram_bandwidth", TMR_STAT_MEAN), 2000, 1e-9);
    const char *weight = strstr(read_text("last.json"), "\"weight\": ");
    assert_near(strtod(strchr(weight, ' '), NULL), 10 * MS / 1e9, 1e-9); /* busy seconds */
}

static void *launch_in_other_region(void *unused) {
    start_bundle("other", COUNTED);
    launch(1);
    tmr_pop("other");
    return unused;
}

SCENARIO(two_threads_switch_ranges) {
    start_bundle("slow", COUNTED);
    uint32_t correlation = fake_new_correlation();
    fake_enter("cuLaunchKernel", correlation, NULL, "kernel");
    pthread_t other = start_thread(launch_in_other_region, NULL);
    spin(5 * MS);
    fake_count_launch();
    fake_exit("cuLaunchKernel", correlation, NULL, CUDA_SUCCESS);
    join(other);
    tmr_pop("slow");
}

TEST(a_range_stays_open_until_the_call_that_opened_it_has_returned) {
    const tmr_profile *profile = RUN(two_threads_switch_ranges)->profile;
    assert_exactly(value(at(profile, "slow"), SUM, TMR_STAT_SUM), 1);
    assert_exactly(value(at(profile, "other"), SUM, TMR_STAT_SUM), 1);
}

SCENARIO(several_kernels) {
    for (int i = 0; i < 300; i++) {
        start_bundle("region", getenv("UNTRACED") ? "cupti_perfworks" : COUNTED);
        fake_launch("gemm_small", 10);
        fake_launch("gemm_small", 10);
        fake_launch("ncclGemm", 10);
        fake_launch("other", 10);
        tmr_pop("region");
    }
}

TEST(chosen_kernels_get_their_own_values_and_the_region_keeps_the_rest) {
    for (int traced = 0; traced <= 1; traced++) {
        const tmr_profile *profile = RUN(several_kernels, "TMR_GPU_PER_KERNEL=on",
                                         "TMR_GPU_KERNELS=GEMM", traced ? "UNTRACED" : "UNTRACED=1")
                                         ->profile;
        assert_laps(profile, "region/gemm_small", 600);
        assert_exactly(value(at(profile, "region/gemm_small"), SUM, TMR_STAT_SUM), 600);
        assert_exactly(value(at(profile, "region/gemm_small"), SUM, TMR_STAT_COUNT), 600);
        assert_absent(value(find(profile, "region/ncclGemm"), SUM, TMR_STAT_SUM));
        assert_exactly(value(at(profile, "region"), SUM, TMR_STAT_SELF), 600);
        assert_exactly(value(at(profile, "region"), SUM, TMR_STAT_SUM), 1200);
        assert_false(tmr_profile_has_flag(at(profile, "region"), "partial"));
    }
}

SCENARIO(dropped_ranges) {
    start_bundle("outer", "wall_clock");
    for (int i = 0; i < 2; i++) {
        fake.drops_ranges = i == 0;
        start_bundle(i ? "kept" : "dropped", COUNTED);
        launch(1);
        tmr_pop(NULL);
        tmr_profile_free(snapshot());
    }
    tmr_pop("outer");
}

TEST(a_dropped_range_is_absent_and_only_the_counters_above_it_are_partial) {
    const struct run *run = RUN(dropped_ranges);
    assert_absent(value(at(run->profile, "outer/dropped"), SUM, TMR_STAT_SUM));
    assert_true(tmr_profile_has_flag(at(run->profile, "outer/dropped"), "uncounted"));
    assert_exactly(value(at(run->profile, "outer/kept"), SUM, TMR_STAT_SUM), 1);
    assert_contains(read_text("last.json"), "\"" SUM "\": {\"sum\": 1, \"partial\": true}");
    assert_contains(read_text("last.json"), "\"gpu_time\": {\"sum\": 20}");
}

SCENARIO(contexts_on_one_device) {
    for (int i = 0; i < 20; i++) {
        fake_context = i % 2 ? 3 : 1;
        start_bundle(i < 10 ? "early" : "late", COUNTED);
        launch(1);
        tmr_pop(NULL);
    }
}

TEST(contexts_take_turns_on_a_device_until_that_costs_too_much) {
    const struct run *run = RUN(contexts_on_one_device);
    assert_exactly(value(at(run->profile, "early"), SUM, TMR_STAT_SUM), 10);
    assert_false(tmr_profile_has_flag(at(run->profile, "early"), "partial"));
    assert_exactly(value(at(run->profile, "late"), SUM, TMR_STAT_SUM), 8);
    assert_true(tmr_profile_has_flag(at(run->profile, "late"), "partial"));
    assert_int_equal(problems(run->profile, NULL), problems(run->profile, "counters_contended"));
}

SCENARIO(two_gpus_one_busy) {
    for (int i = 0; i < 10; i++) {
        start_bundle("region", COUNTED);
        for (fake_context = 1; fake_context <= 2; fake_context++) {
            fake.counters_result =
                fake_context == 2 && getenv("BUSY") ? CUPTI_ERROR_HARDWARE_BUSY : CUPTI_SUCCESS;
            launch(1);
        }
        tmr_pop("region");
    }
}

TEST(two_gpus_in_one_region_never_pass_a_part_off_as_the_total) {
    const tmr_profile_node *region =
        at(RUN(two_gpus_one_busy, "TMR_GPU_METRICS=" SUM "," SECOND_PASS)->profile, "region");
    assert_exactly(value(region, SUM, TMR_STAT_SUM), 10);
    assert_exactly(value(region, SUM, TMR_STAT_COUNT), 5);
    region = at(RUN(two_gpus_one_busy, "BUSY=1")->profile, "region");
    assert_exactly(value(region, SUM, TMR_STAT_SUM), 10);
    assert_true(tmr_profile_has_flag(region, "partial"));
}

TEST(a_counters_maximum_is_given_for_one_lap) {
    const tmr_profile *profile = RUN(one_region, "TMR_GPU_METRICS=sm__inst_executed.max")->profile;
    assert_exactly(value(at(profile, "region"), "sm__inst_executed.max", TMR_STAT_MEAN), 2);
}
