/* gpu_sweep, with a fake GPU that has real cubins. Its kernels are played by run_kernel(). */
#include "fake_cuda/traced.h"

#include <semaphore.h>

#define SWEPT TRACED ", gpu_sweep"
#define ALL "TMR_GPU_KERNELS=*"
#define SCALE "__omp_offloading_fe00_a84724__ZN2ns5scaleEPdl_l5"
#define LOOP "__omp_offloading_fe00_a84724_do_loop_l12_1"
#define ADDRESS_OF(member) (FAKE_DEVICE_0 + offsetof(struct fake_heap, member))

enum {
    COUNT = sizeof fake_heap.numbers / sizeof(float),
    OWN_BLOCKS = 16,
    OWN_THREADS = 64,
    NANOSECONDS = 1000 /* of each of the program's launches */
};

static int most_blocks_tried;

static bool is_case(const char *name) {
    const char *given = getenv("CASE");
    return given && strcmp(given, name) == 0;
}

/* ---- The GPU's part ---- */

/* It needs its grid, but only its first thread changes anything yet. */
static bool is_first_step(void) {
    return is_case("first step") || is_case("hiccup") || is_case("rows");
}

static void change_memory(unsigned blocks, unsigned threads) {
    static unsigned launches;
    size_t reach = is_case("needs grid") ? (size_t)blocks * threads : is_first_step() ? 1 : COUNT;
    for (size_t i = 0; i < reach && i < COUNT && !is_case("idle"); i++)
        fake_heap.numbers[i] += 1;
    float *last = &fake_heap.numbers[COUNT - 1];
    if (is_case("varies"))
        *last += 1e-5F * (float)(++launches % 7) + (threads == 128 ? 0.01F : 0);
    if (is_case("varies beside")) {
        *last += 1e-5F * (float)(++launches % 7);
        last[-1] += threads == 128 ? 1e-6F : 0;
    }
    if (is_case("rounds by shape"))
        *last += threads == 128 ? 1e-6F : 0;
    if (is_case("random"))
        *last += (float)++launches;
    if (is_case("seldom"))
        *last += ++launches == 5 ? 1e-5F : 0;
    if (is_case("variable"))
        fake_heap.counter += threads == 128;
}

static double milliseconds_of(unsigned blocks, unsigned threads) {
    static unsigned launches;
    static unsigned smaller_launches;
    if (is_case("hiccup") && blocks < OWN_BLOCKS && ++smaller_launches <= 2)
        return 50;
    if (is_case("slow start") && ++launches <= 10)
        return 5;
    if (is_case("rows")) /* a block strides through a row */
        return 1e3 / threads;
    if (is_case("needs grid") || is_first_step())
        return 1 + blocks * threads / 1e3;
    return 1 + fabs(log2(blocks / 64.0)) + fabs(log2(threads / 128.0));
}

static CUresult run_kernel(unsigned blocks, unsigned threads) {
    most_blocks_tried = (int)fmax(most_blocks_tried, blocks);
    if (is_case("failures") && threads >= 128)
        return CUDA_ERROR_INVALID_VALUE;
    fake.has_faulted |= is_case("fault") && threads == 128;
    change_memory(blocks, threads);
    fake.milliseconds += milliseconds_of(blocks, threads);
    return CUDA_SUCCESS;
}

static CUdeviceptr find_variable(const char *name, size_t *bytes) {
    const uint8_t mode = is_case("generic") ? 1 : 2;
    const int32_t environment[12] = {mode << 16, 1, 128, 0, strstr(name, LOOP) ? 4 : 0};
    memcpy(fake_heap.environment, environment, sizeof environment);
    *bytes = strcmp(name, "counter") == 0 ? sizeof fake_heap.counter : sizeof environment;
    if (strcmp(name, "counter") == 0)
        return ADDRESS_OF(counter);
    return is_case("old clang") ? 0 : ADDRESS_OF(environment);
}

/* ---- The program's part ---- */

static void call(const char *function, const void *parameters, const char *symbol) {
    uint32_t correlation = fake_new_correlation();
    fake_enter(function, correlation, parameters, symbol);
    if (!fake.has_faulted)
        change_memory(OWN_BLOCKS, OWN_THREADS);
    /* A search's copies are recorded under the launch that it interrupts. */
    CUpti_ActivityMemcpy5 copy = {CUPTI_ACTIVITY_KIND_MEMCPY, .start = 1, .end = 2,
                                  .correlationId = correlation};
    if (most_blocks_tried > 0)
        fake_record(&copy, sizeof copy);
    CUpti_ActivityKernel9 kernel = fake_kernel(correlation, symbol, NANOSECONDS);
    fake_record(&kernel, sizeof kernel);
    fake_exit(function, correlation, parameters, CUDA_SUCCESS);
}

static void launch_with(const char *symbol, unsigned blocks) {
    CUdeviceptr pointer = is_case("host memory") ? (uintptr_t)&fake_heap
                          : is_case("other GPU") ? FAKE_DEVICE_1
                                                 : ADDRESS_OF(numbers);
    void *arguments[] = {&pointer};
    CUfunction handle = fake_handle(1, symbol);
    CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION};
    CUlaunchConfig config = {blocks, 1, 1,    OWN_THREADS, 1,
                             1,      0, NULL, &cluster,    is_case("cluster")};
    if (is_case("cluster") || is_case("extended"))
        call("cuLaunchKernelEx", &(cuLaunchKernelEx_params){&config, handle, arguments}, symbol);
    else
        call(is_case("cooperative") ? "cuLaunchCooperativeKernel" : "cuLaunchKernel",
             &(cuLaunchKernel_params){handle, blocks, 1 + is_case("two dimensions"), 1, OWN_THREADS,
                                      1, 1, is_case("shared memory"), NULL, arguments},
             symbol);
}

static sem_t has_called, may_end;

static void *use_context(void *unused) {
    if (is_case("thread captures")) {
        fake_context = 2;
        fake_call("cuStreamBeginCapture_v2", NULL, NULL);
        fake_call("cuStreamEndCapture", NULL, NULL);
    } else {
        fake_call("cuMemsetD8_v2", NULL, NULL);
    }
    CHECK(sem_post(&has_called) == 0 && sem_wait(&may_end) == 0);
    return unused;
}

static void start(void) {
    fake.run_kernel = run_kernel;
    fake.find_variable = find_variable;
    fake.capturing = is_case("capture");
    fake.cannot_save = is_case("cannot save");
    if (is_case("late start"))
        fake_load(1, "with_lines");
    start_bundle("run", SWEPT);
    if (!is_case("late start"))
        fake_load(1, "with_lines");
    fake_call(
        "cuMemAlloc_v2",
        &(cuMemAlloc_v2_params){&(CUdeviceptr){ADDRESS_OF(numbers)}, sizeof fake_heap.numbers},
        NULL);
    if (is_case("exported"))
        fake_call("cuIpcGetMemHandle", NULL, NULL);
}

SCENARIO(three_launches) {
    start();
    CHECK(sem_init(&has_called, 0, 0) == 0 && sem_init(&may_end, 0, is_case("ended thread")) == 0);
    bool has_thread = is_case("thread") || is_case("thread captures") || is_case("ended thread");
    pthread_t thread = has_thread ? start_thread(use_context, NULL) : pthread_self();
    CHECK(!has_thread || sem_wait(&has_called) == 0);
    if (is_case("ended thread")) {
        join(thread);
        spin(20 * MS); /* a thread is gone a moment after its join */
    }
    for (int i = 0; i < 3; i++)
        launch_with(getenv("KERNEL") ? getenv("KERNEL") : "first",
                    is_case("empty") ? 0 : OWN_BLOCKS);
    if (has_thread && !is_case("ended thread") && sem_post(&may_end) == 0)
        join(thread);
    fake.has_faulted = false;
    tmr_pop("run");
    printf("%g, up to %d blocks", fake_heap.numbers[0], most_blocks_tried);
}

static const struct run *run_case(const char *name) {
    return RUN(three_launches, ALL, "TMR_SWEEP_LOG=log.csv", text_of("CASE=%s", name));
}

/* ---- Advice ---- */

TEST(the_best_shape_is_advised_and_the_program_runs_as_it_would) {
    const char *const cases[] = {"plain", "extended", "ended thread", "slow start"};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct run *run = run_case(cases[i]);
        assert_memory_equal(run->out, "3, ", 3);
        assert_contains(run->err, "first [16 x 64]: 64 blocks of 128 threads would save 2.25 ");
        assert_contains(run->err, " in this run, 75% of its GPU time\n");
        assert_exactly(sum(run->profile, "run", "gpu_saving"), 0.75 * 3 * NANOSECONDS);
        assert_true(sum(run->profile, "run/first [16 x 64]", "tool_time") > 0);
        assert_false(tmr_profile_has_flag(at(run->profile, "run/first [16 x 64]"), "rounded"));
        assert_int_equal(problems(run->profile, NULL), 0);
        assert_laps(run->profile, "run/first", 3);
        assert_tallies(3, 3, 0, 0);
    }
    assert_contains(read_text("log.csv"),
                    "own_blocks=16 own_threads=64,Fake GPU 0,64,128,1.000000,");
}

TEST(a_shape_counts_only_if_it_launches_and_leaves_the_same_memory) {
    const char *const cases[] = {"failures", "variable",      "rounds by shape",
                                 "varies",   "varies beside", "shared memory"};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct run *run = run_case(cases[i]);
        const tmr_profile_node *sweep = at(run->profile, "run/first [16 x 64]");
        assert_exactly(attribute(sweep, "best_blocks"), 64);
        assert_true(attribute(sweep, "best_threads") != 128);
        assert_int_equal(tmr_profile_has_flag(sweep, "rounded"),
                         strstr(cases[i], "varies") != NULL);
    }
}

TEST(a_kernel_that_cannot_be_judged_gets_no_advice_and_no_larger_grid) {
    const char *const cases[][2] = {{"needs grid", "a smaller grid gives another result"},
                                    {"first step", "a smaller grid takes no longer"},
                                    {"hiccup", "a smaller grid takes no longer"},
                                    {"rows", "a smaller grid takes no longer"},
                                    {"seldom", "its results differ now and then"},
                                    {"random", "its results differ from one launch to the next"},
                                    {"idle", "its first launch changes no memory"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct run *run = run_case(cases[i][0]);
        assert_contains(run->err, text_of("first [16 x 64]: no advice, as %s", cases[i][1]));
        assert_contains(run->out, "up to 16 blocks");
        assert_absent(attribute(at(run->profile, "run/first [16 x 64]"), "best_blocks"));
    }
}

TEST(after_a_fault_the_log_is_whole_and_a_message_names_the_kernel_to_skip) {
    const struct run *run = run_case("fault");
    assert_contains(run->err, "TMR_GPU_SKIP_KERNELS='first'");
    assert_absent(attribute(at(run->profile, "run/first [16 x 64]"), "best_blocks"));
    assert_int_equal(occurrences(read_text("log.csv"), "faulted: AN_ERROR (700)\n"), 1);
    assert_contains(read_text("log.csv"), ",not tried\n");
}

/* ---- The choice of kernels ---- */

TEST(by_default_only_clangs_regions_whose_teams_the_runtime_chooses_are_swept) {
    assert_contains(RUN(three_launches, "KERNEL=" SCALE)->err,
                    "ns::scale(double*, long):5 [16 x 64]: num_teams(64) thread_limit(128) would");
    const char *const others[][2] = {{"KERNEL=first", "CASE"},
                                     {"KERNEL=" LOOP, "CASE"},
                                     {"KERNEL=" SCALE, "CASE=generic"},
                                     {"KERNEL=" SCALE, "CASE=old clang"},
                                     {"KERNEL=" SCALE, "TMR_GPU_SKIP_KERNELS=scale*:5"},
                                     {"KERNEL=first", "TMR_GPU_KERNELS=second"},
                                     {"KERNEL=cublas_scale", ALL}};
    for (size_t i = 0; i < sizeof others / sizeof others[0]; i++) {
        const struct run *run = RUN(three_launches, others[i][0], others[i][1]);
        assert_string_equal(run->out, "3, up to 0 blocks");
        assert_int_equal(problems(run->profile, "nothing_swept"), 1);
    }
    assert_contains(RUN(three_launches, "KERNEL=" LOOP, "TMR_GPU_KERNELS=do_loop:12")->err,
                    "do_loop:12 [16 x 64]: num_teams(64)");
}

TEST(launches_that_are_not_plain_are_left_alone) {
    const char *const cases[] = {"capture", "cooperative", "cluster"};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++)
        assert_string_equal(run_case(cases[i])->out, "3, up to 0 blocks");
}

TEST(a_chosen_kernel_that_cannot_safely_run_again_is_refused_with_the_reason) {
    const char *const cases[][2] = {{"CASE=thread", "other threads use"},
                                    {"CASE=thread captures", "other threads use"},
                                    {"CASE=empty", "its shape is empty"},
                                    {"CASE=exported", "other processes"},
                                    {"CASE=host memory", "it is given memory"},
                                    {"CASE=other GPU", "it is given memory"},
                                    {"CASE=two dimensions", "its shape has more than one"},
                                    {"CASE=late start", "its code was loaded before"},
                                    {"CASE=cannot save", "the GPU's memory could not be saved"},
                                    {"KERNEL=talks", "it can print"}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        const struct run *run = RUN(three_launches, ALL, cases[i][0]);
        assert_string_equal(run->out, "3, up to 0 blocks");
        assert_contains(run->err, text_of(" is not swept: %s", cases[i][1]));
        assert_int_equal(problems(run->profile, NULL), 1);
    }
}

SCENARIO(many_shapes) {
    start();
    for (unsigned i = 0; i < 40; i++)
        launch_with("first", 8 + i % 20);
    tmr_pop("run");
}

TEST(each_shape_is_swept_once_up_to_a_limit) {
    const struct run *run = RUN(many_shapes, ALL);
    assert_int_equal(occurrences(run->err, "would save"), 8);
    assert_int_equal(problems(run->profile, "not_swept"), 1);
    assert_laps(run->profile, "run/first [8 x 64]", 1);
}
