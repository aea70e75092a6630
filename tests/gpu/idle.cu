// Busy and idle time, with all launches timed and with a share of them, on a real GPU.
#include "kernels.h"

#include <thread>

#define TENTH "TMR_GPU_TIMED_SHARE=10%"

// Loads the kernels, and leaves the profile empty.
static void warm_up() {
    traced("warm-up", [] { launch_busy(0), launch_empty(); });
    CUDA(cudaDeviceSynchronize());
    CHECK(tmr_reset() == TMR_OK);
}

static void take_steps(int steps, void (*launch)()) {
    warm_up();
    Region run("run", TRACED);
    launch_empty();
    for (int i = 0; i < steps; i++) {
        traced("host", [] { spin(10 * MS); });
        traced("launch", launch);
        traced("sync", [] { CUDA(cudaDeviceSynchronize()); });
    }
}

SCENARIO(host_kernel_sync) {
    take_steps(getenv("TMR_GPU_TIMED_SHARE") ? 150 : 20, [] { launch_busy(20 * MS); });
}

static void assert_steps(const tmr_profile *profile, double steps) {
    assert_near(sum(profile, "run/host", "gpu_idle"), steps * 10 * MS, 0.1);
    assert_near(sum(profile, "run/sync", "gpu_wait"), steps * 20 * MS, 0.05);
    assert_near(sum(profile, "run/launch", "gpu_busy"), steps * 20 * MS, 0.01);
    assert_near(sum(profile, "run", "gpu_busy") + sum(profile, "run", "gpu_idle"),
                sum(profile, "run", "wall_clock"), 0.01);
    assert_laps(profile, "run/launch/" BUSY, steps);
}

TEST(the_gpu_is_idle_under_the_host_work_and_waited_for_under_the_sync) {
    const tmr_profile *profile = RUN(host_kernel_sync)->profile;
    assert_steps(profile, 20);
    assert_false(tmr_profile_has_flag(at(profile, "run"), "partial"));
    assert_false(tmr_profile_has_flag(at(profile, "run/host"), "idle_in_doubt"));
}

TEST(a_tenth_of_the_time_gives_the_same_picture) {
    const tmr_profile *profile = RUN(host_kernel_sync, TENTH)->profile;
    assert_steps(profile, 150);
    assert_true(tmr_profile_has_flag(at(profile, "run/host"), "estimated"));
    assert_true(tmr_profile_has_flag(at(profile, "run/launch/" BUSY), "estimated"));
}

SCENARIO(launched_by_others) {
    take_steps(20, [] { std::thread([] { launch_busy(20 * MS); }).join(); });
}

TEST(a_thread_with_no_region_blames_the_main_threads) {
    assert_steps(RUN(launched_by_others)->profile, 20);
}

SCENARIO(streams) {
    cudaStream_t streams[4];
    for (cudaStream_t &stream : streams)
        CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    warm_up();
    Region region("region", TRACED);
    for (cudaStream_t stream : streams)
        traced(stream == streams[0] ? "first" : "others", [&] { launch_busy(50 * MS, stream); });
}

TEST(kernels_that_overlap_share_the_busy_time) {
    const tmr_profile *profile = RUN(streams)->profile;
    assert_near(sum(profile, "region", "gpu_time"), 200 * MS, 0.01);
    assert_near(sum(profile, "region", "gpu_busy"), 50 * MS, 0.02);
    assert_near(sum(profile, "region/first", "gpu_busy"), 12.5 * MS, 0.05);
}

// Two branches of 1 ms, and then plain launches, which close the windows between the replays.
SCENARIO(graph_among_launches) {
    cudaStream_t stream, branch;
    cudaEvent_t fork, join;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    warm_up();
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaStreamCreate(&branch));
    CUDA(cudaEventCreate(&fork));
    CUDA(cudaEventCreate(&join));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    CUDA(cudaEventRecord(fork, stream));
    CUDA(cudaStreamWaitEvent(branch, fork));
    launch_busy(MS, stream);
    launch_busy(MS, branch);
    CUDA(cudaEventRecord(join, branch));
    CUDA(cudaStreamWaitEvent(stream, join));
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&replay, graph, 0));
    for (int i = 0; i < 300; i++) {
        traced("graph", [&] { CUDA(cudaGraphLaunch(replay, stream)); });
        traced("plain", [&] {
            for (int launch = 0; launch < 40; launch++)
                launch_busy(0.05 * MS, stream);
        });
        CUDA(cudaStreamSynchronize(stream));
    }
}

TEST(graphs_are_timed_in_full_whatever_the_share) {
    for (const char *share : {"TMR_GPU_TIMED_SHARE", TENTH}) {
        const tmr_profile *profile = RUN(graph_among_launches, share)->profile;
        assert_laps(profile, "graph/" BUSY, 600);
        assert_laps(profile, "plain/" BUSY, 12000);
        assert_near(sum(profile, "graph", "gpu_time"), 600 * MS, 0.01);
        assert_near(sum(profile, "graph", "gpu_busy"), 300 * MS, 0.03);
        assert_near(sum(profile, "plain", "gpu_time"), 600 * MS, 0.05);
        assert_false(tmr_profile_has_flag(at(profile, "graph/" BUSY), "estimated"));
        assert_int_equal(problems(profile, NULL), 0);
    }
}

SCENARIO(threads_across_windows) {
    warm_up();
    std::thread threads[4];
    for (std::thread &thread : threads)
        thread = std::thread([] {
            cudaStream_t stream;
            CUDA(cudaStreamCreate(&stream));
            for (int i = 0; i < 100000; i++)
                traced("worker", [&] { launch_empty(stream); });
        });
    for (std::thread &thread : threads)
        thread.join();
}

TEST(threads_that_meet_a_windows_edge_are_counted_once) {
    const tmr_profile *profile = RUN(threads_across_windows, TENTH)->profile;
    assert_laps(profile, "worker/" EMPTY, 400000);
    assert_exactly(tally("gpu_timed") + tally("gpu_estimated"), 400000);
    assert_between(tally("gpu_timed"), 4000, 100000);
    assert_null(find(profile, "(unplaced)"));
}

SCENARIO(copies) {
    static char pageable[1 << 20];
    void *pinned = nullptr;
    float *x = new_gigabyte();
    CUDA(cudaMallocHost(&pinned, sizeof pageable));
    traced("pageable", [&] { CUDA(cudaMemcpy(x, pageable, 1 << 20, cudaMemcpyHostToDevice)); });
    traced("pinned", [&] { CUDA(cudaMemcpyAsync(pinned, x, 1 << 20, cudaMemcpyDeviceToHost)); });
    traced("small", [&] { CUDA(cudaMemcpyAsync(pageable, x, 4, cudaMemcpyDeviceToHost)); });
}

TEST(copies_say_whether_their_host_memory_was_pageable) {
    const tmr_profile *profile = RUN(copies)->profile;
    auto memory = [&](const char *path) {
        return tmr_profile_attribute_text(at(profile, path), "host_memory");
    };
    assert_string_equal(memory("pageable/memcpy host to device"), "pageable");
    assert_string_equal(memory("pinned/memcpy device to host"), "pinned");
    assert_string_equal(memory("small/memcpy device to host"), "pageable");
}

SCENARIO(ten_million_launches) {
    Region region("region", TRACED);
    tmr_bundle *step = tmr_bundle_get("step", TRACED);
    double before = 0;
    for (int i = 1; i <= 10000000; i++) {
        tmr_bundle_start(step);
        launch_empty();
        tmr_bundle_stop(step);
        before = i == 1000000 ? resident_bytes() : before;
    }
    printf("%.0f\n", resident_bytes() - before);
}

TEST(ten_million_launches_each_in_a_lap_run_in_flat_memory) {
    const struct run *run = RUN(ten_million_launches);
    assert_between(strtod(run->out, nullptr), -INFINITY, 16 << 20);
    assert_tallies(1e7, 1e7, 0, 0);
    assert_exactly(value(at(run->profile, "region/step/" EMPTY), "gpu_busy", TMR_STAT_COUNT), 1e7);
    assert_false(tmr_profile_has_flag(at(run->profile, "region/step"), "idle_in_doubt"));
}
