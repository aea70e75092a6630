#include "gpu/cuda/calls.h"

#include "gpu/cuda/contexts.h"
#include "gpu/kernel_names.h"
#include "gpu/state.h"

/* ---- Decoders. The variants of a call share the first members of their parameters. ---- */

static void set_kernel(const struct gpu_call *call, struct decoded_call *out, CUfunction handle,
                       const CUlaunchConfig *config) {
    const struct kernel_name *name = kernel_name_of(call->symbol ? call->symbol : "");
    out->kernel = (tmr_kernel){sizeof(tmr_kernel),
                               handle,
                               name->readable,
                               name->mangled,
                               {config->gridDimX, config->gridDimY, config->gridDimZ},
                               {config->blockDimX, config->blockDimY, config->blockDimZ},
                               config->sharedMemBytes};
    out->call.kernel = &out->kernel;
    out->call.stream = config->hStream;
}

static HOT void decode_launch(const struct gpu_call *call, struct decoded_call *out) {
    const cuLaunchCooperativeKernel_params *in = call->arguments;
    set_kernel(call, out, in->f,
               &(CUlaunchConfig){in->gridDimX, in->gridDimY, in->gridDimZ, in->blockDimX,
                                 in->blockDimY, in->blockDimZ, in->sharedMemBytes, in->hStream,
                                 NULL, 0});
}

static HOT void decode_launch_ex(const struct gpu_call *call, struct decoded_call *out) {
    const cuLaunchKernelEx_params *in = call->arguments;
    if (in->config)
        set_kernel(call, out, in->f, in->config);
}

static void decode_graph(const struct gpu_call *call, struct decoded_call *out) {
    out->call.stream = ((const cuGraphLaunch_params *)call->arguments)->hStream;
}

static void set_bytes(struct decoded_call *out, uint64_t bytes) {
    out->bytes = bytes;
    out->call.bytes = &out->bytes;
}

static bool name_has(const struct gpu_call *call, const char *part) {
    return strstr(call->function, part) != NULL;
}

static void decode_copy(const struct gpu_call *call, struct decoded_call *out) {
    const cuMemcpyAsync_params *in = call->arguments;
    set_bytes(out, in->ByteCount);
    out->call.stream = name_has(call, "Async") ? in->hStream : NULL;
}

static void decode_fill(const struct gpu_call *call, struct decoded_call *out) {
    const cuMemsetD32Async_params *in = call->arguments;
    set_bytes(out, in->N << (name_has(call, "D32") ? 2 : name_has(call, "D16")));
    out->call.stream = name_has(call, "Async") ? in->hStream : NULL;
}

static void decode_allocation(const struct gpu_call *call, struct decoded_call *out) {
    const cuMemAllocAsync_params *in = call->arguments;
    const cuMemAllocFromPoolAsync_params *pooled = call->arguments;
    if (!name_has(call, "Pitch"))
        set_bytes(out, in->bytesize);
    if (name_has(call, "Async"))
        out->call.stream = name_has(call, "Pool") ? pooled->hStream : in->hStream;
    if (call->has_returned && !call->failed && in->dptr) {
        out->address = *in->dptr;
        out->call.address = &out->address;
    }
}

static void decode_free(const struct gpu_call *call, struct decoded_call *out) {
    const cuMemFreeAsync_params *in = call->arguments;
    out->address = in->dptr;
    out->call.address = &out->address;
    out->call.stream = name_has(call, "Async") ? in->hStream : NULL;
}

/* ---- Families of calls ---- */

/* The first that fits counts. */
static const struct family {
    const char *pattern;
    enum gpu_call_kind kind;
    argument_decoder *decode;
} families[] = {{"cuLaunchKernel", CALL_KERNEL, decode_launch},
                {"cuLaunchCooperativeKernel", CALL_KERNEL, decode_launch},
                {"cuLaunchKernelEx", CALL_KERNEL, decode_launch_ex},
                {"cuLaunchHostFunc*", CALL_IGNORED, NULL},
                {"cuLaunch*", CALL_KERNEL, NULL},
                {"cuGraphLaunch", CALL_GRAPH, decode_graph},
                {"cuMemcpy", CALL_COPY, decode_copy},
                {"cuMemcpyAsync", CALL_COPY, decode_copy},
                {"cuMemcpyHtoD*", CALL_COPY, decode_copy},
                {"cuMemcpyDtoH*", CALL_COPY, decode_copy},
                {"cuMemcpyDtoD*", CALL_COPY, decode_copy},
                {"cuMemcpy*", CALL_COPY, NULL},
                {"cuMemsetD8*", CALL_FILL, decode_fill},
                {"cuMemsetD16*", CALL_FILL, decode_fill},
                {"cuMemsetD32*", CALL_FILL, decode_fill},
                {"cuMemset*", CALL_FILL, NULL},
                {"cuMemAlloc*", CALL_ALLOCATE, decode_allocation},
                {"cuMemHostAlloc", CALL_ALLOCATE, decode_allocation},
                {"cuMemFree*", CALL_FREE, decode_free},
                {"cuMemUnmap", CALL_RELEASE, NULL},
                {"cuMemHostUnregister", CALL_RELEASE, NULL},
                {"cuMemPoolTrimTo", CALL_RELEASE, NULL},
                {"cuMemPoolDestroy", CALL_RELEASE, NULL},
                {"cuArrayDestroy", CALL_RELEASE, NULL},
                {"cuMipmappedArrayDestroy", CALL_RELEASE, NULL},
                {"cuIpcCloseMemHandle", CALL_RELEASE, NULL},
                {"cuModuleUnload", CALL_RELEASE, NULL},
                {"cuLibraryUnload", CALL_RELEASE, NULL},
                {"cuGraphExecDestroy", CALL_RELEASE, NULL},
                {"cuDeviceGraphMemTrim", CALL_RELEASE, NULL},
                {"cuStreamBeginCapture*", CALL_BEGIN_CAPTURE, NULL},
                {"cuStreamBeginRecapture*", CALL_BEGIN_CAPTURE, NULL},
                {"cuStreamEndCapture", CALL_END_CAPTURE, NULL},
                {"cuGraphAddNode", CALL_CHANGE_GRAPH, NULL},
                {"cuGraphInstantiate*", CALL_CHANGE_GRAPH, NULL},
                {"cuGraphExecUpdate", CALL_CHANGE_GRAPH, NULL},
                {"cuGraphExecChildGraphNodeSetParams", CALL_CHANGE_GRAPH, NULL},
                {"cuGraphExecNodeSetParams", CALL_CHANGE_GRAPH, NULL},
                {"cuGraphNodeSetEnabled", CALL_CHANGE_GRAPH, NULL},
                {"cuCtxDestroy", CALL_DESTROY_CONTEXT, NULL},
                {"cuDevicePrimaryCtxReset", CALL_RESET_DEVICE, NULL},
                {"*", CALL_IGNORED, NULL}};

static const struct family *family_by_id[MOST_CALLBACK_IDS];

const char *call_name(CUpti_CallbackId id) {
    const char *function = NULL;
    CUptiResult result = cuda.cuptiGetCallbackName(CUPTI_CB_DOMAIN_DRIVER_API, id, &function);
    return result == CUPTI_SUCCESS ? function : NULL;
}

bool call_name_fits(const char *function, const char *pattern) {
    size_t length = strcspn(pattern, "*");
    return strncmp(function, pattern, length) == 0 &&
           (pattern[length] == '*' || function[length] == '\0' || function[length] == '_');
}

static const struct family *family_of(const char *function) {
    const struct family *family = families;
    while (!call_name_fits(function, family->pattern))
        family++;
    return family;
}

CUptiResult calls_enable(CUpti_SubscriberHandle subscriber) {
    for (CUpti_CallbackId id = 1; id < MOST_CALLBACK_IDS; id++) {
        const char *function = call_name(id);
        if (function)
            family_by_id[id] = family_of(function);
        if (call_kind(id) != CALL_IGNORED)
            CUPTI_TRY(cuda.cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, id));
    }
    return CUPTI_SUCCESS;
}

enum gpu_call_kind call_kind(CUpti_CallbackId id) {
    return id < MOST_CALLBACK_IDS && family_by_id[id] ? family_by_id[id]->kind : CALL_IGNORED;
}

HOT struct gpu_call call_from_callback(CUpti_CallbackId id, const CUpti_CallbackData *data) {
    const struct family *family = family_by_id[id];
    bool has_returned = data->callbackSite == CUPTI_API_EXIT;
    return (struct gpu_call){
        .kind = family->kind,
        .correlation = data->correlationId,
        .context_id = data->contextUid,
        .context = data->context,
        .device = contexts_device_of(data->context),
        .function = data->functionName,
        .own = gpu_calls_are_own,
        .has_returned = has_returned,
        .failed = has_returned && *(const CUresult *)data->functionReturnValue != CUDA_SUCCESS,
        .arguments = data->functionParams,
        .symbol = data->symbolName,
        .decode = family->decode,
    };
}

bool call_stream_is_capturing(const struct gpu_call *call) {
    struct decoded_call decoded;
    call_decode(call, &decoded);
    CUstream stream = decoded.call.stream;
    if (!stream && name_has(call, "_pt"))
        stream = CU_STREAM_PER_THREAD;
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    return cuda.cuStreamIsCapturing(stream, &status) != CUDA_SUCCESS ||
           status != CU_STREAM_CAPTURE_STATUS_NONE;
}
