#include "paths/pytorch.h"

#include "support/guard.h"
#include "support/loaded_code.h"
#include "support/words.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>

#define NEXT_NUMBER "_ZN2at15sequence_number4peekEv"
#define RUNNING_NODE "_ZN5torch8autograd16get_current_nodeEv"

enum {
    NODES_KEPT = 1 << 16
};

/* A smart pointer. It is this large so that it is returned through memory, as C++ returns one. */
struct node_owner {
    unsigned char *node, *control_block, *unused;
};

static const struct version {
    const char *line; /* how it begins in torch/version.py */
    size_t number_in_node;
    void (*release)(struct node_owner owner);
} * _Atomic version;

static uint64_t (*next_number)(void);
static struct node_owner (*running_node)(void);

/* The engine owns the running node too, so these never drop the last reference. */
static void release_shared(struct node_owner owner) {
    (void)atomic_fetch_sub((_Atomic int32_t *)(void *)(owner.control_block + 8), 1);
}

static void release_intrusive(struct node_owner owner) {
    (void)atomic_fetch_sub((_Atomic uint64_t *)(void *)(owner.node + 8), 1);
}

static const struct version versions[] = {
    {"__version__ = '2.11.", 24, release_shared},
    {"__version__ = '2.13.", 16, release_intrusive},
};

/* ---- Finding it ---- */

static const struct version *read_version(const char *library) {
    char line[PATH_MAX];
    (void)snprintf(line, sizeof line, "%.*s../version.py", (int)(basename(library) - library),
                   library);
    FILE *file = fopen(line, "re");
    if (!file)
        return NULL;
    const struct version *found = NULL;
    while (!found && fgets(line, sizeof line, file))
        for (size_t i = 0; i < COUNT_OF(versions); i++)
            found = text_begins(line, versions[i].line) ? &versions[i] : found;
    (void)fclose(file);
    return found;
}

void pytorch_look_for(void) {
    static _Atomic bool is_found;
    GUARD_THREAD();
    void *library = is_found ? NULL : dlopen("libtorch_cpu.so", RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *object = NULL;
    if (library && !atomic_exchange(&is_found, true) &&
        dlinfo(library, RTLD_DI_LINKMAP, &object) == 0 &&
        find_function(library, NEXT_NUMBER, &next_number) &&
        find_function(library, RUNNING_NODE, &running_node))
        version = read_version(object->l_name);
}

/* ---- Forward and backward ---- */

struct forward_log {
    struct forward_entry {
        _Atomic uint64_t next_number; /* the node's, plus 1 */
        _Atomic(tmr_node *) place;
    } entries[NODES_KEPT];
};

void pytorch_forget(struct position *own) {
    struct forward_log *log = load_relaxed(&own->forward);
    for (size_t i = 0; log && i < NODES_KEPT; i++)
        store_relaxed(&log->entries[i].next_number, 0);
}

/* An operator adds its node and then launches, so the first call after a new number is its own. */
HOT void pytorch_note_forward(struct position *own, tmr_node *place) {
    uint64_t next = load_acquire(&version) ? next_number() : 0;
    if (next == 0)
        return;
    struct forward_log *log = load_relaxed(&own->forward);
    if (!log)
        store_release(&own->forward, log = calloc(1, sizeof *log));
    struct forward_entry *entry = log ? &log->entries[next % NODES_KEPT] : NULL;
    if (entry && load_relaxed(&entry->next_number) != next) {
        store_release(&entry->place, place);
        store_release(&entry->next_number, next);
    }
}

HOT tmr_node *pytorch_find_forward(const struct position *maker) {
    const struct version *known = load_acquire(&version);
    const struct forward_log *log = load_acquire(&maker->forward);
    struct node_owner owner = known && log ? running_node() : (struct node_owner){0};
    if (!owner.node)
        return NULL;
    uint64_t number = 0;
    memcpy(&number, owner.node + known->number_in_node, sizeof number);
    known->release(owner);
    const struct forward_entry *entry = &log->entries[(number + 1) % NODES_KEPT];
    return number + 1 != 0 && load_acquire(&entry->next_number) == number + 1
               ? load_acquire(&entry->place)
               : NULL;
}

bool pytorch_is_engine_thread(void) {
    char name[16] = "";
    return prctl(PR_GET_NAME, name) == 0 && text_begins(name, "pt_autograd");
}

bool pytorch_is_backward(const struct named_frame *frame) {
    const struct function *function = frame->function;
    return function->file && strstr(function->file, "/torch/autograd/") &&
           word_is_listed("_engine_run_backward backward grad", function->name);
}
