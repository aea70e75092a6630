/* The driver's events and launches, on a GPU of 4 SMs whose kernel has 32 registers. */
#include "fake.h"

enum {
    MOST_EVENTS = 4096
};

static double event_times[MOST_EVENTS];
static _Atomic size_t event_count;

CUresult cuEventCreate(CUevent *phEvent, unsigned Flags) {
    *phEvent = (CUevent)(void *)&event_times[event_count++ % MOST_EVENTS];
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent hEvent, CUstream hStream) {
    *(double *)(void *)hEvent = fake.milliseconds;
    return CUDA_SUCCESS;
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart,
                            CUevent hEnd); // NOLINT(readability-redundant-declaration)

CUresult cuEventElapsedTime(float *pMilliseconds, CUevent hStart, CUevent hEnd) {
    *pMilliseconds = (float)(*(double *)(void *)hEnd - *(double *)(void *)hStart);
    return fake.is_busy ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(
    CUstreamCaptureMode *mode) { // NOLINT(readability-non-const-parameter)
    return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
    *device = (CUdevice)fake_context - 1;
    return fake_context ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuCtxGetId(CUcontext ctx, unsigned long long *ctxId) {
    *ctxId = (uintptr_t)ctx;
    return ctx ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}

CUresult cuDeviceGetAttribute(int *pi, CUdevice_attribute attrib, CUdevice dev) {
    *pi = attrib == CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT ? 4
          : attrib == CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X     ? INT32_MAX
                                                             : 1024;
    return CUDA_SUCCESS;
}

CUresult cuFuncGetAttribute(int *pi, CUfunction_attribute attrib, CUfunction hfunc) {
    *pi = attrib == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
              ? 512
              : 32 * (attrib == CU_FUNC_ATTRIBUTE_NUM_REGS);
    return CUDA_SUCCESS;
}

/* A function's handle is its name. */
CUresult cuFuncGetName(const char **name, CUfunction hfunc) {
    *name = (const char *)hfunc;
    return CUDA_SUCCESS;
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *numBlocks, CUfunction func, int blockSize,
                                                     size_t dynamicSMemSize) {
    *numBlocks = 1;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char **pStr) {
    *pStr = "AN_ERROR";
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction f, unsigned gridDimX, unsigned gridDimY, unsigned gridDimZ,
                        unsigned blockDimX, unsigned blockDimY, unsigned blockDimZ,
                        unsigned sharedMemBytes, CUstream hStream, void **kernelParams,
                        void **extra) {
    uint32_t correlation =
        fake_call("cuLaunchKernel", &(cuLaunchKernel_params){f}, (const char *)f);
    if (strcmp((const char *)f, "tmr_digest") == 0) {
        fake_digest(kernelParams);
        return CUDA_SUCCESS;
    }
    if (fake.run_kernel) {
        CHECK(!fake.traces_kernels);
        return fake.run_kernel(gridDimX, blockDimX);
    }
    CUpti_ActivityKernel9 kernel = fake_kernel(correlation, (const char *)f, 10);
    fake_record(&kernel, sizeof kernel);
    fake.milliseconds += 1 + fabs(log2(gridDimX / 64.0)) + fabs(log2(blockDimX / 128.0));
    return CUDA_SUCCESS;
}

CUresult cuInit(unsigned Flags) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *pctx, CUdevice dev) {
    return CUDA_ERROR_NOT_SUPPORTED;
}

CUresult cuKernelGetFunction(CUfunction *pFunc, CUkernel kernel) {
    return CUDA_ERROR_NOT_SUPPORTED;
}
