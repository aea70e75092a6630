#include "gpu/cuda/counter_config.h"

#include <stdlib.h>

CUptiResult counter_config_schedule(struct counter_config *config) {
    CUpti_Profiler_Host_Object *host = config->chip.host;
    /* All in one call: CUPTI gives each call passes of its own. */
    CUPTI_TRY(cuda.cuptiProfilerHostConfigAddMetrics(
        CUPTI_PARAMS(CUpti_Profiler_Host_ConfigAddMetrics_Params, numMetrics, .pHostObject = host,
                     .ppMetricNames = config->names, .numMetrics = config->count)));
    CUpti_Profiler_Host_GetConfigImageSize_Params *size = CUPTI_PARAMS(
        CUpti_Profiler_Host_GetConfigImageSize_Params, configImageSize, .pHostObject = host);
    CUPTI_TRY(cuda.cuptiProfilerHostGetConfigImageSize(size));
    config->image_size = size->configImageSize;
    if (!(config->image = malloc(config->image_size)))
        return CUPTI_ERROR_OUT_OF_MEMORY;
    CUPTI_TRY(cuda.cuptiProfilerHostGetConfigImage(
        CUPTI_PARAMS(CUpti_Profiler_Host_GetConfigImage_Params, pConfigImage, .pHostObject = host,
                     .configImageSize = config->image_size, .pConfigImage = config->image)));
    CUpti_Profiler_Host_GetNumOfPasses_Params *passes =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetNumOfPasses_Params, numOfPasses,
                     .configImageSize = config->image_size, .pConfigImage = config->image);
    CUPTI_TRY(cuda.cuptiProfilerHostGetNumOfPasses(passes));
    config->passes = passes->numOfPasses;
    return CUPTI_SUCCESS;
}

// NOLINTBEGIN(readability-non-const-parameter): CUPTI writes them
CUptiResult counter_config_evaluate(struct counter_config *config, struct counter_data data,
                                    size_t index, double *values) {
    return cuda.cuptiProfilerHostEvaluateToGpuValues(CUPTI_PARAMS(
        CUpti_Profiler_Host_EvaluateToGpuValues_Params, pMetricValues,
        .pHostObject = config->chip.host, .pCounterDataImage = data.bytes,
        .counterDataImageSize = data.size, .rangeIndex = index, .ppMetricNames = config->names,
        .numMetrics = config->count, .pMetricValues = values));
}
// NOLINTEND(readability-non-const-parameter)

void counter_config_release(struct counter_config *config) {
    chip_close(&config->chip);
    free(config->image);
    *config = (struct counter_config){0};
}

const char *counters_advice(CUptiResult result) {
    switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
        return "this user may not read GPU counters; run as root, or have the nvidia module loaded "
               "with NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_HARDWARE_BUSY:
        return "the counters are busy; use only one of cupti_perfworks, cupti_pm_sampling and "
               "cupti_pc_sampling, and if DCGM has them, run dcgmi profile --pause";
    case CUPTI_ERROR_OUT_OF_MEMORY:
        return "memory ran out; ask for fewer metrics";
    default:
        return "check that ncu can read this GPU's counters";
    }
}
