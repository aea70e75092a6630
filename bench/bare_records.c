/* The floor for any tracer, as a library for CUDA_INJECTION64_PATH: CUPTI makes kernel records, and
 * nobody reads them. BARE_CALLBACK=1 adds the least that tells where and when a launch was made.
 *
 * BARE_BETWEEN_WINDOWS=1 is the floor for timing only a share: records are off, and the callback
 * does nothing, but CUPTI is as it is after a window. */
#include <cupti.h>
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define CUPTI(name) (__extension__(__typeof__(&name)) find(#name))

enum {
    BUFFER_BYTES = 4 << 20
};

static void *cupti;
static __typeof__(&cuptiGetTimestamp) get_timestamp;

/* A run that went on untraced would pass for a very low floor. */
static _Noreturn void fail(const char *what) {
    (void)fprintf(stderr, "bare records: %s failed\n", what);
    _Exit(1);
}

static void check(CUptiResult result, const char *what) {
    if (result != CUPTI_SUCCESS)
        fail(what);
}

/* A second copy of CUPTI would break PyTorch, so the process's own comes first. */
static void *open_cupti(void) {
    void *library = dlopen("libcupti.so.13", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        library = dlopen("libcupti.so.12", RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        library = dlopen(TOOLKIT_CUPTI, RTLD_LAZY);
    if (!library)
        fail("loading " TOOLKIT_CUPTI);
    return library;
}

static void *find(const char *name) {
    void *function = dlsym(cupti, name);
    if (!function)
        fail(name);
    return function;
}

static void CUPTIAPI lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_BYTES);
    *size = BUFFER_BYTES;
    *most_records = 0;
}

static void CUPTIAPI drop_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t used) {
    free(buffer);
}

static void CUPTIAPI read_launch_time(void *unused, CUpti_CallbackDomain domain,
                                      CUpti_CallbackId id, const void *data) {
    const CUpti_CallbackData *call = data;
    uint64_t now;
    if (call->callbackSite == CUPTI_API_ENTER)
        get_timestamp(&now);
}

static void switch_records(__typeof__(&cuptiActivityEnable) turn) {
    check(turn(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL), "switching records");
}

/* Turning records off frees launches of CUPTI's cost only if they were never turned on while a
 * context existed, as they are for every window but the first. */
static void CUPTIAPI pass_one_window(void *unused, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                     const void *data) {
    static atomic_bool has_passed;
    if (has_passed || atomic_exchange(&has_passed, true))
        return;
    switch_records(CUPTI(cuptiActivityDisable));
    switch_records(CUPTI(cuptiActivityEnable));
    switch_records(CUPTI(cuptiActivityDisable));
}

static void watch_launches(CUpti_CallbackFunc callback) {
    static const CUpti_CallbackId launches[] = {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel,
                                                CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx,
                                                CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch};
    CUpti_SubscriberHandle subscriber;
    get_timestamp = CUPTI(cuptiGetTimestamp);
    check(CUPTI(cuptiSubscribe)(&subscriber, callback, NULL), "subscribing");
    for (size_t i = 0; i < sizeof launches / sizeof *launches; i++)
        check(CUPTI(cuptiEnableCallback)(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launches[i]),
              "enabling a callback");
}

/* The driver calls this when CUDA starts. */
int InitializeInjection(void);

int InitializeInjection(void) {
    cupti = open_cupti();
    if (getenv("BARE_CALLBACK"))
        watch_launches(read_launch_time);
    else if (getenv("BARE_BETWEEN_WINDOWS"))
        watch_launches(pass_one_window);
    check(CUPTI(cuptiActivityRegisterCallbacks)(lend_buffer, drop_buffer), "offering buffers");
    switch_records(CUPTI(cuptiActivityEnable));
    return 1;
}
