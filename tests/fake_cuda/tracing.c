#include "fake.h"

#include <stdatomic.h>
#include <unistd.h>

struct fake fake;
_Thread_local bool fake_in_callback;
_Thread_local uintptr_t fake_context = 1;
_Thread_local uint64_t fake_now = 1000000;

/* A call's id is its place here, from 1. */
static const char *const functions[] = {"cuLaunchKernel",
                                        "cuLaunchKernel_ptsz",
                                        "cuLaunchKernelEx",
                                        "cuLaunchKernelEx_ptsz",
                                        "cuLaunchCooperativeKernel",
                                        "cuLaunchCooperativeKernel_ptsz",
                                        "cuLaunchHostFunc",
                                        "cuGraphLaunch",
                                        "cuGraphLaunch_ptsz",
                                        "cuMemcpyHtoD_v2",
                                        "cuMemcpyDtoH_v2",
                                        "cuMemcpyDtoDAsync_v2",
                                        "cuMemcpyAsync_ptsz",
                                        "cuMemcpy2D_v2",
                                        "cuMemsetD8_v2",
                                        "cuMemsetD8Async",
                                        "cuMemsetD32Async",
                                        "cuMemAlloc_v2",
                                        "cuMemFree_v2",
                                        "cuStreamBeginCapture_v2",
                                        "cuStreamEndCapture",
                                        "cuDevicePrimaryCtxReset_v2",
                                        "cuGraphAddNode_v2",
                                        "cuGraphInstantiateWithFlags",
                                        "cuGraphExecUpdate_v2",
                                        "cuGraphExecChildGraphNodeSetParams",
                                        "cuGraphNodeSetEnabled",
                                        "cuCtxSynchronize",
                                        "cuCtxSynchronize_v2",
                                        "cuStreamSynchronize",
                                        "cuStreamSynchronize_ptsz",
                                        "cuEventSynchronize",
                                        "cuMemcpyAsync",
                                        "cuMemcpyHtoDAsync_v2",
                                        "cuMemcpyDtoHAsync_v2",
                                        "cuMemcpyHtoAAsync_v2",
                                        "cuMemcpy2DAsync_v2",
                                        "cuMemcpy3DAsync_v2",
                                        "cuMemcpyBatchAsync_v2",
                                        "cuMemAllocPitch_v2",
                                        "cuMemAllocManaged",
                                        "cuMemAllocAsync",
                                        "cuMemAllocFromPoolAsync_ptsz",
                                        "cuMemFreeAsync",
                                        "cuMemAllocHost_v2",
                                        "cuMemHostAlloc",
                                        "cuMemFreeHost",
                                        "cuMemHostRegister_v2",
                                        "cuMemHostUnregister",
                                        "cuMemCreate",
                                        "cuMemRetainAllocationHandle",
                                        "cuMemRelease",
                                        "cuMemMap",
                                        "cuMemUnmap",
                                        "cuArray3DCreate_v2",
                                        "cuArrayDestroy",
                                        "cuIpcGetMemHandle"};

enum {
    FUNCTIONS = sizeof functions / sizeof functions[0],
    RECORD_BYTES = 256
};

static CUpti_CallbackFunc tmr_callback;
static pid_t subscribed_in;
static atomic_bool enabled[CUPTI_CB_DOMAIN_SIZE][FUNCTIONS + 1];
static CUpti_BuffersCallbackRequestFunc request_buffer;
static CUpti_BuffersCallbackCompleteFunc complete_buffer;
static atomic_bool recording;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct record { _Alignas(8) char bytes[RECORD_BYTES]; } * queue;
static size_t queued, capacity;

/* ---- Callbacks ---- */

CUptiResult cuptiGetVersion(uint32_t *version) {
    *version = fake.cupti_version ? fake.cupti_version : CUPTI_API_VERSION;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetResultString(CUptiResult result, const char **str) {
    *str = "CUPTI's words";
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetDeviceId(CUcontext context, uint32_t *deviceId) {
    *deviceId = (uint32_t)((uintptr_t)context - 1) % 2;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiGetTimestamp(uint64_t *timestamp) {
    if (fake.clock_runs) /* from another origin than the regions' clock */
        fake_now = (uint64_t)now_ns() + (UINT64_C(1) << 60);
    *timestamp = fake_now;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiSubscribe(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                           void *userdata) {
    if (fake.slot_holder)
        return CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
    CHECK(!fake.subscribed);
    fake.subscribed = true;
    tmr_callback = callback;
    subscribed_in = getpid();
    return CUPTI_SUCCESS;
}

CUptiResult cuptiUnsubscribe(CUpti_SubscriberHandle subscriber) {
    fake.subscribed = false;
    memset(enabled, 0, sizeof enabled);
    return CUPTI_SUCCESS;
}

CUptiResult cuptiFinalize(void) {
    recording = false;
    return CUPTI_SUCCESS;
}

#if CUPTI_API_VERSION >= 130000
CUptiResult cuptiSubscribe_v2(CUpti_SubscriberHandle *subscriber, CUpti_CallbackFunc callback,
                              void *userdata, CUpti_SubscriberParams *pParams) {
    if (fake.slot_holder)
        (void)snprintf(pParams->oldSubscriberName, pParams->oldSubscriberSize, "%s",
                       fake.slot_holder);
    return cuptiSubscribe(subscriber, callback, userdata);
}
#endif

CUptiResult cuptiGetCallbackName(CUpti_CallbackDomain domain, uint32_t cbid, const char **name) {
    CHECK(fake.subscribed);
    if (cbid < 1 || cbid > FUNCTIONS)
        return CUPTI_ERROR_INVALID_PARAMETER;
    *name = functions[cbid - 1];
    return CUPTI_SUCCESS;
}

CUptiResult cuptiEnableCallback(uint32_t enable, CUpti_SubscriberHandle subscriber,
                                CUpti_CallbackDomain domain, CUpti_CallbackId cbid) {
    enabled[domain][cbid] = enable;
    return CUPTI_SUCCESS;
}

void fake_callback(CUpti_CallbackDomain domain, CUpti_CallbackId id, const void *data) {
    bool was_in_callback = fake_in_callback;
    fake_in_callback = true;
    if (enabled[domain][id])
        tmr_callback(NULL, domain, id, data);
    fake_in_callback = was_in_callback;
}

static void *as_handle(uintptr_t number) {
    void *handle;
    memcpy(&handle, &number, sizeof handle);
    return handle;
}

static void call(CUpti_CallbackData data) {
    static const uint64_t zeros[32];
    CUpti_CallbackId id = 0;
    while (id < FUNCTIONS && strcmp(functions[id], data.functionName) != 0)
        id++;
    data.context = as_handle(fake_context);
    if (!data.functionParams)
        data.functionParams = zeros;
    if (id == FUNCTIONS)
        check_failed(data.functionName, "a function that the fake lacks", 0);
    fake_callback(CUPTI_CB_DOMAIN_DRIVER_API, id + 1, &data);
}

static _Thread_local const char *current_symbol;
_Thread_local uint32_t fake_current_correlation;

void fake_enter(const char *function, uint32_t correlation, const void *params,
                const char *symbol) {
    fake_current_correlation = correlation;
    call((CUpti_CallbackData){CUPTI_API_ENTER, function, params, NULL, symbol,
                              .correlationId = correlation});
    current_symbol = symbol; /* only now, as the callback may have made calls itself */
}

void fake_exit(const char *function, uint32_t correlation, const void *params, CUresult result) {
    call((CUpti_CallbackData){CUPTI_API_EXIT, function, params, &result, current_symbol,
                              .correlationId = correlation});
}

static void resource_event(CUpti_CallbackId event, void *descriptor) {
    fake_callback(CUPTI_CB_DOMAIN_RESOURCE, event,
                  &(CUpti_ResourceData){as_handle(fake_context), .resourceDescriptor = descriptor});
}

void fake_graph_node(CUpti_CallbackId event, uint64_t node, uint64_t original) {
    resource_event(
        event, &(CUpti_GraphData){.node = as_handle(node), .originalNode = as_handle(original)});
}

void fake_end_context(void) {
    resource_event(CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, NULL);
}

void fake_module(CUpti_CallbackId event, CUpti_ModuleResourceData *module) {
    resource_event(event, module);
}

/* ---- Records ---- */

CUptiResult cuptiActivityRegisterCallbacks(CUpti_BuffersCallbackRequestFunc funcBufferRequested,
                                           CUpti_BuffersCallbackCompleteFunc funcBufferCompleted) {
    CHECK(fake.subscribed);
    request_buffer = funcBufferRequested;
    complete_buffer = funcBufferCompleted;
    return CUPTI_SUCCESS;
}

static bool is_of_kernels(CUpti_ActivityKind kind) {
    return kind == CUPTI_ACTIVITY_KIND_KERNEL || kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

CUptiResult cuptiActivityEnable(CUpti_ActivityKind kind) {
    recording = true;
    if (is_of_kernels(kind)) {
        fake.serializes = kind == CUPTI_ACTIVITY_KIND_KERNEL;
        fake.traces_kernels = true;
    }
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityDisable(CUpti_ActivityKind kind) {
    if (is_of_kernels(kind))
        fake.traces_kernels = false;
    if (kind == CUPTI_ACTIVITY_KIND_MEMSET)
        recording = false;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNextRecord(uint8_t *buffer, size_t validBufferSizeBytes,
                                       CUpti_Activity **record) {
    uint8_t *next = *record ? (uint8_t *)*record + RECORD_BYTES : buffer;
    if (next == buffer + validBufferSizeBytes)
        return CUPTI_ERROR_MAX_LIMIT_REACHED;
    *record = (void *)next;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiActivityGetNumDroppedRecords(CUcontext context, uint32_t streamId,
                                              size_t *dropped) {
    pthread_mutex_lock(&lock);
    *dropped = fake.dropped;
    fake.dropped = 0;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}

void fake_record(const void *record, size_t size) {
    if (!recording)
        return;
    pthread_mutex_lock(&lock);
    if (queued == capacity) {
        capacity = 2 * capacity + 64;
        struct record *larger = realloc(queue, capacity * sizeof *queue);
        CHECK(larger);
        queue = larger;
    }
    size_t place = queued++;
    if (fake.shuffle_seed) {
        fake.shuffle_seed = fake.shuffle_seed * 6364136223846793005U + 1442695040888963407U;
        place = (fake.shuffle_seed >> 33) % queued;
        queue[queued - 1] = queue[place];
    }
    memcpy(&queue[place], record, size);
    pthread_mutex_unlock(&lock);
}

static size_t take_records(uint8_t *buffer, size_t size) {
    pthread_mutex_lock(&lock);
    size_t count = queued < size / RECORD_BYTES ? queued : size / RECORD_BYTES;
    if (count > 0) {
        memcpy(buffer, queue, count * RECORD_BYTES);
        memmove(queue, queue + count, (queued - count) * RECORD_BYTES);
    }
    queued -= count;
    pthread_mutex_unlock(&lock);
    return count * RECORD_BYTES;
}

CUptiResult cuptiActivityFlushAll(uint32_t flag) {
    CHECK(subscribed_in == getpid()); /* the real one would wait for the parent's thread */
    for (size_t filled = !fake.holds_records || flag; filled > 0;) {
        uint8_t *buffer = NULL;
        size_t size = 0;
        size_t most = 0;
        request_buffer(&buffer, &size, &most);
        filled = take_records(buffer, size);
        complete_buffer(NULL, 0, buffer, size, filled);
    }
    return CUPTI_SUCCESS;
}

/* ---- Launches ---- */

uint32_t fake_new_correlation(void) {
    static atomic_uint next = UINT32_MAX - 20; /* so that it wraps */
    return next++;
}

CUpti_ActivityKernel9 fake_kernel(uint32_t correlation, const char *symbol, uint64_t nanoseconds) {
    return (CUpti_ActivityKernel9){.kind = fake.serializes ? CUPTI_ACTIVITY_KIND_KERNEL
                                                           : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
                                   .correlationId = correlation,
                                   .name = symbol,
                                   .start = fake_now + 500,
                                   .end = fake_now + 500 + nanoseconds,
                                   .deviceId = (uint32_t)fake_context - 1,
                                   .gridX = 1,
                                   .gridY = 1,
                                   .gridZ = 1,
                                   .blockX = 1,
                                   .blockY = 1,
                                   .blockZ = 1};
}

uint32_t fake_call(const char *function, const void *params, const char *symbol) {
    uint32_t correlation = fake_new_correlation();
    fake_enter(function, correlation, params, symbol);
    bool was_replayed = (symbol || strstr(function, "Graph")) && fake_count_launch();
    CHECK(symbol || !was_replayed);
    fake_exit(function, correlation, params, CUDA_SUCCESS);
    return correlation;
}

uint32_t fake_launch_call(const char *symbol) {
    return fake_call("cuLaunchKernel", NULL, symbol);
}

void fake_capture(const char *symbol, uint64_t node) {
    uint32_t correlation = fake_new_correlation();
    fake_enter("cuLaunchKernel", correlation, NULL, symbol);
    fake_graph_node(CUPTI_CBID_RESOURCE_GRAPHNODE_CREATED, node, 0);
    fake_exit("cuLaunchKernel", correlation, NULL, CUDA_SUCCESS);
}

void fake_launch_in(uintptr_t stream, const char *symbol, uint64_t nanoseconds) {
    const cuLaunchKernel_params params = {.hStream = as_handle(stream)};
    uint32_t correlation = fake_new_correlation();
    fake_enter("cuLaunchKernel", correlation, &params, symbol);
    bool was_replayed = fake_count_launch();
    CUpti_ActivityKernel9 kernel = fake_kernel(correlation, symbol, nanoseconds);
    if (was_replayed)
        kernel.start = kernel.end = 0;
    fake_record(&kernel, sizeof kernel); /* once the call has returned, records may be turned off */
    fake_exit("cuLaunchKernel", correlation, &params, CUDA_SUCCESS);
}

void fake_launch(const char *symbol, uint64_t nanoseconds) {
    fake_launch_in(0, symbol, nanoseconds);
}
