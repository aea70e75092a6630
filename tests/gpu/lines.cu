// cupti_pc_sampling, and tools' samples, on a real GPU. Built with -lineinfo.
#include "kernels.h"

#include <map>
#include <string>
#include <tmr/tool.h>

#define SAMPLED TRACED ", cupti_pc_sampling"
#define THREE_TO_ONE "three_to_one(float*, int)"
#define GATHER "gather(float const*, float*)"

constexpr size_t count = 1 << 26;
constexpr int first_line = __LINE__;

// clang-format off
__global__ void three_to_one(float *x, int n) {
    float v = x[threadIdx.x];
    for (int i = 0; i < 3 * n; i++) v = v * v + 0.25f;
    for (int i = 0; i < n; i++) v = v * v - 0.25f;
    x[threadIdx.x] = v;
}

__global__ void gather(const float *from, float *to) {
    size_t i = blockIdx.x * size_t{blockDim.x} + threadIdx.x;
    float v = from[i * 4099 % count];
    to[i] = v + 1;
}
// clang-format on

static std::string line(const char *kernel, int after_first) {
    return std::string(kernel) + "/lines.cu:" + std::to_string(first_line + after_first);
}

static double samples(const tmr_profile *profile, const std::string &path,
                      const char *metric = "gpu_samples") {
    return sum(profile, path.c_str(), metric);
}

// One warp for each scheduler, so that samples are of time.
static void launch_loops(float *x, int n = 200000) {
    three_to_one<<<128, 128>>>(x, n);
}

SCENARIO(loops_and_a_graph) {
    { Region region("start", SAMPLED); }
    float *x = new_gigabyte();
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t replay;
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    gather<<<count / 256, 256, 0, stream>>>(x, x + count);
    CUDA(cudaStreamEndCapture(stream, &graph));
    CUDA(cudaGraphInstantiate(&replay, graph, 0));
    Region region("run", SAMPLED);
    for (int i = 0; i < 50; i++) {
        launch_loops(x);
        CUDA(cudaGraphLaunch(replay, stream));
    }
    if (getenv("RESET"))
        CUDA(cudaDeviceReset());
}

TEST(lines_get_their_shares_and_a_load_waits_for_memory_where_it_is_used) {
    for (const char *reset : {"RESET", "RESET=1"}) {
        const tmr_profile *profile = RUN(loops_and_a_graph, reset)->profile;
        assert_int_equal(problems(profile, NULL), 0);
        assert_near(samples(profile, line("run/" THREE_TO_ONE, 5)) /
                        samples(profile, line("run/" THREE_TO_ONE, 6)),
                    3, 0.1);
        assert_true(samples(profile, line("run/" GATHER, 13), "stall_memory") >
                    0.6 * samples(profile, "run/" GATHER));
        assert_false(tmr_profile_has_flag(at(profile, "run"), "estimated"));
        assert_laps(profile, "run/" GATHER, 50);
    }
}

SCENARIO(two_regions_after_a_reset) {
    { Region region("start", SAMPLED); }
    float *x = new_gigabyte();
    for (int round = 0; round < 2; round++) {
        CUDA(cudaDeviceSynchronize());
        CHECK(tmr_reset() == TMR_OK);
        for (int i = 0; i < (round == 0 ? 200 : 20); i++) {
            for (int length : {1, 4}) {
                Region region(length == 1 ? "short" : "long", SAMPLED);
                launch_loops(x, length * 100000);
            }
            if (i == 10)
                tmr_profile_free(snapshot());
        }
    }
    {
        Region region("alone", SAMPLED);
        launch_busy(50 * MS);
    }
}

TEST(regions_share_a_kernels_samples_and_one_with_no_lines_gets_offsets) {
    const struct run *run = RUN(two_regions_after_a_reset);
    const tmr_profile *profile = run->profile;
    assert_near(samples(profile, "long") / samples(profile, "short"), 4, 0.1);
    assert_true(tmr_profile_has_flag(at(profile, "long/" THREE_TO_ONE), "estimated"));
    double multiprocessors_at_work =
        samples(profile, "long") / samples(profile, "long", "gpu_time") /
        (samples(profile, "alone") / samples(profile, "alone", "gpu_time"));
    assert_between(multiprocessors_at_work, 64, 4 * 4 * 128);
    assert_string_equal(tmr_profile_kind(tmr_profile_first_child(at(profile, "alone/" BUSY))),
                        "instruction");
    assert_int_equal(problems(profile, "gpu_no_lines"), 1);
    assert_int_equal(problems(profile, NULL), 1);
}

SCENARIO(beside_counters) {
    { Region region("start", SAMPLED); }
    float *x = new_gigabyte();
    Region region("both", COUNTED ", cupti_pc_sampling");
    launch_add_one(x, GiB);
}

TEST(counters_keep_the_hardware_and_tracing_goes_on) {
    const struct run *run = RUN(beside_counters);
    assert_contains(run->err, "instructions are not sampled: the counters are busy");
    assert_near(sum(run->profile, "both", DRAM_READ), GiB, 0.05);
    assert_laps(run->profile, "both/" ADD_ONE, 1);
}

// ---- Tools ----

static std::map<uint32_t, size_t> image_sizes;
static uint32_t launched_module;
static uint64_t launched_offset, samples_in_kernel, all_samples;

static void note_event(void *, const tmr_event *event) {
    if (event->module)
        image_sizes[event->module->id] = event->module->image_size;
    else
        CHECK(tmr_launch_module(event->call, &launched_module) == TMR_OK &&
              tmr_launch_offset(event->call, &launched_offset) == TMR_OK);
}

static void note_sample(void *, const tmr_gpu_sample *sample) {
    CHECK(sample->offset < image_sizes[sample->module_id] && *sample->reason);
    all_samples += sample->count;
    if (sample->module_id == launched_module && sample->offset - launched_offset < 4096)
        samples_in_kernel += sample->count;
}

SCENARIO(sampled_for_a_tool) {
    tmr_subscriber tool = {sizeof tool, nullptr, TMR_DOMAIN_MODULE, TMR_DOMAIN_LAUNCH, note_event};
    tool.on_sample = note_sample;
    CHECK(tmr_subscribe(&tool, nullptr) == TMR_OK);
    launch_loops(new_gigabyte(), 2000000);
    CHECK(tmr_finalize() == TMR_OK);
    CHECK(all_samples > 1000 && samples_in_kernel == all_samples);
}

TEST(a_tool_gets_samples_at_offsets_within_the_launched_kernel) {
    assert_string_equal(RUN(sampled_for_a_tool, "TMR_REPORT=none", "TMR_OUTPUT=none")->err, "");
}
