#include "fake.h"

CUresult cuCtxPopCurrent(CUcontext *pctx) {
    return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent(CUcontext ctx) {
    return CUDA_SUCCESS;
}

static CUresult wait_for_context(void) {
    fake.context_waits++;
    return fake.has_faulted ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

/* The event passes when the graphs that are queued have run, so wait for those before the end. */
CUresult cuCtxRecordEvent(CUcontext hCtx, CUevent hEvent) {
    *(double *)(void *)hEvent = (double)fake_graphs_end();
    return wait_for_context();
}

/* CUPTI tells of tmr's calls too, unless a callback makes them. */
CUresult cuCtxSynchronize(void) {
    CUresult result = wait_for_context();
    if (!fake_in_callback) {
        fake_enter("cuCtxSynchronize", 0, NULL, NULL);
        fake_exit("cuCtxSynchronize", 0, NULL, result);
    }
    return result;
}

CUresult
cuPointerGetAttributes(unsigned numAttributes,
                       CUpointer_attribute *attributes, // NOLINT(readability-non-const-parameter)
                       void **data, CUdeviceptr ptr) {
    int type = ptr >= FAKE_DEVICE_0 ? CU_MEMORYTYPE_DEVICE
               : ptr >= FAKE_PINNED ? CU_MEMORYTYPE_HOST
                                    : 0;
    for (unsigned i = 0; i < numAttributes; i++) {
        bool asks_type = attributes[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
        CHECK(asks_type || attributes[i] == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
        *(int *)data[i] = asks_type ? type : ptr >= FAKE_DEVICE_1;
    }
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent hEvent) {
    return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int *driverVersion) {
    *driverVersion = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent hEvent) {
    if (fake.has_faulted)
        return CUDA_ERROR_ILLEGAL_ADDRESS;
    return *(const double *)(void *)hEvent > (double)fake_now ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = 2;
    return fake.has_no_gpu ? CUDA_ERROR_NOT_INITIALIZED : CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int len, CUdevice dev) {
    (void)snprintf(name, (size_t)len, "Fake GPU %d", dev);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pciBusId, int len, CUdevice dev) {
    (void)snprintf(pciBusId, (size_t)len, "0000:F%d:00.0", dev);
    return CUDA_SUCCESS;
}

CUresult cuStreamIsCapturing(CUstream hStream, CUstreamCaptureStatus *captureStatus) {
    *captureStatus =
        fake.capturing ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE;
    return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *pctx) {
    memcpy(pctx, &fake_context, sizeof fake_context);
    return CUDA_SUCCESS;
}

/* ---- Checkpoints, whose header is for C++ only ---- */

CUptiResult cuptiCheckpointSave(void *checkpoint), cuptiCheckpointRestore(void *checkpoint),
    cuptiCheckpointFree(void *checkpoint);

struct copy {
    int memory;
    struct fake_heap heap;
};

/* The real struct's last member is for the library. */
static struct copy **copy_in(void *checkpoint) {
    return (struct copy **)checkpoint + 5;
}

CUptiResult cuptiCheckpointSave(void *checkpoint) {
    if (fake.cannot_save)
        return CUPTI_ERROR_OUT_OF_MEMORY;
    struct copy *copy = malloc(sizeof *copy);
    CHECK(copy);
    copy->memory = fake.memory;
    copy->heap = fake_heap;
    *copy_in(checkpoint) = copy;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiCheckpointRestore(void *checkpoint) {
    fake.memory = (*copy_in(checkpoint))->memory;
    fake_heap = (*copy_in(checkpoint))->heap;
    return CUPTI_SUCCESS;
}

CUptiResult cuptiCheckpointFree(void *checkpoint) {
    free(*copy_in(checkpoint));
    return CUPTI_SUCCESS;
}
