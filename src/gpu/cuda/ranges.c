#include "gpu/cuda/ranges.h"

#include "gpu/cuda/contexts.h"
#include "gpu/cuda/records.h"
#include "gpu/cuda/subscriber.h"
#include "gpu/hardware.h"

#include <stdio.h>
#include <stdlib.h>

#define PROFILER_PARAMS(name, last, ranges, ...)                                                   \
    CUPTI_PARAMS(CUpti_RangeProfiler_##name##_Params, last,                                        \
                 .pRangeProfilerObject = (ranges)->profiler, __VA_ARGS__)

CUptiResult ranges_clear(struct ranges *ranges) {
    WITH_CONTEXT(ranges->context);
    CUPTI_TRY(cuda.cuptiRangeProfilerCounterDataImageInitialize(
        PROFILER_PARAMS(CounterDataImage_Initialize, pCounterData, ranges,
                        .counterDataSize = ranges->data.size, .pCounterData = ranges->data.bytes)));
    return CUPTI_SUCCESS;
}

CUptiResult ranges_enable(struct ranges *ranges) {
    if (!hardware_claim(HARDWARE_FOR_COUNTERS))
        return CUPTI_ERROR_HARDWARE_BUSY;
    WITH_CONTEXT(ranges->context);
    records_expect_helpers();
    CUpti_RangeProfiler_Enable_Params *enable = CUPTI_PARAMS(
        CUpti_RangeProfiler_Enable_Params, pRangeProfilerObject, .ctx = ranges->context);
    CUPTI_TRY(cuda.cuptiRangeProfilerEnable(enable));
    ranges->profiler = enable->pRangeProfilerObject;

    /* The decoder takes a tree node for each opening in a pass, and not only for each tag. Short of
     * them it leaves ranges out without a word, or crashes. */
    uint32_t tree_nodes = (uint32_t)(ranges->most_tags + ranges->most_openings);
    struct counter_config *config = ranges->config;
    CUpti_RangeProfiler_GetCounterDataSize_Params *size =
        PROFILER_PARAMS(GetCounterDataSize, counterDataSize, ranges, .pMetricNames = config->names,
                        .numMetrics = config->count, .maxNumOfRanges = ranges->most_tags,
                        .maxNumRangeTreeNodes = tree_nodes);
    CUPTI_TRY(cuda.cuptiRangeProfilerGetCounterDataSize(size));
    ranges->data = (struct counter_data){calloc(1, size->counterDataSize), size->counterDataSize};
    if (!ranges->data.bytes)
        return CUPTI_ERROR_OUT_OF_MEMORY;
    CUPTI_TRY(ranges_clear(ranges));

    /* A second level of nesting would double the passes. */
    return cuda.cuptiRangeProfilerSetConfig(PROFILER_PARAMS(
        SetConfig, targetNestingLevel, ranges, .configSize = config->image_size,
        .pConfig = config->image, .counterDataImageSize = ranges->data.size,
        .pCounterDataImage = ranges->data.bytes,
        .range = ranges->replays_kernels ? CUPTI_AutoRange : CUPTI_UserRange,
        .replayMode = ranges->replays_kernels ? CUPTI_KernelReplay : CUPTI_UserReplay,
        .maxRangesPerPass = ranges->most_openings, .numNestingLevels = 1, .minNestingLevel = 1,
        .targetNestingLevel = 1));
}

static CUptiResult stop(struct ranges *ranges) {
    ranges->started = false;
    return cuda.cuptiRangeProfilerStop(
        PROFILER_PARAMS(Stop, isAllPassSubmitted, ranges, .pPriv = NULL));
}

void ranges_disable(struct ranges *ranges) {
    if (ranges->profiler) {
        WITH_CONTEXT(ranges->context);
        if (ranges->started)
            (void)stop(ranges);
        (void)cuda.cuptiRangeProfilerDisable(
            PROFILER_PARAMS(Disable, pRangeProfilerObject, ranges, .pPriv = NULL));
    }
    free(ranges->data.bytes);
    ranges->data = (struct counter_data){0};
    ranges->profiler = NULL;
}

CUptiResult ranges_start(struct ranges *ranges) {
    if (ranges->started)
        return CUPTI_SUCCESS;
    WITH_CONTEXT(ranges->context);
    CUPTI_TRY(cuda.cuptiRangeProfilerStart(
        PROFILER_PARAMS(Start, pRangeProfilerObject, ranges, .pPriv = NULL)));
    ranges->started = true;
    PRECEDE_EXIT_HANDLERS_ONCE();
    return CUPTI_SUCCESS;
}

CUptiResult ranges_stop(struct ranges *ranges, bool *whole) {
    WITH_CONTEXT(ranges->context);
    CUPTI_TRY(stop(ranges));
    CUpti_RangeProfiler_DecodeData_Params *decode =
        PROFILER_PARAMS(DecodeData, numOfRangeDropped, ranges, .pPriv = NULL);
    CUPTI_TRY(cuda.cuptiRangeProfilerDecodeData(decode));
    *whole = decode->numOfRangeDropped == 0;
    PRECEDE_EXIT_HANDLERS_ONCE();
    return CUPTI_SUCCESS;
}

CUptiResult ranges_open(struct ranges *ranges, size_t tag) {
    char name[24];
    (void)snprintf(name, sizeof name, "%zu", tag);
    CUPTI_TRY(cuda.cuptiRangeProfilerPushRange(
        PROFILER_PARAMS(PushRange, pRangeName, ranges, .pRangeName = name)));
    PRECEDE_EXIT_HANDLERS_ONCE();
    return CUPTI_SUCCESS;
}

CUptiResult ranges_close(struct ranges *ranges) {
    WITH_CONTEXT(ranges->context);
    return cuda.cuptiRangeProfilerPopRange(
        PROFILER_PARAMS(PopRange, pRangeProfilerObject, ranges, .pPriv = NULL));
}

CUptiResult ranges_count(const struct ranges *ranges, size_t *count) {
    CUpti_RangeProfiler_GetCounterDataInfo_Params *info = CUPTI_PARAMS(
        CUpti_RangeProfiler_GetCounterDataInfo_Params, numTotalRanges,
        .pCounterDataImage = ranges->data.bytes, .counterDataImageSize = ranges->data.size);
    CUPTI_TRY(cuda.cuptiRangeProfilerGetCounterDataInfo(info));
    *count = info->numTotalRanges;
    return CUPTI_SUCCESS;
}

CUptiResult ranges_tag(const struct ranges *ranges, size_t index, size_t *tag) {
    CUpti_RangeProfiler_CounterData_GetRangeInfo_Params *range = CUPTI_PARAMS(
        CUpti_RangeProfiler_CounterData_GetRangeInfo_Params, rangeName,
        .pCounterDataImage = ranges->data.bytes, .counterDataImageSize = ranges->data.size,
        .rangeIndex = index, .rangeDelimiter = "/");
    CUPTI_TRY(cuda.cuptiRangeProfilerCounterDataGetRangeInfo(range));
    *tag = strtoul(range->rangeName, NULL, 10);
    return CUPTI_SUCCESS;
}

/* ---- Kernel replay ---- */

/* Before CUDA 13, CUPTI makes a range of a kernel only inside one that was opened for it. */
static bool needs_outer_range(void) {
    return cuda.cupti_version < CUPTI_13_0;
}

CUptiResult ranges_begin_replay(struct ranges *ranges) {
    CUPTI_TRY(ranges_start(ranges));
    return needs_outer_range() ? ranges_open(ranges, 0) : CUPTI_SUCCESS;
}

CUptiResult ranges_end_replay(struct ranges *ranges, double *values, bool *has_values) {
    size_t count = 0;
    context_drain(ranges->context);
    if (needs_outer_range())
        CUPTI_TRY(ranges_close(ranges));
    CUPTI_TRY(ranges_stop(ranges, has_values));
    CUPTI_TRY(ranges_count(ranges, &count));
    if ((*has_values &= count == 1))
        CUPTI_TRY(counter_config_evaluate(ranges->config, ranges->data, 0, values));
    return ranges_clear(ranges);
}
