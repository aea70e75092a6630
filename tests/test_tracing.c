/* cupti_activity, with a fake GPU. */
#include "fake_cuda/traced.h"

#include <sys/wait.h>
#include <unistd.h>

SCENARIO(mixed_bundles) {
    start_bundle("outer", "wall_clock");
    CHECK(!fake.subscribed);
    fake.shuffle_seed = 1;
    for (int i = 0; i < 20; i++) {
        start_bundle("traced", "cupti_activity");
        fake_launch("_Z5firstPfi", 100);
        start_bundle("inner", "wall_clock");
        fake_launch("_Z5firstPfi", 7);
        fake_launch("f", 1);
        tmr_pop("inner");
        tmr_pop("traced");
        start_bundle("untraced", "wall_clock");
        fake_launch("_Z5firstPfi", 1000);
        tmr_pop("untraced");
    }
    tmr_profile_free(snapshot());
    CHECK(fake.context_waits == 0);
    tmr_pop("outer");
}

TEST(kernels_go_under_the_innermost_region_if_one_around_it_asks) {
    const tmr_profile *profile = RUN(mixed_bundles)->profile;
    assert_laps(profile, "outer/traced/first(float*, int)", 20);
    assert_laps(profile, "outer/traced/inner/f", 20);
    assert_exactly(value(at(profile, "outer/traced/inner"), "gpu_time", TMR_STAT_SUM), 160);
    assert_exactly(value(at(profile, "outer"), "gpu_time", TMR_STAT_SUM), 2160);
    assert_int_equal(child_count(at(profile, "outer/untraced")), 0);
    assert_int_equal(problems(profile, NULL), 0);
}

#define RECORD(record) fake_record(&(record), sizeof(record))

static void *launch_unevenly(void *unused) {
    start_bundle("region", TRACED);
    for (uint64_t i = 1; i <= 100; i++)
        fake_launch("uneven", 1000 * i * i);
    tmr_pop("region");
    return unused;
}

SCENARIO(uneven_kernels) {
    fake.shuffle_seed = 1;
    launch_unevenly(NULL);
    join(start_thread(launch_unevenly, NULL));
}

TEST(kernels_have_percentiles_of_their_times_and_latencies) {
    const tmr_profile *profile = RUN(uneven_kernels)->profile;
    const tmr_profile_node *kernel = at(profile, "region/uneven");
    assert_near(value(kernel, "gpu_time", TMR_STAT_P50), 1000 * 50 * 50, 0.05);
    assert_near(value(kernel, "gpu_time", TMR_STAT_P90), 1000 * 90 * 90, 0.05);
    assert_near(value(kernel, "gpu_time", TMR_STAT_P99), 1000 * 99 * 99, 0.05);
    assert_near(value(kernel, "gpu_latency", TMR_STAT_P99), 500, 0.05);
    assert_absent(value(at(profile, "region"), "gpu_time", TMR_STAT_P50));
}

static void launch_with_shared(const char *name, int32_t bytes) {
    CUpti_ActivityKernel9 kernel = fake_kernel(fake_launch_call(name), name, 10);
    kernel.dynamicSharedMemory = bytes;
    RECORD(kernel);
}

SCENARIO(many_shapes) {
    IN_REGION("region", launch_with_shared("again", 64));
    tmr_profile_free(snapshot());
    CHECK(tmr_reset() == TMR_OK);
    start_bundle("region", TRACED);
    launch_with_shared("again", 64);
    launch_with_shared("alike", 64);
    for (int32_t bytes = 1; bytes <= 5000; bytes++)
        launch_with_shared("growing", bytes);
    tmr_pop("region");
}

TEST(every_shape_reaches_its_own_node_after_a_reset_too) {
    const tmr_profile *profile = RUN(many_shapes)->profile;
    assert_exactly(attribute(at(profile, "region/again"), "dynamic_shared_max"), 64);
    assert_exactly(attribute(at(profile, "region/alike"), "dynamic_shared_max"), 64);
    assert_exactly(attribute(at(profile, "region/growing"), "dynamic_shared_max"), 5000);
}

SCENARIO(every_entry_point) {
    static const char *const functions[] = {"cuLaunchKernel_ptsz", "cuLaunchKernelEx",
                                            "cuLaunchKernelEx_ptsz", "cuLaunchCooperativeKernel",
                                            "cuLaunchCooperativeKernel_ptsz"};
    start_bundle("region", TRACED);
    for (uint32_t i = 0; i < 5; i++) {
        fake_context = i < 4 ? 1 + i % 2 : 0; /* a CUkernel takes its stream's */
        CUpti_ActivityKernel9 kernel =
            fake_kernel(fake_call(functions[i], NULL, "_Z1kv"), "_Z1kv", 10);
        kernel.deviceId = i % 2;
        kernel.gridX = 4 << (i % 2);
        kernel.streamId = 7;
        kernel.registersPerThread = 32;
        kernel.dynamicSharedMemory = i == 2 ? 4096 : 8;
        RECORD(kernel);
    }
    fake_call("cuLaunchHostFunc", NULL, NULL);
    fake_enter("cuLaunchKernel", 99, NULL, "refused");
    fake_exit("cuLaunchKernel", 99, NULL, CUDA_ERROR_INVALID_VALUE);
    CUpti_ActivityMemcpy5 copy = {CUPTI_ACTIVITY_KIND_MEMCPY,
                                  CUPTI_ACTIVITY_MEMCPY_KIND_HTOD,
                                  .bytes = 5000,
                                  .start = 100,
                                  .end = 300,
                                  .correlationId = fake_call("cuMemcpyAsync_ptsz", NULL, NULL)};
    RECORD(copy);
    fake_call("cuMemcpy2D_v2", NULL, NULL); /* of no bytes, so with no record */
    tmr_pop("region");
}

TEST(each_launch_counts_once_and_describes_its_node) {
    const struct run *run = RUN(every_entry_point);
    const tmr_profile_node *kernel = at(run->profile, "region/k()");
    assert_int_equal(tmr_profile_laps(kernel), 5);
    assert_exactly(value(kernel, "gpu_latency", TMR_STAT_MEAN), 500);
    assert_string_equal(tmr_profile_attribute_text(kernel, "mangled_name"), "_Z1kv");
    assert_string_equal(tmr_profile_attribute_text(kernel, "grid"), "4x1x1, 8x1x1");
    assert_string_equal(tmr_profile_attribute_text(kernel, "device"), "0, 1");
    assert_string_equal(tmr_profile_attribute_text(kernel, "streams"), "7");
    assert_exactly(attribute(kernel, "registers"), 32);
    assert_exactly(attribute(kernel, "dynamic_shared_max"), 4096);
    assert_string_equal(
        tmr_profile_attribute_text(at(run->profile, "region/memcpy host to device"), "direction"),
        "host to device");
    assert_contains(run->err, " 25.0 GB/s");
    assert_contains(read_text("last.json"),
                    "{\"index\": 1, \"name\": \"Fake GPU 1\", \"pci_bus_id\": \"0000:f1:00.0\"");
    assert_tallies(6, 6, 0, 0);
    assert_int_equal(problems(run->profile, NULL), 0);
}

SCENARIO(doubtful_records) {
    start_bundle("main", TRACED);
    fake_launch("good", 10);
    fake_launch("early", 10);
    CUpti_ActivityKernel9 early = fake_kernel(fake_launch_call("early"), "early", 10);
    early.start -= 600;
    RECORD(early);
    CUpti_ActivityKernel9 untimed = fake_kernel(fake_launch_call("untimed"), "untimed", 10);
    untimed.end = 0;
    RECORD(untimed);
    CUpti_ActivityKernel9 stranger = fake_kernel(fake_new_correlation(), "stranger", 10);
    RECORD(stranger);
    tmr_push("loses one");
    fake_launch_call("lost");
    tmr_pop("loses one");
    tmr_push("loses two of a graph");
    CUpti_ActivityKernel9 survivor =
        fake_kernel(fake_call("cuGraphLaunch", NULL, NULL), "survivor", 10);
    RECORD(survivor);
    tmr_pop("loses two of a graph");
    tmr_push("whole");
    fake_launch("good", 10);
    tmr_pop("whole");
    fake.dropped = 3;
    tmr_pop("main");
}

TEST(what_is_doubtful_is_flagged_counted_and_not_averaged_in) {
    const tmr_profile *profile = RUN(doubtful_records)->profile;
    assert_true(tmr_profile_has_flag(at(profile, "main/early"), "bad_latency"));
    assert_exactly(value(at(profile, "main/early"), "gpu_latency", TMR_STAT_MEAN), 500);
    assert_exactly(value(at(profile, "main/early"), "gpu_time", TMR_STAT_COUNT), 2);
    assert_true(tmr_profile_has_flag(at(profile, "main/untimed"), "untimed"));
    assert_absent(value(at(profile, "main/untimed"), "gpu_time", TMR_STAT_SUM));
    assert_absent(value(at(profile, "main/untimed"), "gpu_latency", TMR_STAT_MEAN));
    assert_laps(profile, "(unplaced)/stranger", 1);
    assert_true(tmr_profile_has_flag(at(profile, "main/loses one"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "main/loses two of a graph"), "partial"));
    assert_false(tmr_profile_has_flag(at(profile, "main/whole"), "partial"));
    assert_false(tmr_profile_has_flag(at(profile, "main/good"), "partial"));
    assert_tallies(10, 6, 1, 3);
    assert_int_equal(problems(profile, "gpu_bad_latency"), 1);
}

static void *launch_with_no_region(void *symbol) {
    fake_launch(symbol, 10);
    return NULL;
}

SCENARIO(other_threads) {
    start_bundle("traced", TRACED);
    tmr_push("inner");
    join(start_thread(launch_with_no_region, "helps"));
    tmr_pop("inner");
    tmr_pop("traced");
    start_bundle("untraced", "wall_clock");
    join(start_thread(launch_with_no_region, "unasked"));
    tmr_pop("untraced");
    launch_with_no_region("outside");
}

TEST(a_thread_with_no_region_borrows_the_main_threads) {
    const tmr_profile *profile = RUN(other_threads)->profile;
    assert_true(tmr_profile_has_flag(at(profile, "traced/inner/helps"), "adopted"));
    assert_tallies(1, 1, 0, 0);
    assert_laps(RUN(other_threads, "TMR_ADOPT_MAIN=off")->profile, "(unplaced)/helps", 1);
    assert_tallies(1, 1, 0, 0);
    assert_laps(RUN(other_threads, "TMR_COMPONENTS=" TRACED)->profile, "(unplaced)/outside", 1);
    assert_tallies(2, 2, 0, 0);
}

static void replay(uint64_t first_node, int nodes) {
    uint32_t correlation = fake_call("cuGraphLaunch", NULL, NULL);
    for (int i = 0; i < nodes; i++) {
        CUpti_ActivityKernel9 kernel = fake_kernel(correlation, "kernel", 10);
        kernel.graphNodeId = first_node + (uint64_t)i;
        RECORD(kernel);
    }
}

SCENARIO(graphs) {
    fake.shuffle_seed = 3;
    start_bundle("main", TRACED);
    fake_call("cuStreamBeginCapture_v2", NULL, NULL);
    fake_capture("kernel", 1);
    tmr_push("model");
    tmr_push("layer\t1");
    fake_capture("kernel", 2);
    tmr_pop(NULL);
    tmr_pop("model");
    fake_call("cuStreamEndCapture", NULL, NULL);
    for (uint64_t node = 1; node <= 2; node++) {
        fake_graph_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, 100 + node, 0);
        fake_graph_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CLONED, 100 + node, node);
        fake_graph_node(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, node, 0);
    }
    for (int i = 0; i < 4; i++) {
        TMR_SCOPE("step");
        replay(101, 3);
    }
    tmr_pop("main");
    fake_launch("_Z7outsidev", 1);
}

TEST(graph_kernels_count_at_replay_below_the_regions_of_their_capture) {
    const tmr_profile *profile = RUN(graphs, "TMR_KERNEL_LOG=logs/kernels.txt")->profile;
    assert_laps(profile, "main/step/kernel", 8);
    assert_laps(profile, "main/step/model/layer\t1/kernel", 4);
    assert_string_equal(tmr_profile_kind(at(profile, "main/step/model")), "graph");
    assert_int_equal(child_count(at(profile, "main/model/layer\t1")), 0);
    assert_tallies(12, 12, 0, 0);

    const char *log = read_text("logs/kernels.txt");
    assert_int_equal(occurrences(log, "\n"), 4);
    assert_contains(log, "kernel\tlayer\\t1\t0\n");
    assert_contains(log, "_Z7outsidev\t\t0\n");
}

enum {
    ROUNDS = SANITIZED ? 30000 : 300000
};

static void *launch_for_long(void *unused) {
    static _Atomic uint64_t nodes;
    start_bundle("worker", TRACED);
    for (int i = 0; i < ROUNDS / 2; i++) {
        uint64_t node = ++nodes;
        fake_launch("kernel", 10);
        fake_capture("kernel", node);
        replay(node, 1);
        fake_graph_node(CUPTI_CBID_RESOURCE_GRAPHNODE_DESTROY_STARTING, node, 0);
    }
    tmr_pop("worker");
    return NULL;
}

SCENARIO(long_run) {
    start_bundle("main", TRACED);
    CUpti_ActivityKernel9 slow = fake_kernel(fake_call("cuGraphLaunch", NULL, NULL), "slow", 10);
    launch_for_long(NULL);
    double before = resident_bytes();
    join(start_thread(launch_for_long, NULL));
    CHECK(SANITIZED || resident_bytes() - before < 16 << 20);
    RECORD(slow);
    tmr_pop("main");
}

TEST(a_long_run_keeps_memory_flat_and_waits_for_a_slow_record) {
    const tmr_profile *profile = RUN(long_run)->profile;
    assert_laps(profile, "worker/kernel", ROUNDS);
    assert_laps(profile, "main/slow", 1);
    assert_tallies(2 * ROUNDS + 1, 2 * ROUNDS + 1, 0, 0);
}

SCENARIO(cupti_fails) {
    start_bundle("before", TRACED);
    fake_launch("kernel", 10);
    tmr_pop("before");
    tmr_profile_free(snapshot());
    fake_callback(CUPTI_CB_DOMAIN_STATE, CUPTI_CBID_STATE_FATAL_ERROR,
                  &(CUpti_StateData){.notification = {CUPTI_ERROR_UNKNOWN, "it broke"}});
    start_bundle("after", TRACED);
    fake_launch("kernel", 10);
    tmr_pop("after");
    lap("untraced");
    tmr_finalize();
    CHECK(fake.context_waits == 0);
}

TEST(after_a_fatal_error_cupti_is_left_alone_and_the_program_runs_on) {
    const struct run *run = RUN(cupti_fails);
    tmr_severity severity = TMR_WARNING;
    assert_string_equal(tmr_profile_diagnostic(run->profile, 0, &severity, NULL, NULL),
                        "cupti_failed");
    assert_int_equal(severity, TMR_CRITICAL);
    assert_contains(run->err, "CUPTI failed: it broke");
    assert_false(tmr_profile_has_flag(at(run->profile, "before"), "partial"));
    assert_true(tmr_profile_has_flag(at(run->profile, "after"), "partial"));
    assert_false(tmr_profile_has_flag(at(run->profile, "untraced"), "partial"));
}

SCENARIO(slot_is_taken) {
    fake.slot_holder = getenv("CUDA_INJECTION64_PATH") ? NULL : "Nsight Systems";
    start_bundle("region", "wall_clock, cupti_activity, cupti_perfworks");
    tmr_pop("region");
}

TEST(another_cupti_client_is_named_and_left_alone) {
    const struct run *run = RUN(slot_is_taken, "TMR_REPORT=none");
    assert_int_equal(occurrences(run->err, "\n"), 1);
    assert_contains(run->err, CUPTI_API_VERSION >= 130000 ? "Nsight Systems is using CUPTI"
                                                          : "is using CUPTI");
    assert_exactly(value(at(run->profile, "region"), "wall_clock", TMR_STAT_COUNT), 1);
    assert_contains(RUN(slot_is_taken, "CUDA_INJECTION64_PATH=/opt/libother.so")->err,
                    "libother.so is using CUPTI");
}

SCENARIO(driver_finds_no_gpu) {
    fake.has_no_gpu = true;
    start_bundle("region", "wall_clock, cupti_activity, cupti_perfworks");
    tmr_pop("region");
}

TEST(a_driver_with_no_gpu_costs_one_line) {
    const struct run *run = RUN(driver_finds_no_gpu, "TMR_REPORT=none");
    assert_int_equal(occurrences(run->err, "\n"), 1);
    assert_contains(run->err, "CUDA never started; if the program uses it, check nvidia-smi");
}

SCENARIO(fork_after_tracing) {
    start_bundle("region", "wall_clock, cupti_activity, cupti_perfworks");
    fake_launch("kernel", 10);
    pid_t child = fork();
    if (child == 0) {
        int waits = fake.context_waits;
        fake_launch("kernel", 10);
        tmr_pop("region");
        tmr_finalize();
        _exit(fake.context_waits != waits);
    }
    int status = -1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    printf("%d", child);
    tmr_pop("region");
}

TEST(a_forked_child_leaves_cupti_alone) {
    const struct run *run = RUN(fork_after_tracing);
    assert_laps(run->profile, "region/kernel", 1);
    assert_int_equal(child_count(at(load(text_of("profile-%s.json", run->out)), "region")), 0);
}

SCENARIO(fork_before_cuda) {
    const char *components = "wall_clock, cupti_activity, cupti_perfworks, cuda_event";
    fake.has_no_gpu = true; /* which is how the driver answers until CUDA starts */
    fake_context = 0;
    start_bundle("job", components);
    pid_t child = fork();
    fake_context = child == 0;
    for (int i = 0; child == 0 && i < 4; i++) {
        start_bundle("step", components);
        fake_launch("kernel", 10);
        tmr_pop("step");
    }
    int status = 0;
    if (child != 0 && waitpid(child, &status, 0) == child)
        printf("%d", child);
    CHECK(status == 0);
    tmr_pop("job");
}

TEST(a_child_that_is_forked_before_cuda_starts_is_measured_in_full) {
    const struct run *run = RUN(fork_before_cuda, "TMR_GPU_PASS_DEPTH=2",
                                "TMR_GPU_METRICS=dram__bytes_read.sum," SECOND_PASS);
    const tmr_profile *child = load(text_of("profile-%s.json", run->out));
    assert_laps(child, "job/step/kernel", 4);
    assert_exactly(value(at(child, "job/step"), SECOND_PASS, TMR_STAT_SUM), 2);
    assert_exactly(value(at(child, "job/step"), "cuda_event_time", TMR_STAT_COUNT), 4);
    assert_contains(read_text(text_of("profile-%s.json", run->out)), "gpu_traced");
    assert_null(strstr(run->err, "warning"));
}

/* Long enough for the laps to become short ones, each of which guesses the next. */
SCENARIO(traced_and_plain_in_turn) {
    tmr_bundle *traced = tmr_bundle_get("traced", TRACED);
    tmr_bundle *plain = tmr_bundle_get("plain", "wall_clock");
    for (int i = 0; i < 1000; i++) {
        for (int turn = 0; turn < 2; turn++) {
            tmr_bundle *bundle = turn ? plain : traced;
            double time = 0;
            tmr_bundle_start(bundle);
            fake_launch("kernel", 1000);
            spin(0.1 * MS);
            tmr_bundle_stop(bundle);
            CHECK(tmr_bundle_last(bundle, "gpu_time", &time) == (turn ? TMR_ABSENT : TMR_PENDING));
        }
    }
}

TEST(a_short_lap_is_traced_only_if_its_bundle_asks) {
    const tmr_profile *profile = RUN(traced_and_plain_in_turn)->profile;
    assert_laps(profile, "traced/kernel", 1000);
    assert_null(find(profile, "plain/kernel"));
}
