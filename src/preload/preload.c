/* libtmr-run.so, which `tmr run` preloads. It only passes events on to a copy of libtmr. */
#include "preload/preload.h"

#include "support/notes.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

EXPORTED int InitializeInjectionNvtx2(const void *(*get_table)(unsigned id));
EXPORTED int InitializeInjectionNvtxExtension(struct nvtx_extension *extension);
EXPORTED int InitializeInjection(void);

_Atomic(const struct run_hooks *) hooks;
_Atomic(const struct more_hooks *) more_hooks;
_Atomic(const struct sampling_hooks *) sampling_hooks;

/* ---- Finding libtmr ---- */

/* Not linked, since the program may bring a copy of its own, which then gets the run. */
static void load_library(void) {
    Dl_info self;
    char path[PATH_MAX];
    const char *slash = dladdr(&hooks, &self) ? strrchr(self.dli_fname, '/') : NULL;
    (void)snprintf(path, sizeof path, "%.*s" TMR_LIBRARY,
                   slash ? (int)(slash + 1 - self.dli_fname) : 0, slash ? self.dli_fname : "");
    if (!dlopen(path, RTLD_LAZY))
        (void)fprintf(stderr, "tmr: error: no profile: %s\n", dlerror());
}

static void begin_once(void) {
    int error_number = errno;
    sampling_stand_ins_prepare();
    sigaction_function *real_sigaction = stand_ins_prepare();
    if (!note_find(NOTE_OF_RUN_HOOKS).words)
        load_library();
    struct elf_note note = note_find(NOTE_OF_RUN_HOOKS);
    const struct run_hooks *found = note_target(note, 0);
    if (found)
        found->begin(real_sigaction);
    hooks = found;
    more_hooks = note_target(note, 1);
    sampling_hooks = note_target(note, 2);
    errno = error_number;
}

/* Another library's constructor may come first, and use NVTX or CUDA. */
__attribute__((constructor)) static void begin(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, begin_once);
}

/* ---- What NVTX and the CUDA driver call ---- */

int InitializeInjectionNvtx2(const void *(*get_table)(unsigned id)) {
    begin();
    return hooks ? hooks->attach_nvtx(get_table) : 0;
}

int InitializeInjectionNvtxExtension(struct nvtx_extension *extension) {
    begin();
    return more_hooks ? more_hooks->attach_nvtx_extension(extension) : 0;
}

int InitializeInjection(void) {
    begin();
    if (hooks)
        hooks->cuda_starts();
    return 1;
}
