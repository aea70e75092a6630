#include "gpu/cuda/contexts.h"

#include "gpu/calls.h"
#include "gpu/state.h"
#include "support/clock.h"
#include "support/compiler.h"

#include <tmr/component.h>

#define GPU_PATIENCE (10 * SECOND)

enum {
    MOST_CONTEXTS = 256
};

/* Two threads may enter one context twice, which is harmless. */
static _Atomic(CUcontext) contexts[MOST_CONTEXTS];
static _Atomic unsigned devices[MOST_CONTEXTS];
static _Atomic size_t slots_used;

CUcontext context_current(void) {
    CUcontext context = NULL;
    return cuda.cuCtxGetCurrent(&context) == CUDA_SUCCESS ? context : NULL;
}

CUcontext context_retain_primary(int device) {
    CUcontext context = NULL;
    return cuda.cuDevicePrimaryCtxRetain(&context, device) == CUDA_SUCCESS ? context : NULL;
}

bool context_device(CUcontext context, uint32_t *device) {
    return cuda.cuptiGetDeviceId(context, device) == CUPTI_SUCCESS;
}

static void report_device(uint32_t device) {
    char name[256] = "";
    char address[32] = "";
    if (cuda.cuDeviceGetName(name, sizeof name - 1, (CUdevice)device) != CUDA_SUCCESS ||
        cuda.cuDeviceGetPCIBusId(address, sizeof address - 1, (CUdevice)device) != CUDA_SUCCESS)
        return;
    for (char *digit = address; *digit; digit++) /* as the kernel writes it */
        if (*digit >= 'A' && *digit <= 'F')
            *digit += 'a' - 'A';
    tmr_gpu_used(device, name, address);
}

bool contexts_add(CUcontext context) {
    for (size_t i = 0; i < load_relaxed(&slots_used); i++)
        if (load_relaxed(&contexts[i]) == context)
            return false;
    for (size_t i = 0; i < MOST_CONTEXTS; i++) {
        CUcontext empty = NULL;
        if (!atomic_compare_exchange_strong(&contexts[i], &empty, context))
            continue;
        size_t used = load_relaxed(&slots_used);
        while (used <= i && !atomic_compare_exchange_weak(&slots_used, &used, i + 1))
            ;
        uint32_t device = 0;
        if (context_device(context, &device))
            report_device(device);
        devices[i] = device < MOST_CALLING_DEVICES ? device : MOST_CALLING_DEVICES - 1;
        break;
    }
    return true;
}

unsigned contexts_device_of(CUcontext context) {
    for (size_t i = 0; i < load_relaxed(&slots_used); i++)
        if (load_relaxed(&contexts[i]) == context)
            return load_relaxed(&devices[i]);
    return 0;
}

void contexts_remove(CUcontext context) {
    for (size_t i = 0; i < load_relaxed(&slots_used); i++) {
        CUcontext expected = context;
        (void)atomic_compare_exchange_strong(&contexts[i], &expected, NULL);
    }
}

void context_pop(const bool *pushed) {
    CUcontext context;
    if (*pushed)
        (void)cuda.cuCtxPopCurrent(&context);
}

void capture_mode_exchange(CUstreamCaptureMode *mode) {
    (void)cuda.cuThreadExchangeStreamCaptureMode(mode);
}

CUresult context_drain_current(void) {
    GPU_OWN_CALLS();
    return cuda.cuCtxSynchronize();
}

void context_drain(CUcontext context) {
    WITH_CONTEXT(context);
    (void)context_drain_current();
}

static bool wait_for(CUcontext context, uint64_t deadline) {
    CUevent event;
    WITH_CONTEXT(context);
    if (!context_pushed || cuda.cuEventCreate(&event, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS)
        return true;
    bool busy = cuda.cuCtxRecordEvent(context, event) == CUDA_SUCCESS;
    while (busy && (busy = cuda.cuEventQuery(event) == CUDA_ERROR_NOT_READY) &&
           clock_now() < deadline)
        clock_sleep(100 * MICROSECOND);
    (void)cuda.cuEventDestroy(event);
    return !busy;
}

CUcontext contexts_next(size_t *cursor) {
    CUcontext context = NULL;
    while (!context && *cursor < load_relaxed(&slots_used))
        context = load_relaxed(&contexts[(*cursor)++]);
    return context;
}

bool context_wait(CUcontext context) {
    return wait_for(context, clock_now() + GPU_PATIENCE);
}

void contexts_wait(void) {
    uint64_t deadline = clock_now() + GPU_PATIENCE;
    size_t cursor = 0;
    for (CUcontext context; (context = contexts_next(&cursor));)
        wait_for(context, deadline);
}
