#include "symbols/long_symbols.h"

#include "private/libraries.h"
#include "support/buffer.h"
#include "support/guard.h"
#include "support/helper_thread.h"

#include <dlfcn.h>
#include <glob.h>
#include <gnu/lib-names.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

enum {
    LONGEST_SYMBOL = 32 * 1024,
    LEAST_STACK = 4 * 1024 * 1024,
    STACK_PER_BYTE = 1024
};

/* libiberty's options: the first two are those of __cxa_demangle. */
enum {
    WITH_PARAMETERS = 1 << 0,
    WITH_TYPES = 1 << 4,
    WITHOUT_LIMIT = 1 << 18
};

typedef void text_taker(const char *text, size_t length, void *context);
static int (*demangle_in_pieces)(const char *symbol, int options, text_taker *take, void *context);

static bool bind_any(const char *libc, const char *pattern) {
    const struct private_function wanted[] = {{"cplus_demangle_v3_callback", &demangle_in_pieces},
                                              {NULL}};
    const char *slash = strrchr(libc, '/');
    char path[PATH_MAX];
    (void)snprintf(path, sizeof path, "%.*s/%s", slash ? (int)(slash - libc) : 0, libc, pattern);
    glob_t files = {0};
    bool is_bound = false;
    if (glob(path, 0, NULL, &files) == 0)
        for (size_t i = files.gl_pathc; !is_bound && i-- > 0;)
            is_bound = private_library_bind(files.gl_pathv[i], wanted);
    globfree(&files);
    return is_bound;
}

/* Its name has its version, so the loader cannot search for it. Debian's for other targets lie
 * beside the system's own. */
static void find_demangler(void) {
    void *libc = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *object = NULL;
    if (libc && dlinfo(libc, RTLD_DI_LINKMAP, &object) == 0 &&
        !bind_any(object->l_name, "libbfd-*-system.so"))
        (void)bind_any(object->l_name, "libbfd-*.so");
}

void long_symbols_init(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, find_demangler);
}

struct job {
    const char *symbol;
    struct buffer text;
    bool is_done;
};

static void take_piece(const char *piece, size_t length, void *text) {
    buffer_add_bytes(text, piece, length);
}

static void *do_job(void *argument) {
    struct job *job = argument;
    (void)pthread_setname_np(pthread_self(), HELPER_NAME);
    private_libraries_ready_thread();
    job->is_done = demangle_in_pieces(job->symbol, WITH_PARAMETERS | WITH_TYPES | WITHOUT_LIMIT,
                                      take_piece, &job->text) != 0;
    helper_note_end();
    return NULL;
}

/* The limit is there because the demangler keeps everything on the stack: tables and frames that
 * grow with the symbol, and one table that grows with its square. So it gets a thread with room. */
char *long_symbol_demangle(const char *symbol) {
    GUARD_THREAD();
    long_symbols_init();
    size_t length = strlen(symbol);
    pthread_attr_t attributes;
    if (!demangle_in_pieces || length > LONGEST_SYMBOL || pthread_attr_init(&attributes) != 0)
        return NULL;
    struct job job = {symbol};
    pthread_t thread;
    size_t stack = LEAST_STACK + length * (STACK_PER_BYTE + length);
    if (pthread_attr_setstacksize(&attributes, stack) == 0 &&
        helper_thread_create(&thread, &attributes, do_job, &job) == 0)
        (void)pthread_join(thread, NULL);
    (void)pthread_attr_destroy(&attributes);
    char *text = job.is_done && !job.text.failed ? strdup(buffer_text(&job.text)) : NULL;
    buffer_release(&job.text);
    return text;
}
