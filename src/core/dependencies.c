#include "core/dependencies.h"

#include "core/diagnostics.h"
#include "private/libraries.h"

#include <dlfcn.h>
#include <link.h>

static _Atomic bool begun;

/* False for the static library inside a plugin, which dlclose() may remove until tmr starts. */
static bool stays_loaded(void) {
    Dl_info symbol;
    struct link_map *object = NULL;
    if (!dladdr1(&begun, &symbol, (void **)&object, RTLD_DL_LINKMAP) || !*object->l_name)
        return true;
    for (const ElfW(Dyn) *entry = object->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_FLAGS_1)
            return (entry->d_un.d_val & DF_1_NODELETE) != 0;
    return false;
}

/* The libraries are loaded as early as if they were linked, since by its first region a program may
 * be unable to open files. A copy of tmr that may yet be unloaded leaves it until it starts, or
 * each reload would use up one of the few namespaces. */
__attribute__((constructor(101))) static void load_with_tmr(void) {
    if (stays_loaded())
        (void)private_libraries_load();
}

void dependencies_load(void) {
    if (atomic_exchange(&begun, true))
        return;
    const struct private_problems *problems = private_libraries_load();
    if (problems->no_jansson)
        (void)tmr_diagnose(TMR_CRITICAL, "no_jansson",
                           "there will be no profile, since jansson cannot be loaded: %s",
                           problems->no_jansson);
    if (problems->no_hwloc)
        warn("no_hwloc", "the profile will lack the hardware, since hwloc cannot be loaded: %s",
             problems->no_hwloc);
    if (problems->no_namespace)
        warn("libraries_shared",
             "tmr's hwloc and jansson may clash with the program's own, since they cannot be "
             "loaded apart: %s",
             problems->no_namespace);
}

bool dependencies_have_jansson(void) {
    dependencies_load();
    return !private_libraries_load()->no_jansson;
}
