/* Waits and allocations, in the profile and on the timeline, with a fake GPU. */
#include "fake_cuda/traced.h"

#include <jansson.h>
#include <sys/wait.h>
#include <tmr/component.h>
#include <tmr/sweep.h>
#include <tmr/tool.h>
#include <unistd.h>

#define PAGEABLE UINT64_C(0x1000)

/* Calls `function` with the parameters of `like`. */
#define CALL_AS(function, like, ...) fake_call(function, &(like##_params){__VA_ARGS__}, NULL)
#define CALL(function, ...) CALL_AS(#function, function, __VA_ARGS__)

static void *pointer(uint64_t address) {
    void *host;
    memcpy(&host, &address, sizeof host);
    return host;
}

static void call_for(double nanoseconds, const char *function, const void *params,
                     CUresult result) {
    uint32_t correlation = fake_new_correlation();
    fake_enter(function, correlation, params, NULL);
    spin(nanoseconds);
    fake_exit(function, correlation, params, result);
}

static void capture(const char *function, const void *params) {
    uint32_t correlation = fake_new_correlation();
    fake_enter(function, correlation, params, NULL);
    fake_graph_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, correlation, 0);
    fake_exit(function, correlation, params, CUDA_SUCCESS);
}

static void synchronize(void) {
    fake_call("cuCtxSynchronize_v2", NULL, NULL);
}

static void allocate(CUdeviceptr address, size_t bytes) {
    CALL(cuMemAlloc_v2, &address, bytes);
}

static double count(const tmr_profile *profile, const char *path, const char *metric) {
    return value(at(profile, path), metric, TMR_STAT_COUNT);
}

/* ---- Waits ---- */

SCENARIO(every_wait) {
    start_bundle("outer", TRACED);
    start_bundle("syncs", "wall_clock");
    call_for(5 * MS, "cuCtxSynchronize_v2", NULL, CUDA_SUCCESS);
    call_for(5 * MS, "cuStreamSynchronize_ptsz", NULL, CUDA_SUCCESS);
    call_for(5 * MS, "cuStreamSynchronize", NULL, CUDA_SUCCESS);
    call_for(5 * MS, "cuEventSynchronize", NULL, CUDA_ERROR_ILLEGAL_ADDRESS);
    tmr_pop("syncs");
    lap("syncs");
    static const char *const others[] = {"cuMemcpyHtoD_v2", "cuMemcpy2D_v2",       "cuMemFree_v2",
                                         "cuMemFreeHost",   "cuMemHostUnregister", "cuMemUnmap",
                                         "cuArrayDestroy"};
    for (size_t i = 0; i < 7; i++)
        IN_REGION("others", fake_call(others[i], NULL, NULL));
    static const char *const never[] = {"cuMemFreeAsync", "cuMemcpyDtoDAsync_v2", "cuMemsetD8_v2"};
    for (size_t i = 0; i < 3; i++)
        IN_REGION("never", fake_call(never[i], NULL, NULL));
    tmr_pop("outer");
}

TEST(a_wait_goes_to_the_innermost_region_with_the_name_of_its_call) {
    const tmr_profile *profile = RUN(every_wait)->profile;
    assert_between(sum(profile, "outer/syncs", "gpu_wait"), 20 * MS,
                   sum(profile, "outer/syncs", "wall_clock") * 1.01);
    assert_exactly(count(profile, "outer/syncs", "gpu_wait"), 4);
    const char *calls = tmr_profile_attribute_text(at(profile, "outer/syncs"), "waited_in");
    assert_string_equal(calls, "cuCtxSynchronize, cuStreamSynchronize, cuEventSynchronize");
    assert_exactly(count(profile, "outer/others", "gpu_wait"), 7);
    assert_absent(sum(profile, "outer/never", "gpu_wait"));
    assert_exactly(value(at(profile, "outer"), "gpu_wait", TMR_STAT_SUM),
                   sum(profile, "outer/syncs", "gpu_wait") +
                       sum(profile, "outer/others", "gpu_wait"));
    assert_false(tmr_profile_has_flag(at(profile, "outer"), "partial"));
    assert_absent(tally("gpu_memory_peak"));
    assert_absent(tally("gpu_pinned_peak"));
}

static void copy_in_every_way(uint64_t host) {
    CALL(cuMemcpyHtoDAsync_v2, FAKE_DEVICE_0, pointer(host), 8);
    CALL(cuMemcpyDtoHAsync_v2, pointer(host), FAKE_DEVICE_0, 8);
    CALL(cuMemcpyHtoAAsync_v2, .srcHost = pointer(host));
    CALL(cuMemcpyAsync, host, FAKE_DEVICE_0, 8);
    CALL_AS("cuMemcpyAsync_ptsz", cuMemcpyAsync, FAKE_DEVICE_0, host, 8);
    CALL(cuMemcpy2DAsync_v2, &(CUDA_MEMCPY2D){.srcMemoryType = CU_MEMORYTYPE_HOST,
                                              .srcHost = pointer(host),
                                              .dstMemoryType = CU_MEMORYTYPE_ARRAY});
    CALL(cuMemcpy3DAsync_v2, &(CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_DEVICE,
                                              .dstMemoryType = CU_MEMORYTYPE_UNIFIED,
                                              .dstDevice = host});
    struct {
        CUdeviceptr *destinations, *sources;
        size_t *sizes, count;
    } batch = {(CUdeviceptr[]){FAKE_DEVICE_0, FAKE_DEVICE_0}, (CUdeviceptr[]){FAKE_PINNED, host},
               (size_t[]){8, 8}, 2};
    fake_call("cuMemcpyBatchAsync_v2", &batch, NULL);
}

SCENARIO(asynchronous_copies) {
    cuMemcpyAsync_params copy = {FAKE_DEVICE_0, PAGEABLE, 8};
    IN_REGION("pageable", copy_in_every_way(PAGEABLE));
    IN_REGION("pinned", copy_in_every_way(FAKE_PINNED));
    IN_REGION("captured", capture("cuMemcpyAsync", &copy));
    IN_REGION("refused", call_for(0, "cuMemcpyAsync", &copy, CUDA_ERROR_INVALID_VALUE));
}

TEST(an_asynchronous_copy_is_a_wait_only_with_pageable_memory) {
    const tmr_profile *profile = RUN(asynchronous_copies)->profile;
    assert_exactly(count(profile, "pageable", "gpu_wait"), 8);
    assert_absent(sum(profile, "pinned", "gpu_wait"));
    assert_absent(sum(profile, "captured", "gpu_wait"));
    assert_absent(sum(profile, "refused", "gpu_wait"));
}

static void *wait_and_allocate(void *unused) {
    synchronize();
    allocate(FAKE_DEVICE_0, 100);
    return unused;
}

SCENARIO(calls_in_all_places) {
    IN_REGION("adopter", join(start_thread(wait_and_allocate, NULL)));
    IN_REGION("muted", (tmr_mute(), wait_and_allocate(NULL), tmr_unmute()));
    start_bundle("untraced", "wall_clock");
    wait_and_allocate(NULL);
    tmr_pop("untraced");
    wait_and_allocate(NULL);
}

TEST(calls_outside_traced_regions_leave_no_value_and_no_node) {
    const tmr_profile *profile = RUN(calls_in_all_places, "TMR_COMPONENTS=" TRACED)->profile;
    assert_exactly(count(profile, "adopter", "gpu_wait"), 1);
    assert_exactly(sum(profile, "adopter", "gpu_allocated"), 100);
    assert_absent(sum(profile, "muted", "gpu_wait"));
    assert_absent(sum(profile, "untraced", "gpu_wait"));
    assert_absent(sum(profile, "untraced", "gpu_allocated"));
    assert_null(find(profile, "(unplaced)"));

    profile = RUN(calls_in_all_places, "TMR_ADOPT_MAIN=off")->profile;
    assert_absent(sum(profile, "adopter", "gpu_wait"));
    assert_null(find(profile, "(unplaced)"));
}

static void dawdle(void *events, const tmr_event *event) {
    ++*(int *)events;
    spin(100 * MS);
}

SCENARIO(slow_tool) {
    static int events;
    unsigned domains = TMR_DOMAIN_LAUNCH | TMR_DOMAIN_MEMORY;
    CHECK(
        tmr_subscribe(&(tmr_subscriber){sizeof(tmr_subscriber), &events, domains, domains, dawdle},
                      NULL) == TMR_OK);
    start_bundle("region", TRACED);
    synchronize();
    CALL(cuMemHostRegister_v2, pointer(PAGEABLE), 8);
    CALL(cuMemUnmap, FAKE_DEVICE_0, 8);
    CHECK(events == 0);
    CALL(cuMemFree_v2, FAKE_DEVICE_0);
    CHECK(events == 2);
    tmr_pop("region");
}

TEST(tools_hear_of_no_more_calls_and_their_time_is_no_wait) {
    const tmr_profile *profile = RUN(slow_tool)->profile;
    assert_exactly(count(profile, "region", "gpu_wait"), 3);
    assert_between(sum(profile, "region", "gpu_wait"), 0, 90 * MS);
}

SCENARIO(sweep_in_region) {
    static char kernel[] = "kernel";
    start_bundle("region", TRACED);
    tmr_sweep sweep = {sizeof sweep, "step", 64, 128, .function = kernel};
    CHECK(tmr_sweep_launch(&sweep, NULL) == TMR_OK);
    CHECK(fake.context_waits > 2);
    tmr_pop("region");
}

TEST(tmrs_own_syncs_are_no_waits) {
    const struct run *run =
        RUN(sweep_in_region, "TMR_SWEEP=on", "TMR_SWEEP_LOG=log.csv", "TMR_TRACE=trace.json");
    assert_absent(sum(run->profile, "region", "gpu_wait"));
    assert_null(strstr(read_text("trace.json"), "Synchronize"));
}

/* ---- Allocations ---- */

static void create(CUmemGenericAllocationHandle handle, size_t bytes, CUmemLocationType location) {
    CALL(cuMemCreate, &handle, bytes, &(CUmemAllocationProp){.location = {location}});
}

static void allocate_in_every_way(void) {
    CUdeviceptr address = FAKE_DEVICE_0;
    call_for(5 * MS, "cuMemAlloc_v2", &(cuMemAlloc_v2_params){&address, 1}, CUDA_SUCCESS);
    CALL(cuMemAllocManaged, &(CUdeviceptr){FAKE_DEVICE_0 + 100}, 2);
    CALL(cuMemAllocPitch_v2, &(CUdeviceptr){FAKE_DEVICE_0 + 200}, &(size_t){2}, 1, 2);
    CALL(cuMemAllocAsync, &(CUdeviceptr){FAKE_DEVICE_0 + 300}, 8);
    create(1, 16, CU_MEM_LOCATION_TYPE_DEVICE);
    CALL(cuMemAllocFromPoolAsync_ptsz, &(CUdeviceptr){FAKE_DEVICE_1}, 10);
}

static void pin_in_every_way(void) {
    CALL(cuMemAllocHost_v2, &(void *){pointer(FAKE_PINNED)}, 1);
    CALL(cuMemHostAlloc, &(void *){pointer(FAKE_PINNED + 100)}, 2);
    CALL(cuMemHostRegister_v2, pointer(PAGEABLE), 4);
    CALL(cuMemAllocFromPoolAsync_ptsz, &(CUdeviceptr){FAKE_PINNED + 200}, 8);
    create(2, 16, CU_MEM_LOCATION_TYPE_HOST_NUMA);
}

SCENARIO(every_allocation) {
    cuMemAllocAsync_params large = {&(CUdeviceptr){FAKE_DEVICE_0 + 1000}, 1000};
    start_bundle("outer", TRACED);
    IN_REGION("device", allocate_in_every_way());
    IN_REGION("pinned", pin_in_every_way());
    IN_REGION("refused", call_for(0, "cuMemAlloc_v2", &large, CUDA_ERROR_OUT_OF_MEMORY));
    tmr_pop("outer");
    fake_context = 2;
    IN_REGION("captured", (allocate(FAKE_DEVICE_1 + 100, 1), capture("cuMemAllocAsync", &large)));
    IN_REGION("array",
              (allocate(FAKE_DEVICE_1 + 200, 1), fake_call("cuArray3DCreate_v2", NULL, NULL)));
}

TEST(every_kind_of_allocation_counts_in_its_own_place) {
    const tmr_profile *profile = RUN(every_allocation)->profile;
    assert_exactly(sum(profile, "outer", "gpu_allocated"), 41);
    assert_exactly(count(profile, "outer/device", "gpu_allocated"), 6);
    assert_between(sum(profile, "outer/device", "gpu_allocation_time"), 5 * MS,
                   sum(profile, "outer/device", "wall_clock") * 1.01);
    assert_exactly(attribute(at(profile, "outer/device"), "gpu_memory_peak"), 31);
    assert_exactly(attribute(at(profile, "outer"), "gpu_memory_peak"), 31);
    assert_absent(sum(profile, "outer/device", "gpu_pinned"));

    assert_exactly(sum(profile, "outer/pinned", "gpu_pinned"), 31);
    assert_exactly(count(profile, "outer/pinned", "gpu_pinned"), 5);
    assert_absent(sum(profile, "outer/pinned", "gpu_allocated"));
    assert_absent(sum(profile, "outer/refused", "gpu_allocated"));
    assert_exactly(tally("gpu_memory_peak"), 31);
    assert_exactly(tally("gpu_pinned_peak"), 31);

    assert_false(tmr_profile_has_flag(at(profile, "outer"), "partial"));
    assert_exactly(sum(profile, "captured", "gpu_allocated"), 1);
    assert_true(tmr_profile_has_flag(at(profile, "captured"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "array"), "partial"));
}

/* What is in use on device 0, by the peak that one more byte makes in a region of its own. */
static double in_use(void) {
    static int probes;
    char label[32];
    (void)snprintf(label, sizeof label, "probe %d", probes++);
    IN_REGION(label, allocate(FAKE_DEVICE_1 - 1, 1));
    CALL(cuMemFree_v2, FAKE_DEVICE_1 - 1);
    tmr_profile *profile = snapshot();
    double bytes = attribute(at(profile, label), "gpu_memory_peak") - 1;
    tmr_profile_free(profile);
    return bytes;
}

SCENARIO(frees) {
    CHECK(in_use() == 0);
    allocate(FAKE_DEVICE_0, 100);
    CALL(cuMemAllocAsync, &(CUdeviceptr){FAKE_DEVICE_0 + 100}, 20);
    CALL(cuMemFree_v2, FAKE_DEVICE_0 + 5000);
    call_for(0, "cuMemFree_v2", &(cuMemFree_v2_params){FAKE_DEVICE_0}, CUDA_ERROR_INVALID_VALUE);
    CHECK(in_use() == 120);
    CALL(cuMemFree_v2, FAKE_DEVICE_0);
    CHECK(in_use() == 20);
    CALL(cuMemFreeAsync, FAKE_DEVICE_0 + 100);
    CHECK(in_use() == 0);
    for (uint64_t i = 0; i < 3; i++) {
        CALL(cuMemHostAlloc, &(void *){pointer(FAKE_PINNED + 100 * i)}, 5);
        CALL(cuMemHostRegister_v2, pointer(PAGEABLE + 100 * i), 2);
        CALL(cuMemFreeHost, pointer(FAKE_PINNED + 100 * i));
        CALL(cuMemHostUnregister, pointer(PAGEABLE + 100 * i));
    }
}

TEST(the_peak_follows_allocations_and_frees_outside_regions_too) {
    RUN(frees);
    assert_exactly(tally("gpu_memory_peak"), 121);
    assert_exactly(tally("gpu_pinned_peak"), 7);
}

SCENARIO(virtual_memory) {
    CHECK(in_use() == 0);
    for (uint64_t i = 0; i < 10; i++) {
        create(1 + i, 100, CU_MEM_LOCATION_TYPE_DEVICE);
        CALL(cuMemMap, FAKE_DEVICE_0 + 100 * i, 100, 0, 1 + i);
        CALL(cuMemRelease, 1 + i);
    }
    CHECK(in_use() == 1000);
    CALL(cuMemUnmap, FAKE_DEVICE_0 + 100, 900);
    CHECK(in_use() == 100);

    for (int i = 0; i < 2; i++)
        CALL(cuMemRetainAllocationHandle, &(CUmemGenericAllocationHandle){1},
             pointer(FAKE_DEVICE_0 + 50));
    CALL(cuMemUnmap, FAKE_DEVICE_0, 100);
    CALL(cuMemRelease, 1);
    CHECK(in_use() == 100);

    CALL(cuMemMap, FAKE_DEVICE_0, 100, 0, 1);
    CALL(cuMemMap, FAKE_DEVICE_0 + 100, 100, 0, 1);
    CALL(cuMemMap, FAKE_DEVICE_0 + 200, 100, 0, 77); /* another process's */
    CALL(cuMemRelease, 1);
    CALL(cuMemUnmap, FAKE_DEVICE_0, 100);
    CHECK(in_use() == 100);
    CALL(cuMemUnmap, FAKE_DEVICE_0 + 100, 200);
    CHECK(in_use() == 0);
}

TEST(virtual_memory_is_in_use_until_it_is_both_released_and_unmapped) {
    RUN(virtual_memory);
    assert_exactly(tally("gpu_memory_peak"), 1001);
}

static void *take_the_address(void *unused) {
    allocate(FAKE_DEVICE_0, 30);
    return unused;
}

SCENARIO(address_reused_during_free) {
    cuMemFree_v2_params freed = {FAKE_DEVICE_0};
    CHECK(in_use() == 0);
    allocate(FAKE_DEVICE_0, 100);
    fake_enter("cuMemFree_v2", 1, &freed, NULL);
    join(start_thread(take_the_address, NULL));
    fake_exit("cuMemFree_v2", 1, &freed, CUDA_SUCCESS);
    CHECK(in_use() == 30);
}

TEST(a_free_spares_another_threads_allocation_at_the_same_address) {
    RUN(address_reused_during_free);
    assert_exactly(tally("gpu_memory_peak"), 100);
}

SCENARIO(context_ends) {
    CHECK(in_use() == 0);
    for (uint64_t i = 0; i < 100; i++) {
        fake_context = i % 2 ? 1 : 3;
        allocate(FAKE_DEVICE_0 + 100 * i, fake_context == 1 ? 100 : 1);
    }
    CALL(cuMemAllocAsync, &(CUdeviceptr){FAKE_DEVICE_0 + 20000}, 200);
    create(1, 400, CU_MEM_LOCATION_TYPE_DEVICE);
    CALL(cuMemMap, FAKE_DEVICE_0 + 30000, 400, 0, 1);
    CALL(cuMemRelease, 1);
    fake_end_context();
    CHECK(in_use() == 650);
}

TEST(a_context_takes_its_memory_with_it_but_not_pooled_or_virtual_memory) {
    RUN(context_ends);
    assert_exactly(tally("gpu_memory_peak"), 5650);
}

SCENARIO(reset_after_a_peak) {
    IN_REGION("before", allocate(FAKE_DEVICE_0, 10));
    allocate(FAKE_DEVICE_0 + 100, 1000);
    CALL(cuMemFree_v2, FAKE_DEVICE_0 + 100);
    CALL(cuMemHostRegister_v2, pointer(PAGEABLE), 8);
    CALL(cuMemHostUnregister, pointer(PAGEABLE));
    CHECK(tmr_reset() == TMR_OK);
    IN_REGION("before", allocate(FAKE_DEVICE_0 + 100, 5));
}

TEST(a_reset_restarts_the_peak_from_what_is_in_use) {
    const tmr_profile *profile = RUN(reset_after_a_peak)->profile;
    assert_exactly(attribute(at(profile, "before"), "gpu_memory_peak"), 15);
    assert_exactly(tally("gpu_memory_peak"), 15);
    assert_exactly(tally("gpu_pinned_peak"), 0);
}

static void *churn(void *first) {
    start_bundle("churn", TRACED);
    for (uint64_t i = 0; i < 2000; i++) {
        allocate((uintptr_t)first + 10 * i, 10);
        CALL(cuMemFree_v2, (uintptr_t)first + 10 * i);
    }
    tmr_pop("churn");
    return NULL;
}

SCENARIO(threads_allocate) {
    CHECK(in_use() == 0);
    pthread_t threads[4];
    for (uint64_t i = 0; i < 4; i++)
        threads[i] = start_thread(churn, pointer(FAKE_DEVICE_0 + (i << 20)));
    for (size_t i = 0; i < 4; i++)
        join(threads[i]);
    CHECK(in_use() == 0);
}

TEST(threads_share_one_ledger) {
    const tmr_profile *profile = RUN(threads_allocate)->profile;
    assert_exactly(sum(profile, "churn", "gpu_allocated"), 80000);
    assert_between(tally("gpu_memory_peak"), 10, 40);
}

/* ---- The timeline ---- */

/* "name=bytes " or "name " for each event of the category. */
static const char *events_of(const char *category) {
    json_t *events = json_load_file("trace.json", 0, NULL);
    assert_non_null(events);
    const char *list = "";
    size_t i;
    const json_t *event;
    json_array_foreach(events, i, event) {
        const char *its_category = json_string_value(json_object_get(event, "cat"));
        if (!its_category || strcmp(its_category, category) != 0)
            continue;
        const json_t *bytes = json_object_get(json_object_get(event, "args"), "bytes");
        list = text_of("%s%s%s ", list, json_string_value(json_object_get(event, "name")),
                       bytes ? text_of("=%d", (int)json_integer_value(bytes)) : "");
    }
    json_decref(events);
    return list;
}

static double duration_of(const char *name) {
    const char *slice = strstr(read_text("trace.json"), name);
    assert_non_null(slice);
    return strtod(strstr(slice, "\"dur\":") + strlen("\"dur\":"), NULL) * 1000;
}

SCENARIO(timeline) {
    TMR_SCOPE("region");
    allocate(FAKE_DEVICE_0, 100);
    CALL(cuMemAllocAsync, &(CUdeviceptr){FAKE_DEVICE_1}, 20);
    CALL(cuMemHostRegister_v2, pointer(PAGEABLE), 3);
    CALL(cuMemcpyAsync, FAKE_DEVICE_0, FAKE_PINNED, 8);
    fake_call("cuMemcpyHtoD_v2", NULL, NULL);
    call_for(5 * MS, "cuStreamSynchronize_ptsz", NULL, CUDA_SUCCESS);
    CALL(cuMemFree_v2, FAKE_DEVICE_0);
    fake_end_context();
    CHECK(tmr_set("TMR_ENABLED", "off") == TMR_OK);
    wait_and_allocate(NULL);
}

TEST(the_timeline_has_one_slice_for_each_wait_and_a_counter_for_each_place) {
    RUN(timeline, "TMR_TRACE=trace.json");
    assert_string_equal(events_of("wait"), "cuMemcpyHtoD_v2 cuStreamSynchronize cuMemFree_v2 ");
    assert_string_equal(events_of("cuda"), "cuMemAlloc_v2 cuMemAllocAsync cuMemcpyAsync ");
    assert_string_equal(events_of("memory"), "GPU 0 memory=100 GPU 1 memory=20 pinned memory=3 "
                                             "GPU 0 memory=0 pinned memory=0 ");
    assert_int_equal(occurrences(read_text("trace.json"), "\"ph\":\"C\""), 5);
    assert_between(duration_of("cuStreamSynchronize"), 5 * MS, duration_of("\"region\"") * 1.01);
}

/* Enough to fill the timeline's buffer. */
static void make_many_calls(void) {
    for (int i = 0; i < 1000; i++)
        wait_and_allocate(NULL);
}

SCENARIO(calls_in_a_child_and_after_the_end) {
    fake.has_no_gpu = true; /* which is how the driver answers until CUDA starts */
    CHECK(tmr_set("TMR_TRACE", "trace.json") == TMR_OK);
    start_bundle("job", TRACED);
    pid_t child = fork();
    int status = 0;
    if (child == 0)
        make_many_calls();
    else if (waitpid(child, &status, 0) == child)
        printf("%d", child);
    CHECK(status == 0);
    tmr_pop("job");
    CHECK(tmr_finalize() == TMR_OK);
    make_many_calls();
}

TEST(a_forked_child_has_waits_in_its_profile_but_not_on_the_timeline) {
    const struct run *run = RUN(calls_in_a_child_and_after_the_end);
    assert_exactly(count(load(text_of("profile-%s.json", run->out)), "job", "gpu_wait"), 1000);
    assert_string_equal(events_of("region"), "job ");
    assert_string_equal(events_of("wait"), "");
    assert_string_equal(events_of("memory"), "");
}
