#include "sweep/choice.h"

#include "core/settings.h"
#include "gpu/kernel_filter.h"
#include "gpu/kernel_names.h"
#include "support/words.h"
#include "sweep/openmp.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <stdlib.h>

/* ---- Libraries' kernels ---- */

static bool begins_with_any(const char *text, const char *list) {
    for (struct word start; word_next(&list, " ", &start);)
        if (strncmp(text, start.text, start.length) == 0)
            return true;
    return false;
}

static const char *file_with(void *code) {
    Dl_info file;
    return dladdr(code, &file) && file.dli_fname ? basename(file.dli_fname) : "";
}

/* That of the innermost frame that is outside CUDA. */
static const char *calling_file(void) {
    void *frames[48];
    bool has_met_cuda = false;
    for (int i = 0, count = backtrace(frames, COUNT_OF(frames)); i < count; i++) {
        bool is_cuda = begins_with_any(file_with(frames[i]), "libcuda. libcudart. libcupti.");
        if (has_met_cuda && !is_cuda)
            return file_with(frames[i]);
        has_met_cuda |= is_cuda;
    }
    return "";
}

/* The names are for those that are compiled into the program. */
static bool is_of_library(const tmr_kernel *kernel) {
    const char *name = kernel->name + (text_begins(kernel->name, "void ") ? strlen("void ") : 0);
    return begins_with_any(name, "cub:: thrust:: cuda:: cutlass at:: cublas cudnn cusparse nccl") ||
           begins_with_any(
               calling_file(),
               "libcublas libcudnn libcufft libcurand libcusolver libcusparse libcutensor "
               "libnccl libnpp libnvinfer libnvjpeg libnvshmem libtorch xla_");
}

/* ---- The choice ---- */

bool kernel_is_chosen(const struct gpu_call *call, const tmr_kernel *kernel) {
    struct buffer name = {0};
    tmr_kernel known_as = *kernel;
    if (openmp_add_name(&name, kernel->mangled_name))
        known_as.name = buffer_text(&name);
    bool is_skipped = kernel_is_listed(tmr_setting_get(SKIP_KERNELS_SETTING), &known_as);
    bool is_named = kernel_is_listed(tmr_setting_get(KERNELS_SETTING), &known_as);
    buffer_release(&name);
    if (is_skipped || !is_named)
        return false;
    return setting_is_given(KERNELS_SETTING)
               ? !is_of_library(kernel)
               : openmp_learn_facts(call, kernel->mangled_name).runtime_sets_teams;
}

static bool can_print(const struct image *image, const char *symbol) {
    bool *prints = image_mark_callers(image, (const char *[]){"vprintf", NULL});
    bool can = !prints || prints[image_find_function(image, symbol) - image->symbols];
    free(prints);
    return can;
}

const char *objection_to_kernel(const tmr_kernel *kernel, const struct module *module) {
    if (kernel->grid[1] * kernel->grid[2] != 1 || kernel->block[1] * kernel->block[2] != 1)
        return "its shape has more than one dimension";
    if (!kernel->grid[0] || !kernel->block[0])
        return "its shape is empty";
    if (!module)
        return "its code was loaded before gpu_sweep started";
    if (kernel_name_of(kernel->mangled_name)->launches_work)
        return "it launches work of its own";
    return can_print(&module->image, kernel->mangled_name) ? "it can print" : NULL;
}
