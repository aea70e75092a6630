#include "private/libraries.h"

#include "private/allocator.h"
#include "private/functions.h"
#include "support/compiler.h"
#include "support/guard.h"
#include "support/loaded_code.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>
#include <link.h>
#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

enum {
    REASON_BYTES = 256
};

struct symbol {
    const char *name;
    size_t offset; /* in struct private_functions */
};

#define FUNCTION_SYMBOL(result, name, ...) {#name, offsetof(struct private_functions, name)},
#define PROCEDURE_SYMBOL(name, ...) {#name, offsetof(struct private_functions, name)},

// clang-format off
static const struct symbol jansson_symbols[] = {
    JANSSON_FUNCTIONS(FUNCTION_SYMBOL) JANSSON_PROCEDURES(PROCEDURE_SYMBOL) {NULL}};
static const struct symbol hwloc_symbols[] = {
    HWLOC_FUNCTIONS(FUNCTION_SYMBOL) HWLOC_PROCEDURES(PROCEDURE_SYMBOL) {NULL}};
// clang-format on

static struct private_functions functions;
static struct private_problems problems;

/* The namespace and its C library. Without one, these stay as they are. */
static Lmid_t namespace_id = LM_ID_BASE;
static char ***private_environ;
static __typeof__(uselocale) *private_uselocale;
static __typeof__(free) *free_in_namespace = free;

static const char *keep_reason(char kept[REASON_BYTES]) {
    const char *reason = dlerror();
    (void)snprintf(kept, REASON_BYTES, "%s", reason ? reason : "the loader gives no reason");
    return kept;
}

/* Memcheck does not recognize a second C library, and would report false errors in it. */
static bool is_under_memcheck(void) {
    const char *preloaded = secure_getenv("LD_PRELOAD");
    return preloaded && strstr(preloaded, "/vgpreload_memcheck");
}

/* The namespace gets the same file as the program's C library, since a search might find one that
 * does not match the running loader. */
static void make_namespace(void) {
    static char reason[REASON_BYTES];
    void *programs_libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *object = NULL;
    bool found = programs_libc && dlinfo(programs_libc, RTLD_DI_LINKMAP, &object) == 0;
    void *libc = dlmopen(LM_ID_NEWLM, found ? object->l_name : LIBC_SO, RTLD_NOW);
    if (!libc || dlinfo(libc, RTLD_DI_LMID, &namespace_id) != 0) {
        problems.no_namespace = keep_reason(reason);
        return;
    }
    private_environ = dlsym(libc, "environ");
    (void)find_function(libc, "uselocale", &private_uselocale);
    (void)find_function(libc, "free", &free_in_namespace);
    private_libraries_set_environment(NULL); /* the program's setenv() may free what it had */
}

/* The file that tmr was built with comes first, since a search by name follows the program's
 * LD_LIBRARY_PATH. The search serves an installation that was moved to another machine. */
static void *open_library(const char *path) {
    const char *slash = strrchr(path, '/');
    void *library = dlmopen(namespace_id, path, RTLD_NOW);
    return !library && slash ? dlmopen(namespace_id, slash + 1, RTLD_NOW) : library;
}

static void *load_library(const char *path, const struct symbol *symbols) {
    void *library = open_library(path);
    struct private_functions found = functions;
    for (const struct symbol *symbol = symbols; library && symbol->name; symbol++)
        if (!find_function(library, symbol->name, (char *)&found + symbol->offset))
            return NULL;
    functions = found;
    return library;
}

/* For a copy that the program does not share. */
static void prepare_own_jansson(void *jansson) {
    /* The namespace's own malloc is not told of a fork or of a thread's end, so it could deadlock
     * in a child, and would leak each thread's cache. */
    __typeof__(json_set_alloc_funcs) *set_allocator;
    if (find_function(jansson, "json_set_alloc_funcs", &set_allocator))
        allocator_install(set_allocator);

    /* Its first object would open /dev/urandom, perhaps on a thread that runs beside the program
     * and must take no descriptor. */
    __typeof__(json_object_seed) *seed;
    if (find_function(jansson, "json_object_seed", &seed))
        seed(0);
}

static void load_all(void) {
    GUARD_THREAD();
    static char jansson_reason[REASON_BYTES];
    static char hwloc_reason[REASON_BYTES];
    if (!is_under_memcheck())
        make_namespace();
    void *jansson = load_library(TMR_JANSSON_FILE, jansson_symbols);
    if (!jansson)
        problems.no_jansson = keep_reason(jansson_reason);
    if (!load_library(TMR_HWLOC_FILE, hwloc_symbols))
        problems.no_hwloc = keep_reason(hwloc_reason);

    if (jansson && namespace_id != LM_ID_BASE)
        prepare_own_jansson(jansson);
}

const struct private_problems *private_libraries_load(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_all);
    return &problems;
}

void *private_library_open(const char *path) {
    private_libraries_ready_thread();
    return open_library(path);
}

bool private_library_bind(const char *path, const struct private_function *wanted) {
    void *library = private_library_open(path);
    while (library && wanted->name && find_function(library, wanted->name, wanted->pointer))
        wanted++;
    return !wanted->name;
}

void private_free(void *memory) {
    free_in_namespace(memory);
}

void private_libraries_ready_thread(void) {
    static THREAD_LOCAL bool is_ready;
    if (!is_ready) {
        (void)private_libraries_load();
        /* The second C library did not start this thread, so it has no <ctype.h> tables for it. */
        if (private_uselocale)
            (void)private_uselocale(LC_GLOBAL_LOCALE);
        is_ready = true;
    }
}

const struct private_functions *private_functions(void) {
    private_libraries_ready_thread();
    return &functions;
}

void private_libraries_set_environment(char **variables) {
    if (private_environ)
        *private_environ = variables;
}
