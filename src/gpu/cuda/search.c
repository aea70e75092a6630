#include "gpu/cuda/search.h"

#include "support/buffer.h"
#include "support/words.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* pip installs into site-packages, or on Debian into dist-packages. */
#define PACKAGES "-packages/"

/* Below that folder, for CUDA 13 and for CUDA 12. */
#define WHEELS "nvidia/{cu13,cuda_cupti}/lib/"

/* The same, below the folder that holds an interpreter's bin. */
#define WHEELS_IN_PREFIX "lib{,64}/python3*/*" PACKAGES WHEELS

/* Below the folder of a CUDA Toolkit. */
#define IN_TOOLKIT "{,extras/CUPTI/}lib64/"

struct object_search {
    const char *part, *path;
};

static int note_if_it_matches(struct dl_phdr_info *object, size_t size, void *context) {
    struct object_search *search = context;
    if (strstr(object->dlpi_name, search->part))
        search->path = object->dlpi_name;
    return search->path != NULL;
}

const char *search_loaded_objects(const char *part) {
    struct object_search search = {part};
    (void)dl_iterate_phdr(note_if_it_matches, &search);
    return search.path;
}

struct search {
    folder_visitor *visit;
    void *context;
};

/* `root` is taken to the letter, and `pattern` as the shell would. */
static bool visit_below(const struct search *search, struct word root, const char *pattern) {
    struct buffer whole = {0};
    for (size_t i = 0; i < root.length; i++)
        buffer_format(&whole, "%s%c", strchr("\\*?[{},", root.text[i]) ? "\\" : "", root.text[i]);
    buffer_format(&whole, "/%s", pattern);
    glob_t folders = {0};
    bool found = false;
    if (root.length > 0 && !whole.failed && glob(whole.bytes, GLOB_BRACE, NULL, &folders) == 0)
        for (size_t i = 0; i < folders.gl_pathc && !found; i++)
            found = search->visit(folders.gl_pathv[i], search->context);
    globfree(&folders);
    buffer_release(&whole);
    return found;
}

/* The list has folders with colons between them, or is NULL. */
static bool visit_below_list(const struct search *search, const char *list, const char *pattern) {
    for (struct word root; list && word_next(&list, ":", &root);)
        if (visit_below(search, root, pattern))
            return true;
    return false;
}

static bool visit_below_each(const struct search *search, const char *variable,
                             const char *pattern) {
    return visit_below_list(search, secure_getenv(variable), pattern);
}

/* The length of the part of the path that names a folder of packages; 0 if it is in none. */
static size_t packages_length(const char *path) {
    const char *found = strstr(path, PACKAGES);
    return found ? (size_t)(found - path) + strlen(PACKAGES) - 1 : 0;
}

/* `tmr run` may have brought tmr's libraries from another environment than the program's. */
static int list_packages(struct dl_phdr_info *object, size_t size, void *context) {
    struct buffer *list = context;
    size_t length = packages_length(object->dlpi_name);
    if (length == 0 || strstr(object->dlpi_name, PACKAGES "tmr/lib/"))
        return 0;
    const char *rest = buffer_text(list);
    for (struct word known; word_next(&rest, ":", &known);)
        if (known.length == length && memcmp(known.text, object->dlpi_name, length) == 0)
            return 0;
    buffer_format(list, "%.*s:", (int)length, object->dlpi_name);
    return 0;
}

/* A Python program may import PyTorch later, which must then find the copy that it came with. */
static bool visit_programs_packages(const struct search *search) {
    struct buffer list = {0};
    (void)dl_iterate_phdr(list_packages, &list);
    bool found = visit_below_list(search, buffer_text(&list), WHEELS);
    buffer_release(&list);
    return found;
}

/* Where pip has put tmr itself, if it has. */
static bool visit_tmrs_packages(const struct search *search) {
    static const char part_of_tmr = 0;
    Dl_info self;
    return !getauxval(AT_SECURE) && dladdr(&part_of_tmr, &self) &&
           visit_below(search, (struct word){self.dli_fname, packages_length(self.dli_fname)},
                       WHEELS);
}

/* An environment's interpreter need not be activated. */
static bool visit_own_prefix(const struct search *search) {
    const char *path = program_invocation_name;
    const char *slash = getauxval(AT_SECURE) ? NULL : strrchr(path, '/');
    return slash &&
           visit_below(search, (struct word){path, (size_t)(slash - path)}, "../" WHEELS_IN_PREFIX);
}

bool search_cupti_folders(folder_visitor *visit, void *context) {
    const struct search search = {visit, context};
    return visit_programs_packages(&search) || visit_below_each(&search, "LD_LIBRARY_PATH", "") ||
           visit("", context) || visit_below_each(&search, "CUDA_HOME", IN_TOOLKIT) ||
           visit_below_each(&search, "PYTHONPATH", WHEELS) ||
           visit_below_each(&search, "VIRTUAL_ENV", WHEELS_IN_PREFIX) ||
           (*TMR_CUPTI_FOLDER && visit(TMR_CUPTI_FOLDER "/", context)) ||
           visit_own_prefix(&search) || visit_tmrs_packages(&search) ||
           visit_below_each(&search, "PATH", "../" WHEELS_IN_PREFIX) ||
           visit_below_each(&search, "HOME", ".local/" WHEELS_IN_PREFIX) ||
           visit_below_list(&search, "/usr/local/cuda", IN_TOOLKIT);
}
