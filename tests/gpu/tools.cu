// <tmr/tool.h> on a real GPU.
#include "kernels.h"

#include <initializer_list>
#include <tmr/tool.h>
#include <unistd.h>

static uint32_t last_module;

static void print_event(void *, const tmr_event *event) {
    const tmr_gpu_call *call = event->call;
    if (event->module) {
        CHECK(event->module->image_size > 4 && memcmp(event->module->image, "\177ELF", 4) == 0);
        last_module = event->module->id;
        printf("module %s\n", event->phase == TMR_PHASE_ENTER ? "loaded" : "unloaded");
        return;
    }
    uint32_t module = 0;
    printf("call %d in '%s':", call->kind, tmr_node_label(event->node));
    if (call->kernel && call->kernel->handle && tmr_launch_module(call, &module) == TMR_OK &&
        module == last_module)
        printf(" %s %u %u", call->kernel->name, call->kernel->grid[0], call->kernel->block[0]);
    if (call->bytes)
        printf(" %d bytes", static_cast<int>(*call->bytes));
    printf("%s%s id %d\n", call->address ? " address" : "", call->stream ? " stream" : "",
           call->user_id ? static_cast<int>(*call->user_id) : -1);
}

static void print_completion(void *, const tmr_completion *done) {
    CHECK(done->end > done->start);
    printf("done %d in '%s': %s id %d\n", done->kind, tmr_node_label(done->node),
           done->kernel ? done->kernel->name : "-",
           done->user_id ? static_cast<int>(*done->user_id) : -1);
}

SCENARIO(watched) {
    tmr_subscriber tool = {
        sizeof tool,       nullptr,
        TMR_DOMAIN_MODULE, TMR_DOMAIN_LAUNCH | TMR_DOMAIN_MEMORY | TMR_DOMAIN_MODULE,
        print_event,       print_completion};
    CHECK(tmr_subscribe(&tool, nullptr) == TMR_OK);
    cudaStream_t stream;
    float *x = nullptr;
    float host[4] = {};
    CUDA(cudaStreamCreate(&stream));
    CUDA(cudaMalloc(&x, 8192));
    {
        TMR_SCOPE("region");
        tmr_user_id_push(42);
        launch_add_one(x, 2048, stream);
        CUDA(cudaMemcpyAsync(host, x, sizeof host, cudaMemcpyDeviceToHost, stream));
        tmr_user_id_pop(nullptr);
        CUDA(cudaMemset(x, 0, 100));
    }
    CUDA(cudaFree(x));
    CUDA(cudaDeviceReset());
}

TEST(a_tool_sees_calls_modules_and_completions) {
    const char *out = RUN(watched)->out;
    for (const char *line :
         {"call 4 in '': 8192 bytes address id -1\n", "module loaded\n",
          "call 0 in 'region': " ADD_ONE " 2 256 stream id 42\n",
          "call 2 in 'region': 16 bytes stream id 42\n", "call 3 in 'region': 100 bytes id -1\n",
          "call 5 in '': address id -1\n", "module unloaded\n",
          "done 0 in 'region': " ADD_ONE " id 42\n", "done 2 in 'region': - id 42\n",
          "done 3 in 'region': - id -1\n"})
        assert_contains(out, line);
    assert_int_equal(occurrences(out, "done "), 3);
}

TEST(the_example_tool_works_beside_tracing_and_counters) {
    const struct run *run = RUN_PROGRAM(BUILD_FOLDER "/examples/mixed_bundles",
                                        "TMR_PLUGINS=" BUILD_FOLDER "/examples/liblaunch_tool.so");
    assert_int_equal(
        occurrences(run->out,
                    "in \"traced\": scale(float*, float), 1048576 blocks wide, from module"),
        15);
    assert_contains(run->out, "\n25 kernels ran for");
    assert_laps(run->profile, "outer/traced/scale(float*, float)", 15);
}

void launch_first_namesake(), launch_second_namesake();

static void print_module(void *, const tmr_event *event) {
    uint32_t module = 0;
    uint64_t offset = 0;
    CHECK(tmr_launch_module(event->call, &module) == TMR_OK);
    CHECK(tmr_launch_offset(event->call, &offset) == TMR_OK && offset > 0);
    printf("%s %d-%u.cubin\n", event->call->kernel->name, getpid(), module);
}

SCENARIO(namesakes) {
    tmr_subscriber tool = {sizeof tool, nullptr, 0, TMR_DOMAIN_LAUNCH, print_module};
    CHECK(tmr_subscribe(&tool, nullptr) == TMR_OK);
    launch_first_namesake();
    launch_second_namesake();
    launch_first_namesake();
}

TEST(kernels_of_one_name_lead_to_their_own_modules_whose_images_are_saved) {
    for (const char *loading : {"CUDA_MODULE_LOADING=LAZY", "CUDA_MODULE_LOADING=EAGER"}) {
        char files[3][64];
        assert_int_equal(sscanf(RUN(namesakes, loading, "TMR_GPU_IMAGES=images")->out,
                                "namesake() %63s namesake() %63s namesake() %63s", files[0],
                                files[1], files[2]),
                         3);
        assert_string_not_equal(files[0], files[1]);
        assert_string_equal(files[0], files[2]);
        assert_contains(read_text(text_of("images/%s", files[1])), "\177ELF");
    }
}
