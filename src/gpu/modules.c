/* A launch does not carry its module's id, so kernels are matched by name. */
#include "gpu/modules.h"

#include "support/buffer.h"
#include "support/locks.h"

#include <stdlib.h>
#include <string.h>

struct module {
    struct module *next;
    uint32_t id;
    const void *context;
    struct buffer kernels; /* each name between two NULs */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct module *modules;

void modules_add(const struct gpu_backend *backend, const tmr_module *loaded) {
    struct module *module = loaded->image ? calloc(1, sizeof *module) : NULL;
    if (!module)
        return;
    module->id = loaded->id;
    module->context = loaded->context;
    buffer_add_bytes(&module->kernels, "", 1);
    backend->list_kernels(loaded, &module->kernels);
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
