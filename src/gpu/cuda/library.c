#include "gpu/cuda/library.h"

#include "gpu/cuda/search.h"
#include "support/compiler.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct cuda_functions cuda;

static char no_driver[256], no_cupti[256];
static char cupti_folder[PATH_MAX]; /* ends with '/' */

struct source {
    bool found;
    void *handle; /* RTLD_DEFAULT is NULL */
};

static struct source from_handle(void *handle) {
    return (struct source){handle != NULL, handle};
}

static struct source from_process(const char *symbol) {
    return (struct source){dlsym(RTLD_DEFAULT, symbol) != NULL, RTLD_DEFAULT};
}

static struct source from_folder(const char *folder, const char *library) {
    char path[PATH_MAX];
    bool fits = snprintf(path, sizeof path, "%s%s", folder, library) < PATH_MAX;
    return from_handle(fits ? dlopen(path, RTLD_LAZY) : NULL);
}

static void bind(void *function, struct source source, const char *name, const char **missing) {
    void *address = dlsym(source.handle, name);
    memcpy(function, &address, sizeof address);
    if (!address)
        *missing = name;
}

/* Expanded, since cuda.h renames some functions, to cuEventDestroy_v2 say. */
#define BIND(name) bind(&cuda.name, source, EXPANDED(name), &missing);

/* ---- The driver ---- */

static int driver_version; /* as CUDA_VERSION counts; 0 for the toolkit's stub */

static bool bind_launches(struct source source) {
    const char *missing = NULL;
    LAUNCH_FUNCTIONS(BIND)
    bind(&cuda.cuEventElapsedTime, source, "cuEventElapsedTime",
         &missing); /* _v2 needs CUDA 12.8 */
    return !missing;
}

static bool bind_repeats(struct source source) {
    const char *missing = NULL;
    REPEAT_FUNCTIONS(BIND)
    return !missing;
}

static bool bind_graphs(struct source source) {
    const char *missing = NULL;
    GRAPH_FUNCTIONS(BIND)
    return !missing;
}

static void load_driver(void) {
    struct source source = from_process("cuCtxSynchronize");
    if (!source.found)
        source = from_folder("", "libcuda.so.1");
    const char *missing = NULL;
    if (source.found) {
        DRIVER_FUNCTIONS(BIND)
        cuda.has_launches = bind_launches(source);
        cuda.has_repeats = bind_repeats(source);
        cuda.has_graphs = bind_graphs(source);
    } else {
        (void)snprintf(no_driver, sizeof no_driver,
                       "no NVIDIA driver (libcuda.so.1); run on a machine with an NVIDIA GPU");
    }
    if (missing)
        (void)snprintf(no_driver, sizeof no_driver,
                       "the NVIDIA driver lacks %s; upgrade it to release 560 (CUDA 12.6) or later",
                       missing);
    if (cuda.cuDriverGetVersion && cuda.cuDriverGetVersion(&driver_version) != CUDA_SUCCESS)
        driver_version = 0;
    (void)dlerror(); /* or the program would find our errors */
}

/* ---- CUPTI ---- */

/* Says in no_cupti what is wrong with the first copy that will not do. */
static bool will_do(struct source source) {
    const char *missing = NULL;
    uint32_t version = 0;
    /* From 13.2 on, whose first new function this is, any call fails or crashes with no driver. */
    bool lacks_driver =
        !driver_version && dlsym(source.handle, "cuptiProfilerHostGetSinglePassSets");
    TRACING_FUNCTIONS(BIND)
    if (!lacks_driver && cuda.cuptiGetVersion && cuda.cuptiGetVersion(&version) == CUPTI_SUCCESS &&
        version >= CUPTI_12_6 && version < CUPTI_14_0 && !missing) {
        cuda.cupti_version = version;
        return true;
    }
    if (!*no_cupti && lacks_driver)
        (void)snprintf(no_cupti, sizeof no_cupti,
                       "the libcupti in use, from CUDA 13.2 or later, answers nothing without an "
                       "NVIDIA driver; install one, or use a libcupti from CUDA 12.6 to 13.1");
    else if (!*no_cupti)
        (void)snprintf(no_cupti, sizeof no_cupti,
                       "the libcupti in use has API version %u; use one from CUDA 12.6 to 13",
                       version);
    return false;
}

static bool open_in_folder(const char *folder, void *result) {
    static const char *const names[] = {"libcupti.so.13", "libcupti.so.12"};
    struct source *source = result;
    bool driver_is_12 = driver_version / 1000 == 12;
    for (size_t i = driver_is_12; i < COUNT_OF(names); i++) {
        *source = from_folder(folder, names[i]);
        if (source->found && will_do(*source))
            return true;
        if (source->found)
            (void)dlclose(source->handle);
    }
    return false;
}

/* A second copy beside the program's own, PyTorch's for one, breaks both. */
static bool open_cupti(struct source *source) {
    const char *loaded = search_loaded_objects("/libcupti.so");
    *source = from_process("cuptiSubscribe");
    if (!source->found && loaded)
        *source = from_handle(dlopen(loaded, RTLD_LAZY | RTLD_NOLOAD));
    return source->found ? will_do(*source) : search_cupti_folders(open_in_folder, source);
}

static void note_folder(struct source source) {
    Dl_info object;
    const char *slash = dladdr(dlsym(source.handle, "cuptiGetTimestamp"), &object)
                            ? strrchr(object.dli_fname, '/')
                            : NULL;
    if (slash)
        (void)snprintf(cupti_folder, sizeof cupti_folder, "%.*s",
                       (int)(slash + 1 - object.dli_fname), object.dli_fname);
}

static void load_cupti(void) {
    struct source source;
    const char *missing = NULL;
    (void)cuda_load_driver();
    if (open_cupti(&source)) {
        *no_cupti = '\0';
        note_folder(source);
        COUNTER_FUNCTIONS(BIND)
        cuda.has_counters = !missing;
        SAMPLING_FUNCTIONS(BIND)
        cuda.has_sampling = !missing;
        missing = NULL;
        PC_SAMPLING_FUNCTIONS(BIND)
        cuda.has_pc_sampling = !missing;
        OPTIONAL_FUNCTIONS(BIND)
    } else if (!*no_cupti) {
        /* The package for CUDA 12 also answers queries where there is no driver. */
        (void)snprintf(no_cupti, sizeof no_cupti,
                       "no libcupti for this driver was found; set CUDA_HOME to the CUDA Toolkit, "
                       "or run pip install nvidia-cuda-cupti%s",
                       driver_version < 13000 ? "-cu12" : "");
    }
    (void)dlerror();
}

/* ---- What comes with CUPTI ---- */

struct companion {
    const char *library;
    struct source source;
};

static bool open_companion(const char *folder, void *context) {
    struct companion *companion = context;
    companion->source = from_folder(folder, companion->library);
    return companion->source.found;
}

void *cupti_companion_function(const char *library, const char *name) {
    struct companion companion = {library, from_process(name)};
    bool found = companion.source.found || open_companion(cupti_folder, &companion) ||
                 search_cupti_folders(open_companion, &companion);
    void *function = found ? dlsym(companion.source.handle, name) : NULL;
    (void)dlerror();
    return function;
}

/* CUPTI asks the loader for it by its bare name, which finds another version's or none, unless a
 * library of that name is loaded already. */
static void load_perfworks(void) {
    (void)from_folder(cupti_folder, "libnvperf_host.so");
    (void)dlerror();
}

void cupti_load_perfworks(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_perfworks);
}

/* ---- Loading, once ---- */

const char *cuda_load_driver(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_driver);
    return *no_driver ? no_driver : NULL;
}

const char *cuda_load_cupti(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_cupti);
    return *no_cupti ? no_cupti : NULL;
}

const char *cuda_load(void) {
    return cuda_load_driver() ? no_driver : cuda_load_cupti();
}

const char *cuda_initialize(void) {
    if (cuda_load_driver())
        return cuda_load_driver();
    return cuda.has_launches && cuda.cuInit(0) == CUDA_SUCCESS
               ? NULL
               : "CUDA does not start; check nvidia-smi and CUDA_VISIBLE_DEVICES";
}

const char *cupti_error_text(CUptiResult result) {
    const char *text = NULL;
    return cuda.cuptiGetResultString(result, &text) == CUPTI_SUCCESS && text ? text
                                                                             : "unknown error";
}

HOT uint64_t cupti_now(void) {
    uint64_t now = 0;
    (void)cuda.cuptiGetTimestamp(&now);
    return now;
}
