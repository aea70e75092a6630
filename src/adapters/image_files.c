/* TMR_GPU_IMAGES: a file for each module of GPU code that is loaded. */
#include "adapters/logs.h"
#include "formats/file.h"
#include "support/guard.h"

#include <unistd.h>

#define SETTING "TMR_GPU_IMAGES"

static bool write_image(const void *subject, FILE *stream) {
    const tmr_module *module = subject;
    (void)fwrite(module->image, 1, module->image_size, stream);
    return true;
}

static void on_module(void *context, const tmr_event *event) {
    GUARD_IO();
    const char *folder = log_path(SETTING);
    if (!folder || !event->module->image)
        return;
    struct buffer path = {0};
    tmr_error error = {.text = "out of memory"};
    buffer_format(&path, "%s/%d-%u.cubin", folder, getpid(), event->module->id);
    if (path.failed || file_write(buffer_text(&path), write_image, event->module, &error) != TMR_OK)
        tmr_diagnose(TMR_CRITICAL, "log_not_written", SETTING ": %s", error.text);
    buffer_release(&path);
}

static void configure(void) {
    (void)tmr_subscribe(&(tmr_subscriber){.size = sizeof(tmr_subscriber),
                                          .enter_domains = TMR_DOMAIN_MODULE,
                                          .on_event = on_module},
                        NULL);
}

const struct log image_files = {
    {SETTING, TMR_SETTING_PATH, "none", "a folder for the images of the GPU code that is loaded"},
    configure};
