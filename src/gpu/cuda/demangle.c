#include "gpu/cuda/demangle.h"

#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"

#include <dlfcn.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static struct index names;

static char *(*cxa_demangle)(const char *symbol, char *buffer, size_t *size, int *status);

/* Only now, so that a program that brings a C++ runtime of its own has loaded it. */
static void find_demangler(void) {
    void *address = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *runtime = address ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    if (runtime)
        address = dlsym(runtime, "__cxa_demangle");
    memcpy(&cxa_demangle, &address, sizeof address);
}

/* To free. NULL if the symbol is not mangled or cannot be read. */
static char *demangle(const char *symbol) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (strncmp(symbol, "_Z", 2) != 0) /* or a C kernel named f would read as "float" */
        return NULL;
    (void)pthread_once(&once, find_demangler);
    int status = 0;
    return cxa_demangle ? cxa_demangle(symbol, NULL, NULL, &status) : NULL;
}

static uint32_t hash_of(const void *name) {
    return hash_text(((const struct kernel_name *)name)->mangled);
}

static bool has_symbol(const void *name, const void *symbol) {
    return strcmp(((const struct kernel_name *)name)->mangled, symbol) == 0;
}

struct kernel_name *kernel_name_of(const char *symbol) {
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
    return name;
}
