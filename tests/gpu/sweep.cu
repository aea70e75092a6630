// Launch sweeps and cuda_event on a real GPU.
#include "kernels.h"

#include <algorithm>
#include <tmr/sweep.h>

constexpr size_t count = 1 << 26;

__device__ unsigned launches;

__global__ void __launch_bounds__(512) add_in_strides(float *x, size_t n) {
    size_t first = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    if (first == 0)
        launches++;
    for (size_t i = first; i < n; i += size_t{gridDim.x} * blockDim.x)
        x[i] += 1;
}

static int launch(void *x, uint32_t blocks, uint32_t threads) {
    add_in_strides<<<blocks, threads>>>(static_cast<float *>(x), count);
    return cudaGetLastError();
}

static float time_of(float *x, uint32_t blocks, uint32_t threads) {
    return median_ms([&] { CHECK(launch(x, blocks, threads) == 0); });
}

SCENARIO(sweep_and_compare) {
    float *x = new_gigabyte();
    tmr_sweep sweep = {sizeof sweep, "add", 64, 64, launch, x};
    tmr_launch_shape winner = {};
    double began = now_ns();
    {
        Region region("outer", TRACED);
        CHECK(tmr_sweep_launch(&sweep, &winner) == TMR_OK);
    }
    double seconds = (now_ns() - began) / 1e9;
    unsigned launched = 0;
    CUDA(cudaMemcpyFromSymbol(&launched, launches, sizeof launched));
    CHECK(first_of(x) == 1 && first_of(x + count - 1) == 1 && launched == 1);

    // All but the corners, which take seconds each.
    float best = INFINITY;
    for (uint32_t threads = 32; threads <= 512; threads *= 2)
        for (uint32_t blocks = 64; blocks <= count / threads * 4; blocks *= 2)
            best = std::min(best, time_of(x, blocks, threads));
    printf("%f %f", seconds, time_of(x, winner.blocks, winner.threads) / best);
}

TEST(the_winner_is_near_the_best_and_the_result_is_one_launchs) {
    const struct run *run = RUN(sweep_and_compare, "TMR_SWEEP=on", "TMR_SWEEP_LOG=log.csv");
    char *rest = nullptr;
    assert_between(strtod(run->out, &rest), 0, 10);
    assert_between(strtod(rest, nullptr), 0, 1.03);
    assert_tallies(1, 1, 0, 0);
    assert_contains(read_text("log.csv"), "\n\"add_in_strides(float*, unsigned long)\",registers=");
    assert_int_equal(occurrences(read_text("log.csv"), "failed"), 0);
}

TEST(the_example_gives_the_same_result_either_way) {
    assert_contains(RUN_PROGRAM(BUILD_FOLDER "/examples/sweep")->out,
                    "last value 4.75, with 1024 blocks");
    assert_contains(RUN_PROGRAM(BUILD_FOLDER "/examples/sweep", "TMR_SWEEP=on")->out,
                    "last value 4.75,");
}

SCENARIO(sweep_a_function) {
    static const uint32_t threads[] = {128, 1024, 256, 0};
    float *x = getenv("FAULT") ? nullptr : new_gigabyte();
    size_t n = count;
    void *arguments[] = {&x, &n};
    cudaFunction_t function;
    CUDA(cudaGetFuncBySymbol(&function, reinterpret_cast<const void *>(add_in_strides)));
    tmr_sweep sweep = {sizeof sweep, "add", 0, 256};
    sweep.function = function;
    sweep.arguments = arguments;
    sweep.thread_counts = threads;
    sweep.problem_size = count;
    CHECK(tmr_sweep_launch(&sweep, nullptr) == (x ? TMR_OK : TMR_LAUNCH_FAILED));
    CHECK(!x || first_of(x) == 1);
}

TEST(a_failed_launch_is_logged_and_a_fault_leaves_the_log_intact) {
    RUN(sweep_a_function, "TMR_SWEEP=on", "TMR_SWEEP_LOG=log.csv");
    assert_contains(read_text("log.csv"), ",65536,1024,,,failed: CUDA_ERROR_");
    assert_int_equal(occurrences(read_text("log.csv"), ",ok\n"), 2);
    RUN(sweep_a_function, "TMR_SWEEP=on", "TMR_SWEEP_LOG=log.csv", "FAULT=1");
    assert_contains(read_text("log.csv"), "faulted: CUDA_ERROR_ILLEGAL_ADDRESS");
}

SCENARIO(time_with_events) {
    cudaStream_t stream;
    cudaGraph_t graph;
    launch_busy(0);
    CUDA(cudaStreamCreate(&stream));
    for (int i = 0; i < 5; i++) {
        Region region("region", "wall_clock, cuda_event");
        launch_busy(10 * MS, stream);
    }
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    {
        Region region("captured", "cuda_event");
        launch_empty(stream);
    }
    tmr_profile_free(snapshot());
    CUDA(cudaStreamEndCapture(stream, &graph));
    if (getenv("RESET")) {
        CUDA(cudaDeviceReset());
        launch_empty();
        Region region("later", "cuda_event");
    }
}

TEST(cuda_event_times_the_gpu_with_no_wait_and_breaks_no_capture) {
    const tmr_profile *profile = RUN(time_with_events)->profile;
    assert_near(value(at(profile, "region"), "cuda_event_time", TMR_STAT_SUM), 50 * MS, 0.02);
    assert_true(value(at(profile, "region"), "wall_clock", TMR_STAT_SUM) < 10 * MS);
    profile = RUN(time_with_events, "RESET=1")->profile;
    assert_between(value(at(profile, "later"), "cuda_event_time", TMR_STAT_SUM), 0, MS);
}
