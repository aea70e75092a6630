#include "gpu/cuda/chip.h"

#include "support/words.h"

#include <stdio.h>

#define FOR_EACH_METRIC_TYPE(type)                                                                 \
    for (CUpti_MetricType type = CUPTI_METRIC_TYPE_COUNTER; (type) < CUPTI_METRIC_TYPE__COUNT;     \
         (type)++)

enum {
    SUGGESTIONS = 3
};

CUptiResult chip_of_device(uint32_t device, const char **name) {
    cupti_load_perfworks();
    CUPTI_TRY(cuda.cuptiProfilerInitialize(
        CUPTI_PARAMS(CUpti_Profiler_Initialize_Params, pPriv, .pPriv = NULL)));
    CUpti_Device_GetChipName_Params *params =
        CUPTI_PARAMS(CUpti_Device_GetChipName_Params, pChipName, .deviceIndex = device);
    CUPTI_TRY(cuda.cuptiDeviceGetChipName(params));
    *name = params->pChipName;
    return CUPTI_SUCCESS;
}

size_t chips_known(const char *const **names) {
    cupti_load_perfworks();
    CUpti_Profiler_Host_GetSupportedChips_Params *params =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetSupportedChips_Params, ppChipNames, .pPriv = NULL);
    bool listed = cuda.cuptiProfilerHostGetSupportedChips(params) == CUPTI_SUCCESS;
    *names = params->ppChipNames;
    return listed ? params->numChips : 0;
}

CUptiResult chip_open(struct chip *chip, const char *name, CUpti_ProfilerType type) {
    cupti_load_perfworks();
    CUpti_Profiler_Host_Initialize_Params *params =
        CUPTI_PARAMS(CUpti_Profiler_Host_Initialize_Params, pHostObject, .profilerType = type,
                     .pChipName = name);
    CUPTI_TRY(cuda.cuptiProfilerHostInitialize(params));
    chip->host = params->pHostObject;
    return CUPTI_SUCCESS;
}

void chip_close(struct chip *chip) {
    if (chip->host)
        (void)cuda.cuptiProfilerHostDeinitialize(CUPTI_PARAMS(
            CUpti_Profiler_Host_Deinitialize_Params, pHostObject, .pHostObject = chip->host));
    chip->host = NULL;
}

size_t chip_bases(const struct chip *chip, CUpti_MetricType type, const char ***bases) {
    CUpti_Profiler_Host_GetBaseMetrics_Params *params =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetBaseMetrics_Params, numMetrics,
                     .pHostObject = chip->host, .metricType = type);
    bool listed = cuda.cuptiProfilerHostGetBaseMetrics(params) == CUPTI_SUCCESS;
    *bases = params->ppMetricNames;
    return listed ? params->numMetrics : 0;
}

const char *chip_usual_suffix(CUpti_MetricType type) {
    if (type == CUPTI_METRIC_TYPE_THROUGHPUT)
        return ".avg.pct_of_peak_sustained_elapsed";
    return type == CUPTI_METRIC_TYPE_RATIO ? ".ratio" : ".sum";
}

/* Before CUDA 13, CUPTI answers questions about a base only if they give one of its full names. */
struct full_name {
    char text[256];
};

static struct full_name full_name_of(CUpti_MetricType type, const char *base) {
    struct full_name name;
    (void)snprintf(name.text, sizeof name.text, "%s%s", base, chip_usual_suffix(type));
    return name;
}

static size_t chip_suffixes(const struct chip *chip, CUpti_MetricType type, const char *base,
                            const char ***suffixes) {
    struct full_name name = full_name_of(type, base);
    CUpti_Profiler_Host_GetSubMetrics_Params *params =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetSubMetrics_Params, ppSubMetrics,
                     .pHostObject = chip->host, .metricType = type, .pMetricName = name.text);
    bool listed = cuda.cuptiProfilerHostGetSubMetrics(params) == CUPTI_SUCCESS;
    *suffixes = params->ppSubMetrics;
    return listed ? params->numOfSubmetrics : 0;
}

const char *chip_describe_metric(const struct chip *chip, CUpti_MetricType type, const char *base) {
    struct full_name name = full_name_of(type, base);
    CUpti_Profiler_Host_GetMetricProperties_Params *params =
        CUPTI_PARAMS(CUpti_Profiler_Host_GetMetricProperties_Params, metricType,
                     .pHostObject = chip->host, .pMetricName = name.text);
    bool found = cuda.cuptiProfilerHostGetMetricProperties(params) == CUPTI_SUCCESS;
    return found && params->pDescription ? params->pDescription : "";
}

static const char *nearest_suffix(const struct chip *chip, CUpti_MetricType type, const char *base,
                                  const char *typed) {
    const char **suffixes = NULL;
    struct guess guess = {.typed = word_trimmed(typed)};
    for (size_t i = 0, count = chip_suffixes(chip, type, base, &suffixes); i < count; i++)
        guess_consider(&guess, suffixes[i]);
    return guess.nearest ? guess.nearest : "";
}

bool chip_has_metric(const struct chip *chip, const char *name) {
    FOR_EACH_METRIC_TYPE(type) {
        const char **bases = NULL;
        for (size_t i = 0, count = chip_bases(chip, type, &bases); i < count; i++) {
            size_t length = strlen(bases[i]);
            if (strncmp(name, bases[i], length) == 0 && name[length] == '.')
                return strcmp(nearest_suffix(chip, type, bases[i], name + length), name + length) ==
                       0;
        }
    }
    return false;
}

struct suggestion {
    struct guess base;
    CUpti_MetricType type;
};

/* Keeps the list in order, the nearest first. */
static void consider(struct suggestion *list, struct suggestion new) {
    for (size_t i = 0; i < SUGGESTIONS && new.base.nearest; i++) {
        if (list[i].base.nearest && strcmp(list[i].base.nearest, new.base.nearest) == 0)
            return; /* CUPTI lists some twice */
        if (!list[i].base.nearest || new.base.edits < list[i].base.edits) {
            struct suggestion displaced = list[i];
            list[i] = new;
            new = displaced;
        }
    }
}

void chip_nearest_metrics(const struct chip *chip, const char *name, struct buffer *nearest) {
    struct word typed = {name, strcspn(name, ".")};
    struct suggestion best[SUGGESTIONS] = {0};
    FOR_EACH_METRIC_TYPE(type) {
        const char **bases = NULL;
        for (size_t i = 0, count = chip_bases(chip, type, &bases); i < count; i++) {
            struct suggestion candidate = {{.typed = typed}, type};
            guess_consider(&candidate.base, bases[i]);
            consider(best, candidate);
        }
    }
    const char *suffix = name[typed.length] ? name + typed.length : ".sum";
    for (size_t i = 0; i < SUGGESTIONS && best[i].base.nearest; i++)
        buffer_format(nearest, "%s%s%s", i ? ", " : "", best[i].base.nearest,
                      nearest_suffix(chip, best[i].type, best[i].base.nearest, suffix));
}
