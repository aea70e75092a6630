// gpu_sweep on a real GPU.
#include "kernels.h"

#include <algorithm>

#define SWEPT TRACED ", gpu_sweep"
#define ALL "TMR_GPU_KERNELS=*"

constexpr int count = 1 << 26;

__device__ unsigned launches;

#define IN_STRIDES(i)                                                                              \
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)

extern "C" __global__ void strides(float *x, float *pooled, float *pinned) {
    IN_STRIDES(i) {
        x[i] += 1;
        if (i == 0)
            launches++, ++*pooled, ++*pinned;
    }
}

extern "C" __global__ void needs_grid(float *x) {
    x[blockIdx.x * blockDim.x + threadIdx.x] += 1;
}

// As in a solver's first step, only the first block changes anything.
extern "C" __global__ void spread(const float *from, float *to) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = from[i] + (i == 0);
}

extern "C" __global__ void total(float *sum) {
    float own = 0;
    IN_STRIDES(i) {
        own += 1.0f / (1 + i % 1021);
    }
    for (int distance = 16; distance > 0; distance /= 2)
        own += __shfl_down_sync(~0u, own, distance);
    // So few additions often round alike in any order, so the clock varies the last digits too.
    if (threadIdx.x % 32 == 0)
        atomicAdd(sum, own * (1 + clock() % 251 * 1e-7f));
}

extern "C" __global__ void talks(float *x) {
    IN_STRIDES(i) {
        if (++x[i] > 0 && i == 0)
            printf("once\n");
    }
}

extern "C" __global__ void fragile(float *x) {
    IN_STRIDES(i) {
        x[i] += 1;
    }
    if (gridDim.x > 64)
        *static_cast<volatile float *>(nullptr) = 1;
}

static float *start() {
    { Region region("start", SWEPT); }
    return new_gigabyte();
}

SCENARIO(bad_grid) {
    float *x = start();
    float *pooled = nullptr, *pinned = nullptr;
    CUDA(cudaMallocAsync(&pooled, sizeof *pooled, nullptr));
    CUDA(cudaMemset(pooled, 0, sizeof *pooled));
    CUDA(cudaMallocHost(&pinned, sizeof *pinned));
    *pinned = 0;
    {
        Region region("run", SWEPT);
        for (int i = 0; i < 3; i++)
            strides<<<48, 64>>>(x, pooled, pinned);
    }
    unsigned launched = 0;
    CUDA(cudaMemcpyFromSymbol(&launched, launches, sizeof launched));
    CHECK(first_of(x) == 3 && first_of(x + count - 1) == 3 && first_of(pooled) == 3);
    CHECK(launched == 3 && *pinned == 3);
}

// With no tmr. Multiples of the H100's 132 multiprocessors are among the grids.
SCENARIO(exhaustive_search) {
    float *x = new_gigabyte();
    auto time_of = [&](unsigned blocks, unsigned threads) {
        return median_ms([&] { strides<<<blocks, threads>>>(x, x + count, x + count + 1); });
    };
    float best = INFINITY;
    for (unsigned threads = 32; threads <= 1024; threads += threads < 256 ? 32 : 128)
        for (unsigned first : {128, 132, 192})
            for (unsigned blocks = first; blocks <= count / threads; blocks *= 2)
                best = std::min(best, time_of(blocks, threads));
    printf("%f", time_of(atoi(getenv("BLOCKS")), atoi(getenv("THREADS"))) / best);
}

TEST(a_bad_grid_gets_advice_that_is_near_the_best_and_the_program_runs_as_it_would) {
    const struct run *run = RUN(bad_grid, ALL, "TMR_SWEEP_LOG=log.csv");
    assert_int_equal(problems(run->profile, NULL), 0);
    assert_tallies(3, 3, 0, 0);
    assert_laps(run->profile, "run/strides", 3);
    assert_null(find(run->profile, "run/memcpy device to device"));
    const tmr_profile_node *sweep = at(run->profile, "run/strides [48 x 64]");
    assert_between(sum(run->profile, "run", "gpu_saving") / sum(run->profile, "run", "gpu_time"),
                   0.8, 1);
    assert_true(sum(run->profile, "run", "wall_clock") < sum(run->profile, "run", "tool_time") / 2);
    assert_contains(run->err, "threads would save");
    assert_contains(read_text("log.csv"), "own_blocks=48 own_threads=64");
    run = RUN(exhaustive_search, text_of("BLOCKS=%.0f", attribute(sweep, "best_blocks")),
              text_of("THREADS=%.0f", attribute(sweep, "best_threads")), "TMR_ENABLED=off");
    print_message("the advice takes %s times the best\n", run->out);
    assert_between(strtod(run->out, nullptr), 0, 1.03);
}

SCENARIO(awkward_kernels) {
    float *x = start();
    float *zeros = new_gigabyte();
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    Region region("run", SWEPT);
    spread<<<count / 256, 256>>>(zeros, x);
    needs_grid<<<count / 256, 256>>>(x);
    total<<<16, 64>>>(zeros);
    talks<<<64, 64>>>(x);
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    fragile<<<8, 64, 0, stream>>>(x);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&replay, graph, 0));
    CUDA(cudaGraphLaunch(replay, stream));
    void *arguments[] = {&x};
    CUDA(cudaLaunchCooperativeKernel(fragile, 8, 64, arguments));
    CHECK(first_of(x) == 5 && first_of(x + count - 1) == 4);
}

TEST(no_kernel_gets_wrong_advice_or_runs_twice_for_the_program_to_see) {
    const struct run *run = RUN(awkward_kernels, ALL);
    assert_string_equal(run->out, "once\n");
    assert_contains(run->err,
                    "spread [262144 x 256]: no advice, as a smaller grid takes no longer");
    assert_contains(run->err,
                    "needs_grid [262144 x 256]: no advice, as a smaller grid gives another");
    assert_contains(run->err, "talks is not swept: it can print");
    assert_true(tmr_profile_has_flag(at(run->profile, "run/total [16 x 64]"), "rounded"));
    assert_null(find(run->profile, "run/fragile [8 x 64]"));
    assert_contains(RUN(awkward_kernels)->err, "no kernel was swept");
}

SCENARIO(fault) {
    float *x = start();
    Region region("run", SWEPT);
    fragile<<<8, 64>>>(x);
    CHECK((cudaDeviceSynchronize() == cudaSuccess) == (getenv("TMR_GPU_SKIP_KERNELS") != nullptr));
}

TEST(after_a_fault_the_log_is_whole_and_the_kernel_can_be_skipped) {
    assert_contains(RUN(fault, ALL, "TMR_SWEEP_LOG=log.csv")->err,
                    "TMR_GPU_SKIP_KERNELS='fragile'");
    assert_int_equal(occurrences(read_text("log.csv"), "faulted: CUDA_ERROR_ILLEGAL_ADDRESS"), 1);
    assert_contains(read_text("log.csv"), ",not tried\n");
    RUN(fault, ALL, "TMR_GPU_SKIP_KERNELS=fragile");
}
