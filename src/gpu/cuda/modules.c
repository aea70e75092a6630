/* CUPTI names a module by an id that no launch carries, so kernels are matched by name. A cubin has
 * a section .text.NAME for each. */
#include "gpu/cuda/modules.h"

#include "support/buffer.h"
#include "support/locks.h"

#include <stdlib.h>
#include <string.h>

#define CODE_SECTION "\0.text."

struct module {
    struct module *next;
    uint32_t id;
    const void *context;
    struct buffer kernels; /* each name between two NULs */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;

static void list_kernels(struct buffer *kernels, const char *image, const char *end) {
    buffer_add_bytes(kernels, "", 1);
    while ((image = memmem(image, (size_t)(end - image), CODE_SECTION, sizeof CODE_SECTION - 1))) {
        image += sizeof CODE_SECTION - 1;
        buffer_add_bytes(kernels, image, strnlen(image, (size_t)(end - image)));
        buffer_add_bytes(kernels, "", 1);
    }
}

void modules_add(const tmr_module *loaded) {
    struct module *module = loaded->image ? calloc(1, sizeof *module) : NULL;
    if (!module)
        return;
    module->id = loaded->id;
    module->context = loaded->context;
    list_kernels(&module->kernels, loaded->image, (const char *)loaded->image + loaded->image_size);
    HOLD_MUTEX(&lock);
    module->next = modules;
    modules = module;
}

void modules_remove(const tmr_module *unloaded) {
    HOLD_MUTEX(&lock);
    struct module **link = &modules;
    while (*link && ((*link)->id != unloaded->id || (*link)->context != unloaded->context))
        link = &(*link)->next;
    struct module *module = *link;
    if (module) {
        *link = module->next;
        buffer_release(&module->kernels);
        free(module);
    }
}

bool modules_find(const void *context, const char *symbol, uint32_t *id) {
    struct buffer wanted = {0};
    buffer_add_bytes(&wanted, "", 1);
    buffer_add(&wanted, symbol);
    size_t holders = 0;
    HOLD_MUTEX(&lock);
    for (const struct module *module = modules; module && !wanted.failed; module = module->next) {
        if (module->context == context &&
            memmem(buffer_text(&module->kernels), module->kernels.length, wanted.bytes,
                   wanted.length + 1)) {
            *id = module->id;
            holders++;
        }
    }
    buffer_release(&wanted);
    return holders == 1;
}
