#include "gpu/modules.h"

#include "support/index.h"
#include "support/locks.h"

#include <stdlib.h>

enum {
    MOST_UNLOADED = 256,
    MOST_COPIED_BYTES = 1 << 30
};

struct entry {
    struct module module; /* first, so that either pointer gives the other */
    struct entry *next;   /* the newest come first */
    const void *context;
    uint64_t checksum;
    bool is_loaded;
    _Atomic size_t holders; /* of which the list is one */

    /* Lines are slow to read, and most modules never get a sample. So the image is copied, and read
     * when a line is first asked for. */
    void *copy;
    size_t copy_size;
    struct line_table lines;
};

static _Atomic(const struct gpu_backend *) backend;
static _Atomic(const char *) why_unreadable;
static _Atomic unsigned uses;
static _Atomic size_t copied_bytes;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct entry *entries;

const char *modules_keep(const struct gpu_backend *attached, enum module_use use) {
    const char *why_not = attached->load_image_reader(use == MODULES_FOR_LINES);
    why_unreadable = attached->load_image_reader(false);
    backend = attached;
    uses |= use;
    return why_not;
}

uint64_t modules_checksum(const void *image, size_t size) {
    return (uint64_t)size << 32 | hash_bytes(image, size);
}

/* ---- Entries ---- */

static void copy_image(struct entry *entry, const tmr_module *loaded) {
    if (copied_bytes + loaded->image_size > MOST_COPIED_BYTES ||
        !(entry->copy = malloc(loaded->image_size))) {
        tmr_diagnose(TMR_WARNING, "gpu_lines_dropped",
                     "some kernels get no lines, for want of memory to keep their code");
        return;
    }
    memcpy(entry->copy, loaded->image, loaded->image_size);
    copied_bytes += entry->copy_size = loaded->image_size;
}

static void drop_copy(struct entry *entry) {
    free(entry->copy);
    copied_bytes -= entry->copy_size;
    entry->copy = NULL;
    entry->copy_size = 0;
}

static const struct module *hold(struct entry *entry) {
    if (entry)
        entry->holders++;
    return entry ? &entry->module : NULL;
}

static void let_go(struct entry *entry) {
    if (!entry || --entry->holders > 0)
        return;
    drop_copy(entry);
    arena_release(&entry->lines.arena);
    arena_release(&entry->module.image.arena);
    free(entry);
}

void module_let_go(const struct module *const *module) {
    let_go((struct entry *)*module);
}

/* ---- The list ---- */

void modules_add(const tmr_module *loaded) {
    struct entry *entry = uses && loaded->image ? malloc(sizeof *entry) : NULL;
    if (!entry)
        return;
    *entry =
        (struct entry){{loaded->id}, .context = loaded->context, .is_loaded = true, .holders = 1};
    (void)backend->read_image(loaded, &entry->module.image);
    if (uses & MODULES_FOR_SAMPLES)
        entry->checksum = modules_checksum(loaded->image, loaded->image_size);
    if ((uses & MODULES_FOR_LINES) && entry->module.image.has_lines)
        copy_image(entry, loaded);
    HOLD_MUTEX(&lock);
    entry->next = entries;
    entries = entry;
}

void modules_remove(const tmr_module *unloaded) {
    size_t room = uses & MODULES_FOR_SAMPLES ? MOST_UNLOADED : 0;
    HOLD_MUTEX(&lock);
    for (struct entry **link = &entries, *entry; (entry = *link);) {
        if (entry->module.id == unloaded->id && entry->context == unloaded->context)
            entry->is_loaded = false;
        if (entry->is_loaded || room > 0) {
            room -= !entry->is_loaded;
            link = &entry->next;
        } else {
            *link = entry->next;
            let_go(entry);
        }
    }
}

/* ---- Look-ups ---- */

static bool has_kernel(const struct entry *entry, const tmr_gpu_call *call) {
    return entry->is_loaded && entry->context == call->context &&
           image_find_function(&entry->module.image, call->kernel->mangled_name);
}

static struct entry *only_holder_of_name(const tmr_gpu_call *call) {
    struct entry *holder = NULL;
    size_t holders = 0;
    for (struct entry *entry = entries; entry; entry = entry->next) {
        if (has_kernel(entry, call)) {
            holder = entry;
            holders++;
        }
    }
    return holders == 1 ? holder : NULL;
}

/* The name is all that there is once the driver has gone, or if its handles have never led to the
 * right module. */
const struct module *module_of_launch(const tmr_gpu_call *call) {
    static bool handles_work;
    uint32_t id = 0;
    if (!call->kernel || !backend)
        return NULL;
    if (why_unreadable) {
        tmr_diagnose(TMR_WARNING, "gpu_modules_unknown", "kernels' modules are not known: %s",
                     why_unreadable);
        return NULL;
    }
    bool has_id = backend->module_of_kernel(call->kernel->handle, &id);
    HOLD_MUTEX(&lock);
    struct entry *entry = has_id ? entries : NULL;
    while (entry && !(entry->module.id == id && has_kernel(entry, call)))
        entry = entry->next;
    handles_work |= entry != NULL;
    return hold(handles_work && has_id ? entry : only_holder_of_name(call));
}

const struct module *module_with_checksum(const void *context, uint64_t checksum) {
    HOLD_MUTEX(&lock);
    struct entry *found = NULL;
    for (struct entry *entry = entries; entry && !(found && found->is_loaded); entry = entry->next)
        if (entry->context == context && entry->checksum == checksum &&
            (!found || entry->is_loaded))
            found = entry;
    return hold(found);
}

const struct line_row *module_line_at(const struct module *module, uint64_t offset) {
    static pthread_mutex_t reading = PTHREAD_MUTEX_INITIALIZER;
    struct entry *entry = (struct entry *)module;
    HOLD_MUTEX(&reading);
    if (entry->copy) {
        backend->read_lines(entry->copy, entry->copy_size, &entry->lines);
        drop_copy(entry);
    }
    return line_table_find(&entry->lines, offset);
}
