// cupti_activity and all that CUDA programs do, on a real GPU.
#include "kernels.h"

#include <cublas_v2.h>
#include <dlfcn.h>
#include <thread>
#include <vector>

void work_on_per_thread_stream(float *x);

__global__ void shaped(float *x) {
    __shared__ float fixed[64];
    extern __shared__ float sized[];
    fixed[threadIdx.x] = sized[0];
    __syncthreads();
    *x = fixed[0];
}

__global__ void fault(float *x) {
    *x = 1;
}

static uint64_t kernel_laps(const tmr_profile_node *node) {
    uint64_t laps = 0;
    for (node = tmr_profile_first_child(node); node; node = tmr_profile_next_sibling(node))
        laps += strcmp(tmr_profile_kind(node), "kernel") == 0 ? tmr_profile_laps(node)
                                                              : kernel_laps(node);
    return laps;
}

static void assert_all_accounted_for() {
    assert_exactly(tally("gpu_traced"),
                   tally("gpu_timed") + tally("gpu_invalid") + tally("gpu_dropped"));
}

SCENARIO(launch_paths) {
    float *x = new_gigabyte();
    cudaFunction_t function;
    CUDA(cudaGetFuncBySymbol(&function, empty_kernel()));
    cudaLaunchConfig_t config = {dim3(1), dim3(1)};
    CUlaunchConfig driver_config = {1, 1, 1, 1, 1, 1};
    traced("chevrons", [] { launch_empty(); });
    traced("runtime", [] { CUDA(cudaLaunchKernel(empty_kernel(), 1, 1, nullptr)); });
    traced("runtime ex", [&] { CUDA(cudaLaunchKernelExC(&config, empty_kernel(), nullptr)); });
    traced("cooperative", [] { CUDA(cudaLaunchCooperativeKernel(empty_kernel(), 1, 1, nullptr)); });
    traced("driver", [&] {
        CHECK(!DRIVER(cuLaunchKernel, 4000)(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr,
                                            nullptr));
    });
    traced("driver ex", [&] {
        CHECK(!DRIVER(cuLaunchKernelEx, 11060)(&driver_config, function, nullptr, nullptr));
    });
    traced("per thread", [&] { work_on_per_thread_stream(x); });
    traced("refused",
           [] { CHECK(cudaLaunchKernel(empty_kernel(), 1, 4096, nullptr) != cudaSuccess); });
    cublasHandle_t blas;
    float one = 1;
    CHECK(cublasCreate(&blas) == CUBLAS_STATUS_SUCCESS);
    for (int i = 0; i < 3; i++)
        traced("cublas", [&] {
            CHECK(cublasSaxpy(blas, 1 << 20, &one, x, 1, x + (1 << 20), 1) ==
                  CUBLAS_STATUS_SUCCESS);
        });
}

TEST(every_launch_path_counts_once) {
    const tmr_profile *profile = RUN(launch_paths)->profile;
    for (const char *path :
         {"chevrons", "runtime", "runtime ex", "cooperative", "driver", "driver ex", "per thread"})
        assert_int_equal(kernel_laps(at(profile, path)), 1);
    assert_laps(profile, "per thread/memset", 1);
    assert_laps(profile, "per thread/memcpy device to host", 1);
    assert_int_equal(kernel_laps(at(profile, "refused")), 0);
    assert_int_equal(kernel_laps(at(profile, "cublas")), 3);
    assert_null(find(profile, "(unplaced)"));
    assert_tallies(12, 12, 0, 0);
}

SCENARIO(shapes) {
    float *x = new_gigabyte();
    void *host = nullptr;
    CUDA(cudaMallocHost(&host, 1 << 20));
    Region region("region", TRACED);
    shaped<<<dim3(4, 2), 64, 4096>>>(x);
    shaped<<<dim3(4, 2), 32, 1024>>>(x);
    CUDA(cudaMemcpy(x, host, 1 << 20, cudaMemcpyHostToDevice));
    CUDA(cudaMemcpy2D(x, 1024, x + (1 << 20), 1024, 100, 10, cudaMemcpyDeviceToDevice));
}

TEST(nodes_describe_their_work) {
    const struct run *run = RUN(shapes, "TMR_KERNEL_LOG=kernels.txt",
                                "TMR_LIBRARY_LOG=libraries.txt", "TMR_REPORT=report.txt");
    const tmr_profile_node *kernel = at(run->profile, "region/shaped(float*)");
    assert_string_equal(tmr_profile_attribute_text(kernel, "mangled_name"), "_Z6shapedPf");
    assert_string_equal(tmr_profile_attribute_text(kernel, "grid"), "4x2x1");
    assert_string_equal(tmr_profile_attribute_text(kernel, "block"), "64x1x1, 32x1x1");
    assert_string_equal(tmr_profile_attribute_text(kernel, "device"), "0");
    assert_exactly(attribute(kernel, "static_shared"), 256);
    assert_exactly(attribute(kernel, "dynamic_shared_max"), 4096);
    assert_between(attribute(kernel, "registers"), 1, 255);
    assert_exactly(value(at(run->profile, "region"), "gpu_bytes", TMR_STAT_SUM), (1 << 20) + 1000);
    assert_contains(read_text("report.txt"), " GB/s");
    assert_contains(read_text("last.json"), "\"gpus\": [{\"index\": 0, \"name\": \"NVIDIA");
    assert_string_equal(read_text("kernels.txt"), "_Z6shapedPf\tregion\t4096\n");
    assert_contains(read_text("libraries.txt"), "/libcuda.so");
}

SCENARIO(queued) {
    cudaEvent_t before, after;
    float milliseconds = 0;
    CUDA(cudaEventCreate(&before));
    CUDA(cudaEventCreate(&after));
    traced("warm-up", [] { launch_busy(0), launch_empty(); });
    launch_busy(MS); // so that the first event is not timed before the launch is queued
    CUDA(cudaEventRecord(before));
    traced("timed", [] { launch_busy(10 * MS); });
    CUDA(cudaEventRecord(after));
    CUDA(cudaDeviceSynchronize());
    CUDA(cudaEventElapsedTime(&milliseconds, before, after));
    printf("%.0f", milliseconds * MS);
    traced("queued", [] { launch_busy(10 * MS), launch_empty(); });
}

TEST(times_agree_with_events_and_a_queued_kernel_shows_its_wait) {
    double by_events = strtod(RUN(queued, "TMR_ENABLED=off")->out, nullptr);
    const tmr_profile *profile = RUN(queued)->profile;
    assert_near(value(at(profile, "timed/" BUSY), "gpu_time", TMR_STAT_SUM), by_events, 0.01);
    assert_near(value(at(profile, "queued/" EMPTY), "gpu_latency", TMR_STAT_MEAN), 10 * MS, 0.1);
}

// Of 100 kernels, 80 take 1 ms, 18 take 2 ms and 2 take 10 ms. Each is queued behind all before it.
SCENARIO(uneven_kernels) {
    traced("warm-up", [] { launch_busy(0); });
    traced("uneven", [] {
        for (int i = 0; i < 100; i++)
            launch_busy(i < 80 ? MS : i < 98 ? 2 * MS : 10 * MS);
    });
}

TEST(percentiles_show_the_slow_kernels_and_the_queue) {
    const tmr_profile_node *kernel = at(RUN(uneven_kernels)->profile, "uneven/" BUSY);
    assert_near(value(kernel, "gpu_time", TMR_STAT_P50), MS, 0.05);
    assert_near(value(kernel, "gpu_time", TMR_STAT_P90), 2 * MS, 0.05);
    assert_near(value(kernel, "gpu_time", TMR_STAT_P99), 10 * MS, 0.05);
    assert_near(value(kernel, "gpu_latency", TMR_STAT_P50), 49 * MS, 0.1);
    assert_near(value(kernel, "gpu_latency", TMR_STAT_P90), 98 * MS, 0.1);
}

SCENARIO(threads_and_contexts) {
    Region region("main", TRACED);
    launch_empty();
    std::vector<std::thread> threads;
    for (int i = 0; i < 8; i++) {
        threads.emplace_back([i] {
            CUcontext context = nullptr;
            if (i < 2)
                CHECK(!DRIVER(cuCtxCreate, 12050)(&context, nullptr, 0, 0));
            cudaStream_t streams[4];
            for (cudaStream_t &stream : streams)
                CUDA(cudaStreamCreate(&stream));
            launch_empty(streams[0]);
            for (int lap = 0; lap < 1000; lap++)
                traced("worker", [&] { launch_empty(streams[lap % 4]); });
            if (i == 0)
                CHECK(!DRIVER(cuCtxDestroy, 4000)(context));
        });
    }
    for (std::thread &thread : threads)
        thread.join();
}

TEST(threads_streams_and_contexts_lose_nothing) {
    const tmr_profile *profile = RUN(threads_and_contexts)->profile;
    assert_laps(profile, "worker/" EMPTY, 8000);
    assert_laps(profile, "main/" EMPTY, 9);
    assert_true(tmr_profile_has_flag(at(profile, "main/" EMPTY), "adopted"));
    assert_tallies(8009, 8009, 0, 0);
    assert_laps(RUN(threads_and_contexts, "TMR_ADOPT_MAIN=off")->profile, "(unplaced)/" EMPTY, 8);
}

SCENARIO(device_resets) {
    for (int i = 0; i < 2; i++) {
        traced("region", [] { launch_busy(20 * MS); });
        CUDA(cudaDeviceReset());
    }
}

TEST(a_device_reset_loses_nothing) {
    assert_near(value(at(RUN(device_resets)->profile, "region"), "gpu_time", TMR_STAT_SUM), 40 * MS,
                0.01);
    assert_tallies(2, 2, 0, 0);
}

SCENARIO(faulting_kernel) {
    traced("before", [] { launch_empty(); });
    CUDA(cudaDeviceSynchronize());
    traced("faults", [] { fault<<<1, 1>>>(nullptr); });
    CHECK(cudaDeviceSynchronize() == cudaErrorIllegalAddress);
    traced("after", [] { launch_empty(); });
}

TEST(a_fault_is_flagged_and_accounted_for) {
    const tmr_profile *profile = RUN(faulting_kernel)->profile;
    assert_true(tmr_profile_has_flag(at(profile, "faults"), "partial"));
    assert_absent(value(at(profile, "faults"), "gpu_time", TMR_STAT_SUM));
    assert_int_equal(kernel_laps(at(profile, "after")), 0);
    assert_exactly(tally("gpu_traced"), 2);
    assert_all_accounted_for();
}

static cudaGraphExec_t capture(cudaStream_t stream, int kernels) {
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    traced("layer", [&] {
        for (int i = 1; i < kernels; i++)
            launch_empty(stream);
    });
    launch_busy(0, stream);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&replay, graph, 0));
    CUDA(cudaGraphDestroy(graph));
    return replay;
}

SCENARIO(graphs) {
    if (!getenv("START_IN_CAPTURE"))
        traced("first", [] {});
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    TMR_SCOPE("main");
    cudaGraphExec_t replay = capture(stream, 3);
    for (int i = 0; i < 5; i++)
        traced("step", [&] { CUDA(cudaGraphLaunch(replay, stream)); });
    CUDA(cudaGraphExecDestroy(replay));
}

TEST(graph_kernels_count_at_replay_below_the_regions_of_their_capture) {
    for (const char *start : {"START_IN_CAPTURE", "START_IN_CAPTURE=1"}) {
        const tmr_profile *profile = RUN(graphs, start)->profile;
        assert_int_equal(kernel_laps(at(profile, "main/layer")), 0);
        assert_laps(profile, "main/step/layer/" EMPTY, 10);
        assert_laps(profile, "main/step/" BUSY, 5);
        assert_tallies(15, 15, 0, 0);
    }
}

static double device_bytes() {
    size_t free = 0;
    size_t total = 0;
    CUDA(cudaMemGetInfo(&free, &total));
    return static_cast<double>(total - free);
}

SCENARIO(ten_million) {
    cudaStream_t stream;
    CUDA(cudaStreamCreate(&stream));
    Region region("region", TRACED);
    cudaGraphExec_t replay = capture(stream, 200);
    double host = 0;
    double device = 0;
    for (int i = 1; i <= 50000; i++) {
        CUDA(cudaGraphLaunch(replay, stream));
        if (i % 100 == 0)
            CUDA(cudaStreamSynchronize(stream));
        if (i == 10000)
            host = resident_bytes(), device = device_bytes();
    }
    printf("%.0f %.0f\n", resident_bytes() - host, device_bytes() - device);
}

TEST(ten_million_kernels_run_in_flat_memory_and_none_is_lost) {
    const struct run *run = RUN(ten_million);
    char *rest = nullptr;
    assert_tallies(1e7, 1e7, 0, 0);
    assert_between(strtod(run->out, &rest), -INFINITY, 16 << 20);
    assert_between(strtod(rest, nullptr), -INFINITY, 16 << 20);
}

SCENARIO(another_client) {
    lap("idle tmr leaves the slot free");
    void *cupti = dlopen(CUPTI_LIBRARY, RTLD_LAZY);
    CHECK(cupti);
    auto subscribe =
        reinterpret_cast<int (*)(void **, void (*)(), void *)>(dlsym(cupti, "cuptiSubscribe"));
    void *subscriber = nullptr;
    CHECK(subscribe(
              &subscriber, [] {}, nullptr) == 0);
    traced("region", [] { launch_empty(); });
    CUDA(cudaDeviceSynchronize());
}

TEST(another_client_keeps_the_slot_and_the_cpu_is_still_timed) {
    const struct run *run = RUN(another_client);
    assert_contains(run->err, "is using CUPTI");
    assert_exactly(value(at(run->profile, "region"), "wall_clock", TMR_STAT_COUNT), 1);
}
