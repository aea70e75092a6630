/* The one door to the CUDA driver and CUPTI, which are loaded at run time. */
#ifndef TMR_GPU_CUDA_LIBRARY_H
#define TMR_GPU_CUDA_LIBRARY_H

#include <cupti.h>
#include <cupti_pcsampling.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <stdbool.h>
#include <stddef.h>

#define DRIVER_FUNCTIONS(X)                                                                        \
    X(cuCtxGetCurrent)                                                                             \
    X(cuCtxPopCurrent)                                                                             \
    X(cuCtxPushCurrent)                                                                            \
    X(cuCtxRecordEvent)                                                                            \
    X(cuCtxSynchronize)                                                                            \
    X(cuDeviceGetCount)                                                                            \
    X(cuDeviceGetName)                                                                             \
    X(cuDeviceGetPCIBusId)                                                                         \
    X(cuDriverGetVersion)                                                                          \
    X(cuEventCreate)                                                                               \
    X(cuEventDestroy)                                                                              \
    X(cuEventQuery)                                                                                \
    X(cuPointerGetAttributes)                                                                      \
    X(cuStreamIsCapturing)

/* For sweeps, cuda_event and the command. */
#define LAUNCH_FUNCTIONS(X)                                                                        \
    X(cuCtxGetDevice)                                                                              \
    X(cuCtxGetId)                                                                                  \
    X(cuDeviceGetAttribute)                                                                        \
    X(cuDevicePrimaryCtxRetain)                                                                    \
    X(cuEventRecord)                                                                               \
    X(cuFuncGetAttribute)                                                                          \
    X(cuFuncGetModule)                                                                             \
    X(cuFuncGetName)                                                                               \
    X(cuGetErrorName)                                                                              \
    X(cuInit)                                                                                      \
    X(cuKernelGetFunction)                                                                         \
    X(cuLaunchKernel)                                                                              \
    X(cuOccupancyMaxActiveBlocksPerMultiprocessor)                                                 \
    X(cuThreadExchangeStreamCaptureMode)

/* For sweeps of the program's own launches. */
#define REPEAT_FUNCTIONS(X)                                                                        \
    X(cuFuncGetParamInfo)                                                                          \
    X(cuMemAlloc)                                                                                  \
    X(cuMemFree)                                                                                   \
    X(cuMemcpy)                                                                                    \
    X(cuMemcpyDtoH)                                                                                \
    X(cuMemsetD8)                                                                                  \
    X(cuModuleGetFunction)                                                                         \
    X(cuModuleGetGlobal)                                                                           \
    X(cuModuleLoadData)                                                                            \
    X(cuModuleUnload)

/* For what the callbacks do not tell of a graph. */
#define GRAPH_FUNCTIONS(X)                                                                         \
    X(cuGraphChildGraphNodeGetGraph)                                                               \
    X(cuGraphGetNodes)                                                                             \
    X(cuGraphGetRootNodes)                                                                         \
    X(cuGraphNodeGetDependencies_v2)                                                               \
    X(cuGraphNodeGetDependentNodes_v2)                                                             \
    X(cuGraphNodeGetType)

#define TRACING_FUNCTIONS(X)                                                                       \
    X(cuptiActivityDisable)                                                                        \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiEnableCallback)                                                                         \
    X(cuptiGetCallbackName)                                                                        \
    X(cuptiGetDeviceId)                                                                            \
    X(cuptiGetGraphNodeId)                                                                         \
    X(cuptiGetResultString)                                                                        \
    X(cuptiGetTimestamp)                                                                           \
    X(cuptiGetVersion)                                                                             \
    X(cuptiSubscribe)

#define COUNTER_FUNCTIONS(X)                                                                       \
    X(cuptiDeviceGetChipName)                                                                      \
    X(cuptiProfilerHostConfigAddMetrics)                                                           \
    X(cuptiProfilerHostDeinitialize)                                                               \
    X(cuptiProfilerHostEvaluateToGpuValues)                                                        \
    X(cuptiProfilerHostGetBaseMetrics)                                                             \
    X(cuptiProfilerHostGetConfigImage)                                                             \
    X(cuptiProfilerHostGetConfigImageSize)                                                         \
    X(cuptiProfilerHostGetMetricProperties)                                                        \
    X(cuptiProfilerHostGetNumOfPasses)                                                             \
    X(cuptiProfilerHostGetSubMetrics)                                                              \
    X(cuptiProfilerHostGetSupportedChips)                                                          \
    X(cuptiProfilerHostInitialize)                                                                 \
    X(cuptiProfilerInitialize)                                                                     \
    X(cuptiRangeProfilerCounterDataGetRangeInfo)                                                   \
    X(cuptiRangeProfilerCounterDataImageInitialize)                                                \
    X(cuptiRangeProfilerDecodeData)                                                                \
    X(cuptiRangeProfilerDisable)                                                                   \
    X(cuptiRangeProfilerEnable)                                                                    \
    X(cuptiRangeProfilerGetCounterDataInfo)                                                        \
    X(cuptiRangeProfilerGetCounterDataSize)                                                        \
    X(cuptiRangeProfilerPopRange)                                                                  \
    X(cuptiRangeProfilerPushRange)                                                                 \
    X(cuptiRangeProfilerSetConfig)                                                                 \
    X(cuptiRangeProfilerStart)                                                                     \
    X(cuptiRangeProfilerStop)

#define SAMPLING_FUNCTIONS(X)                                                                      \
    X(cuptiPmSamplingCounterDataGetSampleInfo)                                                     \
    X(cuptiPmSamplingCounterDataImageInitialize)                                                   \
    X(cuptiPmSamplingDecodeData)                                                                   \
    X(cuptiPmSamplingDisable)                                                                      \
    X(cuptiPmSamplingEnable)                                                                       \
    X(cuptiPmSamplingGetCounterDataInfo)                                                           \
    X(cuptiPmSamplingGetCounterDataSize)                                                           \
    X(cuptiPmSamplingSetConfig)                                                                    \
    X(cuptiPmSamplingStart)                                                                        \
    X(cuptiPmSamplingStop)

#define PC_SAMPLING_FUNCTIONS(X)                                                                   \
    X(cuptiPCSamplingDisable)                                                                      \
    X(cuptiPCSamplingEnable)                                                                       \
    X(cuptiPCSamplingGetData)                                                                      \
    X(cuptiPCSamplingGetNumStallReasons)                                                           \
    X(cuptiPCSamplingGetStallReasons)                                                              \
    X(cuptiPCSamplingSetConfigurationAttribute)                                                    \
    X(cuptiRegisterComputeCrcCallback)

/* Of CUPTI_API_VERSION. */
#define CUPTI_12_6 24
#define CUPTI_12_8 26
#define CUPTI_13_0 130000
#define CUPTI_14_0 140000

#if CUPTI_API_VERSION >= CUPTI_13_0
#define FUNCTIONS_OF_CUPTI_13(X) X(cuptiSubscribe_v2)
#else
#define FUNCTIONS_OF_CUPTI_13(X)
#endif

/* Each may be NULL. */
#define OPTIONAL_FUNCTIONS(X)                                                                      \
    X(cuptiActivitySetAttribute)                                                                   \
    X(cuptiFinalize)                                                                               \
    X(cuptiGetGraphExecId)                                                                         \
    X(cuptiUnsubscribe)                                                                            \
    FUNCTIONS_OF_CUPTI_13(X)

struct cuda_functions {
#define DECLARE(name) __typeof__(name) *(name);
    DRIVER_FUNCTIONS(DECLARE)
    LAUNCH_FUNCTIONS(DECLARE)
    REPEAT_FUNCTIONS(DECLARE)
    GRAPH_FUNCTIONS(DECLARE)
    TRACING_FUNCTIONS(DECLARE)
    COUNTER_FUNCTIONS(DECLARE)
    SAMPLING_FUNCTIONS(DECLARE)
    PC_SAMPLING_FUNCTIONS(DECLARE)
    OPTIONAL_FUNCTIONS(DECLARE)
#undef DECLARE
    CUresult (*cuEventElapsedTime)(float *milliseconds, CUevent start, CUevent end);
    uint32_t cupti_version;
    bool has_launches, has_repeats, has_graphs, has_counters, has_sampling, has_pc_sampling;
};

extern struct cuda_functions cuda;

/* These fill their parts of the table, once, without initializing CUDA. Each gives NULL, or why not
 * and what to do. */
const char *cuda_load_driver(void);
const char *cuda_load_cupti(void);
const char *cuda_load(void);

/* Initializes CUDA, which only the command may do: a program decides that for itself. */
const char *cuda_initialize(void);

/* Looks in the process, and then in a library that comes with CUPTI. NULL if it is in neither. */
void *cupti_companion_function(const char *library, const char *name);

/* Before any call for counters. */
void cupti_load_perfworks(void);

/* Gives a pointer to one of CUPTI's parameter structs, which lasts to the end of the block.
 *
 * They begin with their size, and an older library refuses one that is larger than it knows. So the
 * size reaches only to `last`, the struct's last member in the oldest CUPTI that tmr supports. A
 * newer library may write to its own members whatever the size says, so there is room to spare. */
#define CUPTI_SIZE_UP_TO(type, last) (offsetof(type, last) + sizeof(__typeof__(((type *)0)->last)))
#define CUPTI_PARAMS(type, last, ...)                                                              \
    (&(struct {                                                                                    \
          type params;                                                                             \
          char spare[128];                                                                         \
      }){{.structSize = CUPTI_SIZE_UP_TO(type, last), __VA_ARGS__}}                                \
          .params)

#define CUPTI_TRY(call)                                                                            \
    do {                                                                                           \
        CUptiResult failure = (call);                                                              \
        if (failure != CUPTI_SUCCESS)                                                              \
            return failure;                                                                        \
    } while (0)

const char *cupti_error_text(CUptiResult result);

/* By the clock of records and samples; 0 if it cannot be read. */
uint64_t cupti_now(void);

#endif
