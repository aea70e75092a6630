/* What tools learn of the GPU's code, with a fake GPU that has real cubins. */
#include "fake_cuda/fake.h"

#include <elf.h>
#include <tmr/tool.h>
#include <unistd.h>

/* By the name of its section, which tmr does not go by. */
static uint64_t offset_of_first(uint32_t module) {
    size_t size = 0;
    const char *image = fake_image_of(module, &size);
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *section = (const void *)(image + header->e_shoff);
    const char *names = image + section[header->e_shstrndx].sh_offset;
    while (strcmp(names + section->sh_name, ".text.first") != 0)
        section++;
    return section->sh_offset;
}

static void print_module(void *context, const tmr_event *event) {
    uint32_t module = 0;
    uint64_t offset = 0;
    tmr_status status = tmr_launch_module(event->call, &module);
    CHECK(tmr_launch_offset(event->call, &offset) == status);
    CHECK(status == TMR_OK ? offset == offset_of_first(module) : status == TMR_ABSENT);
    printf("%u ", module);
}

static void launch_from(uint32_t module) {
    fake_call("cuLaunchKernel", &(cuLaunchKernel_params){fake_handle(module, "first")}, "first");
}

SCENARIO(namesakes) {
    fake.hides_module_ids = getenv("OTHER_DRIVER");
    fake_load(1, "bare");
    tmr_subscriber tool = {sizeof tool, NULL, 0, TMR_DOMAIN_LAUNCH, print_module};
    CHECK(tmr_subscribe(&tool, NULL) == TMR_OK);
    fake_load(2, "bare");
    launch_from(2);
    fake_load(3, "with_lines");
    launch_from(2);
    launch_from(3);
    launch_from(1);
    fake_unload(2);
    launch_from(3);
    fake_call("cuGraphLaunch", NULL, NULL);
}

TEST(a_launch_leads_to_its_own_module_and_offset_though_others_have_its_name) {
    assert_string_equal(RUN(namesakes)->out, "2 2 3 0 3 0 ");
}

TEST(if_handles_lead_nowhere_a_name_counts_while_it_is_unique) {
    assert_string_equal(RUN(namesakes, "OTHER_DRIVER=1")->out, "2 0 0 0 3 0 ");
}

static void print_sample(void *context, const tmr_gpu_sample *sample) {
    printf("%u +%d %s %d\n", sample->module_id,
           (int)(sample->offset - offset_of_first(sample->module_id)), sample->reason,
           (int)sample->count);
}

static void print_end(void *context) {
    printf("end\n");
}

SCENARIO(sampled) {
    tmr_subscriber tool = {sizeof tool, .on_finish = print_end, .on_sample = print_sample};
    CHECK(tmr_subscribe(&tool, NULL) == TMR_OK);
    fake_load(1, "with_lines");
    fake_load(2, "shifted");
    launch_from(1);
    fake_stall(2, "first", 32, "long_scoreboard", 7);
    tmr_profile_free(snapshot());
    printf("snapshot\n");
    fake.holds_samples = true;
    fake_stall(1, "first", 16, "barrier", 2);
}

TEST(a_tool_gets_samples_as_module_offset_reason_and_count) {
    assert_string_equal(RUN(sampled)->out,
                        "2 +32 long_scoreboard 7\nsnapshot\n1 +16 barrier 2\nend\n");
}

SCENARIO(load_two) {
    lap("start");
    fake_load(1, "bare");
    fake_load(7, "with_lines");
    char path[64];
    static char saved[1 << 17];
    size_t size = 0;
    const void *image = fake_image_of(7, &size);
    (void)snprintf(path, sizeof path, "images/%d-7.cubin", getpid());
    FILE *file = fopen(path, "rb");
    printf("%d",
           file && fread(saved, 1, sizeof saved, file) == size && !memcmp(saved, image, size));
    CHECK(!file || fclose(file) == 0);
}

TEST(a_setting_saves_each_image_as_it_is_loaded) {
    assert_string_equal(RUN(load_two, "TMR_GPU_IMAGES=images")->out, "1");
    write_text("file", "");
    assert_contains(RUN(load_two, "TMR_GPU_IMAGES=file")->err, "TMR_GPU_IMAGES: ");
}
