/* What tools see of a fake GPU. */
#include "fake_cuda/fake.h"

#include <jansson.h>
#include <tmr/tool.h>

static char handle, stream;

static void print_kernel(const tmr_kernel *kernel) {
    if (kernel)
        printf(" %s %ux%ux%u/%u+%u", kernel->name, kernel->grid[0], kernel->grid[1],
               kernel->grid[2], kernel->block[0], kernel->dynamic_shared_bytes);
}

static void print_number(const char *name, const uint64_t *number) {
    if (number)
        printf(" %s=%llu", name, (unsigned long long)*number);
}

static void print_event(void *context, const tmr_event *event) {
    const tmr_gpu_call *call = event->call;
    printf("%c[%s]", event->phase == TMR_PHASE_ENTER ? '+' : '-', tmr_node_label(event->node));
    if (event->module)
        printf(" module %u of %zu bytes", event->module->id, event->module->image_size);
    if (call) {
        CHECK(call->correlation == fake_current_correlation &&
              (!call->kernel || call->kernel->handle == &handle));
        printf(" %s%s", call->function, call->stream == &stream ? " stream" : "");
        print_kernel(call->kernel);
        print_number("bytes", call->bytes);
        print_number("address", call->address);
        print_number("id", call->user_id);
    }
    printf("\n");
}

static void print_completion(void *context, const tmr_completion *done) {
    printf("done[%s] %d ns", tmr_node_label(done->node), (int)(done->end - done->start));
    print_kernel(done->kernel);
    print_number("id", done->user_id);
    printf("\n");
}

static void module_event(CUpti_CallbackId event, uint32_t id) {
    static const char image[] = "\177ELF";
    CUpti_ModuleResourceData module = {id, sizeof image, image};
    fake_module(event, &module);
}

static void launch(void) {
    cuLaunchKernel_params params = {(void *)&handle, 2, 3, 4, 64, 1, 1, 128, (void *)&stream};
    CUpti_ActivityKernel9 kernel =
        fake_kernel(fake_call("cuLaunchKernel", &params, "_Z1kv"), "_Z1kv", 10);
    fake_record(&kernel, sizeof kernel);
}

SCENARIO(launches) {
    tmr_subscriber regions_only = {sizeof regions_only, NULL, TMR_DOMAIN_DIAGNOSTIC, 0,
                                   print_event};
    CHECK(tmr_subscribe(&regions_only, NULL) == TMR_OK && !fake.subscribed);
    tmr_subscriber tool = {sizeof tool,       NULL,        TMR_DOMAIN_LAUNCH | TMR_DOMAIN_MODULE,
                           TMR_DOMAIN_MODULE, print_event, print_completion};
    CHECK(tmr_subscribe(&tool, NULL) == TMR_OK);
    module_event(CUPTI_CBID_RESOURCE_MODULE_LOADED, 5);
    TMR_SCOPE("region");
    tmr_user_id_push(1);
    tmr_user_id_push(UINT64_MAX);
    launch();
    tmr_user_id_pop(NULL);
    module_event(CUPTI_CBID_RESOURCE_MODULE_LOADED, 6);
    CUlaunchConfig config = {7, 1, 1, 32, 1, 1};
    fake_call("cuLaunchKernelEx", &(cuLaunchKernelEx_params){&config, (void *)&handle}, "_Z1kv");
    tmr_user_id_pop(NULL);
    module_event(CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING, 5);
    launch();
    fake_call("cuGraphLaunch", &(cuGraphLaunch_params){NULL, (void *)&stream}, NULL);
    fake_call("cuMemsetD8_v2", NULL, NULL);
}

TEST(a_launch_and_its_completion_say_what_and_where) {
    const struct run *run = RUN(launches);
    assert_string_equal(run->out,
                        "+[] module 5 of 5 bytes\n"
                        "+[region] cuLaunchKernel stream k() 2x3x4/64+128 id=18446744073709551615\n"
                        "+[region] module 6 of 5 bytes\n"
                        "+[region] cuLaunchKernelEx k() 7x1x1/32+0 id=1\n"
                        "-[region] module 5 of 5 bytes\n"
                        "+[region] cuLaunchKernel stream k() 2x3x4/64+128\n"
                        "+[region] cuGraphLaunch stream\n"
                        "done[region] 10 ns k() 1x1x1/1+0 id=18446744073709551615\n"
                        "done[region] 10 ns k() 1x1x1/1+0\n");
    assert_int_equal(child_count(at(run->profile, "region")), 0);
}

SCENARIO(memory_operations) {
    tmr_subscriber tool = {sizeof tool, NULL, 0, TMR_DOMAIN_MEMORY, print_event};
    CHECK(tmr_subscribe(&tool, NULL) == TMR_OK);
    fake_call("cuMemAlloc_v2", &(cuMemAlloc_v2_params){&(CUdeviceptr){4096}, 100}, NULL);
    fake_call("cuMemcpyHtoD_v2", &(cuMemcpyHtoD_v2_params){4096, NULL, 50}, NULL);
    fake_call("cuMemcpyAsync_ptsz", &(cuMemcpyAsync_ptsz_params){0, 0, 8, (void *)&stream}, NULL);
    fake_call("cuMemsetD32Async", &(cuMemsetD32Async_params){0, 0, 3, (void *)&stream}, NULL);
    fake_call("cuMemcpy2D_v2", NULL, NULL);
    fake_call("cuMemFree_v2", &(cuMemFree_v2_params){4096}, NULL);
    launch();
}

TEST(memory_operations_give_what_their_calls_have) {
    assert_string_equal(RUN(memory_operations)->out, "-[] cuMemAlloc_v2 bytes=100 address=4096\n"
                                                     "-[] cuMemcpyHtoD_v2 bytes=50\n"
                                                     "-[] cuMemcpyAsync_ptsz stream bytes=8\n"
                                                     "-[] cuMemsetD32Async stream bytes=12\n"
                                                     "-[] cuMemcpy2D_v2\n"
                                                     "-[] cuMemFree_v2 address=4096\n");
}

SCENARIO(launch_before_any_region) {
    launch();
    start_bundle("region", "cupti_activity");
    launch();
    tmr_pop("region");
}

TEST(the_example_tool_shares_the_slot_with_tracing) {
    const struct run *run =
        RUN(launch_before_any_region, "TMR_PLUGINS=" BUILD_FOLDER "/examples/liblaunch_tool.so");
    assert_contains(run->out, "in \"\": k(), 2 blocks wide\n");
    assert_contains(run->out, "in \"region\": k(), 2 blocks wide\n2 kernels ran for");
    assert_laps(run->profile, "region/k()", 1);
}

SCENARIO(overlapping_work) {
    TMR_SCOPE("say \"hi\"");
    fake_now = (uint64_t)time(NULL) * 1000000000;
    fake_launch("long", 5000);
    fake_launch("overlapping", 1000);
    uint32_t graph = fake_call("cuGraphLaunch", NULL, NULL);
    for (int i = 0; i < 2; i++) {
        fake_now += 10000;
        CUpti_ActivityKernel9 node = fake_kernel(graph, "node", 1000);
        fake_record(&node, sizeof node);
    }
}

static const json_t *event_named(const json_t *events, const char *name) {
    size_t i;
    const json_t *event;
    json_array_foreach(events, i, event) {
        if (strcmp(json_string_value(json_object_get(event, "name")), name) == 0)
            return event;
    }
    return NULL;
}

static double field(const json_t *events, const char *name, const char *key) {
    return json_number_value(json_object_get(event_named(events, name), key));
}

TEST(the_timeline_gives_overlapping_work_a_spare_lane_and_each_launch_one_arrow) {
    RUN(overlapping_work, "TMR_TRACE=new/trace.json");
    json_t *events = json_load_file("new/trace.json", 0, NULL);
    assert_non_null(event_named(events, "say \"hi\""));
    assert_exactly(field(events, "long", "dur"), 5);
    assert_true(field(events, "long", "tid") != field(events, "overlapping", "tid"));
    assert_exactly(field(events, "node", "tid"), field(events, "long", "tid"));
    json_decref(events);
    assert_int_equal(occurrences(read_text("new/trace.json"), "\"ph\":\"s\""), 3);
    assert_int_equal(occurrences(read_text("new/trace.json"), "\"ph\":\"f\""), 3);
}

TEST(a_timeline_that_cannot_be_written_costs_one_line) {
    const struct run *run = RUN(overlapping_work, "TMR_TRACE=/dev/full", "TMR_REPORT=none");
    assert_contains(run->err, "TMR_TRACE: cannot write /dev/full: No space left");
    assert_int_equal(problems(run->profile, NULL), 1);
}
