#include "gpu/cuda/contexts.h"

#include "gpu/calls.h"
#include "gpu/state.h"
#include "support/clock.h"
#include "support/locks.h"

#include <tmr/component.h>

#define GPU_PATIENCE (10 * SECOND)

enum {
    MOST_CONTEXTS = 256
};

/* Only filling a slot needs the lock. So its device is stored first, and then its context. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct slot {
    _Atomic(CUcontext) context; /* NULL if the slot is free */
    _Atomic unsigned device;
} slots[MOST_CONTEXTS];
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

static struct slot *slot_of(CUcontext context) {
    for (size_t i = 0; i < load_relaxed(&slots_used); i++)
        if (load_acquire(&slots[i].context) == context)
            return &slots[i];
    return NULL;
}

/* False if another thread has done so, or there is no room. */
static bool fill_slot(CUcontext context, uint32_t device) {
    HOLD_MUTEX(&lock);
    if (slot_of(context))
        return false;
    struct slot *slot = slot_of(NULL);
    if (!slot && slots_used == MOST_CONTEXTS)
        return false;
    if (!slot)
        slot = &slots[slots_used++];
    slot->device = device < MOST_CALLING_DEVICES ? device : MOST_CALLING_DEVICES - 1;
    slot->context = context;
    return true;
}

bool contexts_add(CUcontext context) {
    if (slot_of(context))
        return false;
    uint32_t device = 0;
    bool is_known = context_device(context, &device);
    if (fill_slot(context, device) && is_known)
        report_device(device);
    return true;
}

unsigned contexts_device_of(CUcontext context) {
    const struct slot *slot = context ? slot_of(context) : NULL;
    return slot ? load_relaxed(&slot->device) : 0;
}

void contexts_remove(CUcontext context) {
    struct slot *slot = slot_of(context);
    if (slot)
        slot->context = NULL;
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
        context = load_relaxed(&slots[(*cursor)++].context);
    return context;
}

bool context_wait(CUcontext context) {
    return wait_for(context, clock_now() + GPU_PATIENCE);
}

bool contexts_wait(void) {
    bool all_ended = true;
    uint64_t deadline = clock_now() + GPU_PATIENCE;
    size_t cursor = 0;
    for (CUcontext context; (context = contexts_next(&cursor));)
        all_ended &= wait_for(context, deadline);
    return all_ended;
}
