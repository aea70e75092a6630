/* A chip with a few metrics, and CUPTI's host functions for it. */
#include "fake.h"

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_target.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

static const char *bases[] = {"dram__bytes",        "dram__bytes_read",  "dram__bytes_write",
                              "extra__sass",        "extra__second",     "extra__third",
                              "gpu__time_duration", "gr__cycles_active", "gr__cycles_elapsed",
                              "lts__hit_rate",      "sm__inst_executed"};
static const char *suffixes[] = {".sum", ".pct", ".max", ".avg.per_second",
                                 ".sum.peak_sustained_elapsed.per_second"};

/* The real one refuses any other name too. */
static bool is_metric(const char *name) {
    for (size_t base = 0; base < COUNT_OF(bases); base++) {
        size_t length = strlen(bases[base]);
        for (size_t i = 0; i < COUNT_OF(suffixes); i++)
            if (strncmp(name, bases[base], length) == 0 && strcmp(name + length, suffixes[i]) == 0)
                return true;
    }
    return false;
}

struct CUpti_Profiler_Host_Object {
    size_t passes;
};

size_t fake_image_size(size_t capacity) {
    return sizeof(struct fake_image) + capacity * sizeof(struct fake_range);
}

void fake_image_clear(uint8_t *image, size_t size) {
    memset(image, 0, size);
    ((struct fake_image *)(void *)image)->capacity =
        (size - sizeof(struct fake_image)) / sizeof(struct fake_range);
}

CUptiResult cuptiProfilerInitialize(CUpti_Profiler_Initialize_Params *pParams) {
    return CUPTI_SUCCESS;
}

CUptiResult cuptiDeviceGetChipName(CUpti_Device_GetChipName_Params *pParams) {
    pParams->pChipName = "FAKE1";
    return CUPTI_SUCCESS;
}

#define HOST(name) CUptiResult cuptiProfilerHost##name(CUpti_Profiler_Host_##name##_Params *pParams)

HOST(Initialize) {
    pParams->pHostObject = calloc(1, sizeof *pParams->pHostObject);
    return CUPTI_SUCCESS;
}

HOST(Deinitialize) {
    free(pParams->pHostObject);
    return CUPTI_SUCCESS;
}

static bool needs_own_pass(const char *name) {
    return strstr(name, "extra__") != NULL;
}

HOST(ConfigAddMetrics) {
    pParams->pHostObject->passes = 1;
    for (size_t i = 0; i < pParams->numMetrics; i++) {
        if (!is_metric(pParams->ppMetricNames[i]))
            return CUPTI_ERROR_INVALID_METRIC_NAME;
        pParams->pHostObject->passes += needs_own_pass(pParams->ppMetricNames[i]);
    }
    return CUPTI_SUCCESS;
}

HOST(GetBaseMetrics) {
    pParams->ppMetricNames = bases;
    pParams->numMetrics = pParams->metricType == CUPTI_METRIC_TYPE_COUNTER ? COUNT_OF(bases) : 0;
    return CUPTI_SUCCESS;
}

/* As in CUDA 12, it wants a full name. */
HOST(GetSubMetrics) {
    if (!is_metric(pParams->pMetricName))
        return CUPTI_ERROR_INVALID_METRIC_NAME;
    pParams->ppSubMetrics = suffixes;
    pParams->numOfSubmetrics = COUNT_OF(suffixes);
    return CUPTI_SUCCESS;
}

HOST(GetMetricProperties) {
    return CUPTI_ERROR_NOT_SUPPORTED;
}

HOST(GetSupportedChips) {
    return CUPTI_ERROR_NOT_SUPPORTED;
}

HOST(GetConfigImageSize) {
    pParams->configImageSize = pParams->pHostObject->passes;
    return CUPTI_SUCCESS;
}

HOST(GetConfigImage) {
    return CUPTI_SUCCESS;
}

HOST(GetNumOfPasses) {
    pParams->numOfPasses = pParams->configImageSize;
    return CUPTI_SUCCESS;
}

static double value_of(const char *name, double launches) {
    if (strstr(name, ".pct"))
        return launches * 0 + 50;
    if (strstr(name, "peak"))
        return 8000;
    if (strstr(name, ".per_second"))
        return 1e9;
    return strstr(name, "__time_") || strstr(name, "__cycles_") ? launches * MS : launches;
}

/* As the real one, it averages the rounds of a pass, and gives NaN for a pass that was missed. */
HOST(EvaluateToGpuValues) {
    const struct fake_range *range =
        &((const struct fake_image *)(const void *)pParams->pCounterDataImage)
             ->list[pParams->rangeIndex];
    for (size_t i = 0, own_passes = 0; i < pParams->numMetrics; i++) {
        if (!is_metric(pParams->ppMetricNames[i]))
            return CUPTI_ERROR_INVALID_METRIC_NAME;
        size_t pass = needs_own_pass(pParams->ppMetricNames[i]) ? ++own_passes : 0;
        pParams->pMetricValues[i] =
            value_of(pParams->ppMetricNames[i],
                     range->rounds[pass] ? range->launches[pass] / range->rounds[pass] : NAN);
    }
    return CUPTI_SUCCESS;
}
