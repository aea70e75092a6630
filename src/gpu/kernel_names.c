#include "gpu/kernel_names.h"

#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"
#include "symbols/demangle.h"

#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct index names;
static struct kernel_name unnamed = {UNNAMED_KERNEL, UNNAMED_KERNEL};

static uint32_t hash_of(const void *name) {
    return hash_text(((const struct kernel_name *)name)->mangled);
}

static bool has_symbol(const void *name, const void *symbol) {
    return strcmp(((const struct kernel_name *)name)->mangled, symbol) == 0;
}

static struct kernel_name *intern(const char *symbol) {
    struct kernel_name *name = index_find(&names, hash_text(symbol), has_symbol, symbol);
    if (name)
        return name;
    char *readable = demangle(symbol);
    HOLD_MUTEX(&lock);
    name = index_find(&names, hash_text(symbol), has_symbol, symbol);
    if (!name && (name = ARENA_NEW(&arena, struct kernel_name))) {
        name->mangled = arena_copy_text(&arena, symbol);
        name->readable = readable ? arena_copy_text(&arena, readable) : name->mangled;
        if (!name->mangled || !name->readable || !index_add(&names, name, hash_of))
            name = NULL;
    }
    free(readable);
    return name ? name : &unnamed;
}

/* Names run to thousands of bytes, and the driver gives each at the same address every time. */
struct kernel_name *kernel_name_of(const char *symbol) {
    static _Atomic(struct kernel_name *) by_address[1024];
    _Atomic(struct kernel_name *) *guess = &by_address[hash_pointer(symbol) % COUNT_OF(by_address)];
    struct kernel_name *name = load_acquire(guess);
    if (!name || !has_symbol(name, symbol))
        store_release(guess, name = intern(symbol));
    return name;
}
