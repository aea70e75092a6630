#include "symbols/loader.h"

#include "support/loaded_code.h"
#include "support/locks.h"
#include "support/racing.h"
#include "support/sorted.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>

/* ---- glibc 2.35 and later. Its headers may be older than it is. ---- */

struct found_object {
    uint64_t flags;
    uintptr_t from, to, link_map, unwind_table;
    uint64_t reserved[7];
};

static int (*find_object)(void *address, struct found_object *found);

/* ---- The list ---- */

enum {
    MOST_MAPPINGS = 2048
};

/* A reader may see it change. That is harmless, since what it points to is read with care. */
static struct list {
    uint64_t count;
    struct mapping mappings[MOST_MAPPINGS];
} * listed;

static unsigned long long changes_listed;
static pthread_mutex_t listing_lock = PTHREAD_MUTEX_INITIALIZER;

static struct mapping describe(const struct dl_phdr_info *object) {
    struct mapping mapping = {.bias = object->dlpi_addr, .path = (uintptr_t)object->dlpi_name};
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uintptr_t from = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_GNU_EH_FRAME)
            mapping.unwind_table = from;
        if (segment->p_type == PT_LOAD && !mapping.range.from)
            mapping.range.from = from - segment->p_offset;
        if (segment->p_type == PT_LOAD)
            mapping.range.to = from + segment->p_memsz;
    }
    return mapping;
}

static int add_to_list(struct dl_phdr_info *object, size_t size, void *given) {
    struct list **list = given;
    if (!*list) {
        unsigned long long changes = object->dlpi_adds + object->dlpi_subs;
        if (changes == changes_listed || !(*list = calloc(1, sizeof **list)))
            return 1;
        changes_listed = changes;
    }
    (*list)->mappings[(*list)->count++] = describe(object);
    return (*list)->count == MOST_MAPPINGS;
}

static int by_address(const void *left, const void *right) {
    uintptr_t first = ((const struct mapping *)left)->range.from;
    uintptr_t second = ((const struct mapping *)right)->range.from;
    return (first > second) - (first < second);
}

/* The child of a fork would wait for ever for the loader's lock, if a thread had it then. */
static void hold_listing(void) {
    (void)pthread_mutex_lock(&listing_lock);
}

static void release_listing(void) {
    (void)pthread_mutex_unlock(&listing_lock);
}

void loader_refresh(void) {
    if (!listed || pthread_mutex_trylock(&listing_lock) != 0)
        return;
    struct list *list = NULL;
    (void)dl_iterate_phdr(add_to_list, &list);
    if (list) {
        qsort(list->mappings, list->count, sizeof *list->mappings, by_address);
        memcpy(listed->mappings, list->mappings, list->count * sizeof *list->mappings);
        listed->count = list->count;
    }
    free(list);
    release_listing();
}

static bool find_in_list(uintptr_t address, struct mapping *mapping) {
    size_t count = listed ? load_racing(&listed->count) : 0;
    size_t below =
        count ? sorted_count_up_to(listed->mappings, count, sizeof *mapping, address) : 0;
    if (below > 0)
        copy_racing(mapping, &listed->mappings[below - 1], sizeof *mapping);
    return below > 0 && range_holds(mapping->range, address);
}

/* ---- Either ---- */

void loader_init(void) {
    if (find_function(RTLD_DEFAULT, "_dl_find_object", &find_object))
        return;
    listed = calloc(1, sizeof *listed);
    (void)pthread_atfork(hold_listing, release_listing, release_listing);
    loader_refresh();
}

HOT bool loader_find(uintptr_t address, struct mapping *mapping) {
    if (!find_object)
        return find_in_list(address, mapping);
    struct found_object found;
    if (find_object(memory_at(address), &found) != 0)
        return false;
    *mapping = (struct mapping){{found.from, found.to}, found.unwind_table, found.link_map};
    return true;
}
