#include "gpu/cuda/sampler.h"

#include "gpu/cuda/subscriber.h"
#include "gpu/hardware.h"

#include <stdlib.h>

#define SAMPLER_PARAMS(name, last, sampler, ...)                                                   \
    CUPTI_PARAMS(CUpti_PmSampling_##name##_Params, last, .pPmSamplingObject = (sampler)->object,   \
                 __VA_ARGS__)

enum {
    MOST_SAMPLES = 16 * SAMPLES_PER_READ,
    HARDWARE_BUFFER_BYTES = 64 << 20,
    LONGEST_SAMPLE = 4 /* in intervals. The first reaches back to before the start. */
};

static CUptiResult clear(struct sampler *sampler) {
    sampler->samples_read = 0;
    return cuda.cuptiPmSamplingCounterDataImageInitialize(
        SAMPLER_PARAMS(CounterDataImage_Initialize, pCounterData, sampler,
                       .counterDataSize = sampler->data.size, .pCounterData = sampler->data.bytes));
}

static CUptiResult configure(struct sampler *sampler, CUpti_PmSampling_TriggerMode trigger) {
    return cuda.cuptiPmSamplingSetConfig(SAMPLER_PARAMS(
        SetConfig, triggerMode, sampler, .configSize = sampler->config->image_size,
        .pConfig = sampler->config->image, .hardwareBufferSize = HARDWARE_BUFFER_BYTES,
        .samplingInterval = sampler->interval, .triggerMode = trigger));
}

CUptiResult sampler_start(struct sampler *sampler) {
    if (!hardware_claim(HARDWARE_FOR_COUNTERS))
        return CUPTI_ERROR_HARDWARE_BUSY;
    CUpti_PmSampling_Enable_Params *enable = CUPTI_PARAMS(
        CUpti_PmSampling_Enable_Params, pPmSamplingObject, .deviceIndex = sampler->device);
    CUPTI_TRY(cuda.cuptiPmSamplingEnable(enable));
    sampler->object = enable->pPmSamplingObject;

    /* Turing and GA100 can only count their clock's cycles, each of which is about a nanosecond. */
    if (configure(sampler, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_TIME_INTERVAL) != CUPTI_SUCCESS)
        CUPTI_TRY(configure(sampler, CUPTI_PM_SAMPLING_TRIGGER_MODE_GPU_SYSCLK_INTERVAL));
    CUpti_PmSampling_GetCounterDataSize_Params *size = SAMPLER_PARAMS(
        GetCounterDataSize, counterDataSize, sampler, .pMetricNames = sampler->config->names,
        .numMetrics = sampler->config->count, .maxSamples = MOST_SAMPLES);
    CUPTI_TRY(cuda.cuptiPmSamplingGetCounterDataSize(size));
    sampler->data = (struct counter_data){calloc(1, size->counterDataSize), size->counterDataSize};
    if (!sampler->data.bytes)
        return CUPTI_ERROR_OUT_OF_MEMORY;
    CUPTI_TRY(clear(sampler));
    CUPTI_TRY(cuda.cuptiPmSamplingStart(
        SAMPLER_PARAMS(Start, pPmSamplingObject, sampler, .pPriv = NULL)));
    PRECEDE_EXIT_HANDLERS_ONCE();
    return CUPTI_SUCCESS;
}

void sampler_stop(struct sampler *sampler) {
    if (sampler->object) {
        (void)cuda.cuptiPmSamplingStop(
            SAMPLER_PARAMS(Stop, pPmSamplingObject, sampler, .pPriv = NULL));
        (void)cuda.cuptiPmSamplingDisable(
            SAMPLER_PARAMS(Disable, pPmSamplingObject, sampler, .pPriv = NULL));
    }
    free(sampler->data.bytes);
    sampler->data = (struct counter_data){0};
    sampler->object = NULL;
}

static CUptiResult visit_sample(struct sampler *sampler, size_t index, sample_visitor *visit,
                                void *context) {
    double values[MOST_COUNTER_METRICS];
    CUpti_PmSampling_CounterData_GetSampleInfo_Params *times = SAMPLER_PARAMS(
        CounterData_GetSampleInfo, endTimestamp, sampler, .pCounterDataImage = sampler->data.bytes,
        .counterDataImageSize = sampler->data.size, .sampleIndex = index);
    CUPTI_TRY(cuda.cuptiPmSamplingCounterDataGetSampleInfo(times));
    if (times->endTimestamp <= times->startTimestamp ||
        times->endTimestamp - times->startTimestamp > LONGEST_SAMPLE * sampler->interval)
        return CUPTI_SUCCESS;
    CUPTI_TRY(counter_config_evaluate(sampler->config, sampler->data, index, values));
    visit(context, times->startTimestamp, times->endTimestamp, values);
    return CUPTI_SUCCESS;
}

CUptiResult sampler_read(struct sampler *sampler, sample_visitor *visit, void *context) {
    CUpti_PmSampling_DecodeData_Params *decode =
        SAMPLER_PARAMS(DecodeData, overflow, sampler, .pCounterDataImage = sampler->data.bytes,
                       .counterDataImageSize = sampler->data.size);
    CUptiResult result = cuda.cuptiPmSamplingDecodeData(decode);
    if (decode->overflow) { /* from which only a new start recovers */
        sampler_stop(sampler);
        return sampler_start(sampler);
    }
    CUPTI_TRY(result);
    CUpti_PmSampling_GetCounterDataInfo_Params *info = CUPTI_PARAMS(
        CUpti_PmSampling_GetCounterDataInfo_Params, numCompletedSamples,
        .pCounterDataImage = sampler->data.bytes, .counterDataImageSize = sampler->data.size);
    CUPTI_TRY(cuda.cuptiPmSamplingGetCounterDataInfo(info));
    for (; sampler->samples_read < info->numCompletedSamples; sampler->samples_read++)
        CUPTI_TRY(visit_sample(sampler, sampler->samples_read, visit, context));
    PRECEDE_EXIT_HANDLERS_ONCE();
    return sampler->samples_read >= MOST_SAMPLES / 2 ? clear(sampler) : CUPTI_SUCCESS;
}
