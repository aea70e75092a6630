// Waits and allocations, on a real GPU.
#include "kernels.h"

#include <jansson.h>
#include <vector>

constexpr size_t MiB = 1 << 20;

// Starts tracing and CUDA, and loads the kernel.
static void warm_up() {
    traced("warm up", [] {
        launch_busy(1);
        CUDA(cudaDeviceSynchronize());
    });
}

// ---- Waits ----

constexpr int ROUNDS = 5;

template <class Call> static void behind_kernel(const char *label, Call call) {
    for (int i = 0; i < ROUNDS; i++) {
        traced("launch", [] { launch_busy(20 * MS); });
        traced(label, [&] { CUDA(call()); });
        CUDA(cudaDeviceSynchronize());
    }
}

SCENARIO(waits) {
    warm_up();
    char *device, *pinned, pageable[256] = "";
    cudaEvent_t event;
    std::vector<void *> doomed(ROUNDS);
    CUDA(cudaMalloc(&device, sizeof pageable));
    CUDA(cudaMallocHost(&pinned, sizeof pageable));
    CUDA(cudaEventCreate(&event));
    for (void *&memory : doomed)
        CUDA(cudaMalloc(&memory, 256));
    const cudaMemcpyKind to_host = cudaMemcpyDeviceToHost;
    CUDA(cudaMemcpy(pageable, device, 256, to_host));

    behind_kernel("device", [] { return cudaDeviceSynchronize(); });
    behind_kernel("stream", [] { return cudaStreamSynchronize(nullptr); });
    behind_kernel("event", [&] {
        CUDA(cudaEventRecord(event));
        return cudaEventSynchronize(event);
    });
    behind_kernel("copy", [&] { return cudaMemcpy(pinned, device, 256, to_host); });
    behind_kernel("pageable", [&] { return cudaMemcpyAsync(pageable, device, 256, to_host); });
    behind_kernel("pageable default",
                  [&] { return cudaMemcpyAsync(pageable, device, 256, cudaMemcpyDefault); });
    behind_kernel("pageable 2D",
                  [&] { return cudaMemcpy2DAsync(pageable, 64, device, 64, 32, 4, to_host); });
    behind_kernel("pinned", [&] { return cudaMemcpyAsync(pinned, device, 256, to_host); });
    behind_kernel("pinned 2D",
                  [&] { return cudaMemcpy2DAsync(pinned, 64, device, 64, 32, 4, to_host); });
    behind_kernel("within the device",
                  [&] { return cudaMemcpyAsync(device, device + 128, 64, cudaMemcpyDefault); });
    size_t freed = 0;
    behind_kernel("free", [&] { return cudaFree(doomed[freed++]); });
}

static void assert_waited(const tmr_profile *profile, const char *path, const char *call) {
    print_message("%s\n", path);
    assert_exactly(value(at(profile, path), "gpu_wait", TMR_STAT_COUNT), ROUNDS);
    assert_near(sum(profile, path, "gpu_wait"), ROUNDS * 20 * MS, 0.05);
    assert_contains(tmr_profile_attribute_text(at(profile, path), "waited_in"), call);
}

TEST(a_call_that_blocks_behind_a_kernel_waits_as_long_as_that_runs) {
    const tmr_profile *profile = RUN(waits)->profile;
    assert_waited(profile, "device", "cuCtxSynchronize");
    assert_waited(profile, "stream", "cuStreamSynchronize");
    assert_waited(profile, "event", "cuEventSynchronize");
    assert_waited(profile, "copy", "cuMemcpy");
    assert_waited(profile, "pageable", "Async");
    assert_waited(profile, "pageable default", "Async");
    assert_waited(profile, "pageable 2D", "Async");
    assert_waited(profile, "free", "cuMemFree");
    for (const char *path : {"launch", "pinned", "pinned 2D", "within the device"}) {
        assert_absent(sum(profile, path, "gpu_wait"));
        assert_between(value(at(profile, path), "wall_clock", TMR_STAT_MIN), 0, 5 * MS);
    }
    assert_null(find(profile, "(unplaced)"));
}

// ---- Allocations ----

static void use_virtual_memory() {
    CUmemAllocationProp properties = {CU_MEM_ALLOCATION_TYPE_PINNED};
    properties.location = {CU_MEM_LOCATION_TYPE_DEVICE, 0};
    CUdeviceptr base = 0;
    CHECK(!DRIVER(cuMemAddressReserve, 10020)(&base, 64 * MiB, 0, 0, 0));
    for (size_t i = 0; i < 2; i++) {
        CUmemGenericAllocationHandle handle;
        CHECK(!DRIVER(cuMemCreate, 10020)(&handle, 32 * MiB, &properties, 0));
        CHECK(!DRIVER(cuMemMap, 10020)(base + i * 32 * MiB, 32 * MiB, 0, handle, 0));
        CHECK(!DRIVER(cuMemRelease, 10020)(handle));
    }
    CHECK(!DRIVER(cuMemUnmap, 10020)(base, 64 * MiB));
}

static void use_pool(CUmemLocationType location, size_t bytes) {
    cudaMemPoolProps properties = {cudaMemAllocationTypePinned};
    properties.location.type = static_cast<cudaMemLocationType>(location);
    cudaMemPool_t pool;
    void *memory;
    CUDA(cudaMemPoolCreate(&pool, &properties));
    CUDA(cudaMallocFromPoolAsync(&memory, bytes, pool, nullptr));
    CUDA(cudaFreeAsync(memory, nullptr));
    CUDA(cudaDeviceSynchronize());
}

// Each region frees what it allocates, while 1 MiB stays in use until the reset.
SCENARIO(allocations) {
    warm_up();
    void *kept, *memory;
    CUDA(cudaMalloc(&kept, MiB));
    traced("linear", [&] {
        CUDA(cudaMalloc(&memory, 2 * MiB));
        CUDA(cudaFree(memory));
    });
    traced("pitched", [&] {
        size_t pitch = 0;
        CUDA(cudaMallocPitch(&memory, &pitch, 4000, 1024));
        CHECK(pitch == 4096);
        CUDA(cudaFree(memory));
    });
    traced("managed", [&] {
        CUDA(cudaMallocManaged(&memory, 8 * MiB));
        CUDA(cudaFree(memory));
    });
    traced("stream-ordered", [&] {
        CUDA(cudaMallocAsync(&memory, 16 * MiB, nullptr));
        CUDA(cudaFreeAsync(memory, nullptr));
    });
    traced("pool", [] { use_pool(CU_MEM_LOCATION_TYPE_DEVICE, 32 * MiB); });
    traced("virtual", use_virtual_memory);
    traced("pinned", [&] {
        std::vector<char> pageable(4 * MiB);
        CUDA(cudaMallocHost(&memory, MiB));
        CUDA(cudaFreeHost(memory));
        CUDA(cudaHostAlloc(&memory, 2 * MiB, cudaHostAllocPortable));
        CUDA(cudaHostRegister(pageable.data(), pageable.size(), cudaHostRegisterDefault));
        CUDA(cudaHostUnregister(pageable.data()));
        CUDA(cudaFreeHost(memory));
    });
    traced("refused", [&] { CHECK(cudaMalloc(&memory, size_t{1} << 50) != cudaSuccess); });
    traced("before the reset", [&] { CUDA(cudaMalloc(&memory, 256)); });
    CUDA(cudaDeviceReset());
    traced("after the reset", [&] { CUDA(cudaMalloc(&memory, 512)); });
}

static void assert_allocated(const tmr_profile *profile, const char *path, double bytes,
                             double peak) {
    print_message("%s\n", path);
    assert_exactly(sum(profile, path, "gpu_allocated"), bytes);
    assert_exactly(attribute(at(profile, path), "gpu_memory_peak"), peak);
    assert_between(sum(profile, path, "gpu_allocation_time"), 1, sum(profile, path, "wall_clock"));
}

TEST(every_kind_of_allocation_has_its_bytes_and_its_peak) {
    const tmr_profile *profile = RUN(allocations)->profile;
    assert_allocated(profile, "linear", 2 * MiB, 3 * MiB);
    assert_allocated(profile, "pitched", 4 * MiB, 5 * MiB);
    assert_allocated(profile, "managed", 8 * MiB, 9 * MiB);
    assert_allocated(profile, "stream-ordered", 16 * MiB, 17 * MiB);
    assert_allocated(profile, "pool", 32 * MiB, 33 * MiB);
    assert_allocated(profile, "virtual", 64 * MiB, 65 * MiB);
    assert_allocated(profile, "before the reset", 256, MiB + 256);
    assert_allocated(profile, "after the reset", 512, 512);
    assert_absent(sum(profile, "refused", "gpu_allocated"));
    assert_absent(sum(profile, "pinned", "gpu_allocated"));
    assert_exactly(sum(profile, "pinned", "gpu_pinned"), 7 * MiB);
    assert_exactly(tally("gpu_memory_peak"), 65 * MiB);
    assert_exactly(tally("gpu_pinned_peak"), 6 * MiB);
}

SCENARIO(pool_on_the_host) {
    warm_up();
    traced("pool", [] { use_pool(CU_MEM_LOCATION_TYPE_HOST_NUMA, 2 * MiB); });
}

TEST(a_pool_on_the_host_gives_pinned_memory) {
    const tmr_profile *profile = RUN(pool_on_the_host)->profile;
    assert_exactly(sum(profile, "pool", "gpu_pinned"), 2 * MiB);
    assert_absent(sum(profile, "pool", "gpu_allocated"));
}

SCENARIO(captured_calls) {
    warm_up();
    cudaStream_t stream;
    cudaGraph_t graph;
    void *memory;
    char pageable[8];
    CUDA(cudaStreamCreate(&stream));
    traced("capture", [&] {
        CUDA(cudaMalloc(&memory, 256));
        CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
        CUDA(cudaMallocAsync(&memory, MiB, stream));
        CUDA(cudaMemcpyAsync(pageable, memory, sizeof pageable, cudaMemcpyDeviceToHost, stream));
        CUDA(cudaFreeAsync(memory, stream));
        CUDA(cudaStreamEndCapture(stream, &graph));
    });
}

TEST(captured_calls_count_nothing_and_leave_a_gap) {
    const tmr_profile *profile = RUN(captured_calls)->profile;
    assert_exactly(sum(profile, "capture", "gpu_allocated"), 256);
    assert_true(tmr_profile_has_flag(at(profile, "capture"), "partial"));
    assert_absent(sum(profile, "capture", "gpu_wait"));
    assert_exactly(tally("gpu_memory_peak"), 256);
}

// ---- The timeline ----

SCENARIO(timeline) {
    Region region("region", "wall_clock");
    void *memory;
    CUDA(cudaMalloc(&memory, MiB));
    launch_busy(20 * MS);
    CUDA(cudaStreamSynchronize(nullptr));
    CUDA(cudaFree(memory));
}

static bool has(const json_t *event, const char *key, const char *text) {
    const char *found = json_string_value(json_object_get(event, key));
    return found && strcmp(found, text) == 0;
}

TEST(the_timeline_shows_waits_and_memory_without_the_component) {
    RUN(timeline, "TMR_TRACE=trace.json");
    json_t *events = json_load_file("trace.json", 0, nullptr);
    std::vector<double> waits, in_use;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (has(event, "cat", "wait"))
            waits.push_back(1000 * json_number_value(json_object_get(event, "dur")));
        if (has(event, "ph", "C") && has(event, "name", "GPU 0 memory"))
            in_use.push_back(
                json_number_value(json_object_get(json_object_get(event, "args"), "bytes")));
    }
    json_decref(events);
    assert_int_equal(waits.size(), 2);
    assert_near(waits[0], 20 * MS, 0.05);
    assert_true((in_use == std::vector<double>{MiB, 0}));
}
