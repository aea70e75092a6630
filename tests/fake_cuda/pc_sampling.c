/* The sampling of program counters, which hands over the samples that a test has queued. */
#include "fake.h"

#include <cupti_pcsampling.h>

#define STALLED "smsp__pcsamp_warps_issue_stalled_"

enum {
    MOST_QUEUED = 8192
};

/* A reason's number is its place here, times two. */
static const char *const reasons[] = {
    "smsp__pcsamp_sample_count",          STALLED "selected", STALLED "long_scoreboard",
    STALLED "long_scoreboard_not_issued", STALLED "barrier",  STALLED "of_a_later_chip"};

enum {
    REASONS = sizeof reasons / sizeof reasons[0]
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static CUpti_ComputeCrcCallbackFunc compute_checksum;
static CUpti_PCSamplingData *configured;
static bool is_enabled, is_wanted[REASONS];
static struct queued {
    uint64_t checksum, offset;
    const char *function;
    uint32_t reason, count;
} queue[MOST_QUEUED];
static size_t queued;

void fake_stall(uint32_t module, const char *function, uint64_t offset, const char *reason,
                uint32_t count) {
    struct queued sample = {0, offset, function, .count = count};
    size_t size = 0;
    const void *image = fake_image_of(module, &size);
    if (compute_checksum)
        compute_checksum(image, size, &sample.checksum);
    while (strcmp(reasons[sample.reason] + (sample.reason ? strlen(STALLED) : 0), reason) != 0)
        sample.reason++;
    pthread_mutex_lock(&lock);
    CHECK(queued < MOST_QUEUED);
    if (is_enabled && is_wanted[sample.reason])
        queue[queued++] = sample;
    pthread_mutex_unlock(&lock);
}

static void hand_over(CUpti_PCSamplingData *buffer) {
    for (buffer->totalNumPcs = 0; queued > 0 && buffer->totalNumPcs < buffer->collectNumPcs;) {
        const struct queued *sample = &queue[--queued];
        CUpti_PCSamplingPCData *record = &buffer->pPcData[buffer->totalNumPcs++];
        *record = (CUpti_PCSamplingPCData){
            record->size,          sample->checksum,
            sample->offset,        .functionName = (char *)sample->function,
            .stallReasonCount = 1, .stallReason = record->stallReason};
        record->stallReason[0] = (CUpti_PCSamplingStallReason){2 * sample->reason, sample->count};
    }
    buffer->remainingNumPcs = queued;
}

#define PC_SAMPLING(name) CUptiResult cuptiPCSampling##name(CUpti_PCSampling##name##Params *pParams)

CUptiResult cuptiRegisterComputeCrcCallback(CUpti_ComputeCrcCallbackFunc funcComputeCubinCrc) {
    compute_checksum = funcComputeCubinCrc;
    return CUPTI_SUCCESS;
}

PC_SAMPLING(Enable) {
    pthread_mutex_lock(&lock);
    CUptiResult result = is_enabled ? CUPTI_ERROR_HARDWARE_BUSY : fake.counters_result;
    is_enabled |= result == CUPTI_SUCCESS;
    pthread_mutex_unlock(&lock);
    return result;
}

PC_SAMPLING(GetNumStallReasons) {
    *pParams->numStallReasons = REASONS;
    return CUPTI_SUCCESS;
}

PC_SAMPLING(GetStallReasons) {
    for (uint32_t i = 0; i < REASONS; i++) {
        pParams->stallReasonIndex[i] = 2 * i;
        (void)snprintf(pParams->stallReasons[i], CUPTI_STALL_REASON_STRING_SIZE, "%s", reasons[i]);
    }
    return CUPTI_SUCCESS;
}

CUptiResult
cuptiPCSamplingSetConfigurationAttribute(CUpti_PCSamplingConfigurationInfoParams *pParams) {
    for (size_t i = 0; i < pParams->numAttributes; i++) {
        const CUpti_PCSamplingConfigurationInfo *each = &pParams->pPCSamplingConfigurationInfo[i];
        if (each->attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER)
            configured = each->attributeData.samplingDataBufferData.samplingDataBuffer;
        if (each->attributeType == CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON)
            for (size_t j = 0; j < each->attributeData.stallReasonData.stallReasonCount; j++)
                is_wanted[each->attributeData.stallReasonData.pStallReasonIndex[j] / 2] = true;
    }
    return CUPTI_SUCCESS;
}

PC_SAMPLING(GetData) {
    pthread_mutex_lock(&lock);
    CHECK(is_enabled);
    bool is_full = fake.samples_overflow;
    if (!is_full && !fake.holds_samples)
        hand_over(pParams->pcSamplingData);
    pthread_mutex_unlock(&lock);
    return is_full ? CUPTI_ERROR_OUT_OF_MEMORY : CUPTI_SUCCESS;
}

PC_SAMPLING(Disable) {
    pthread_mutex_lock(&lock);
    configured->hardwareBufferFull = fake.samples_overflow;
    if (!fake.samples_overflow)
        hand_over(configured);
    queued = 0;
    is_enabled = false;
    fake.samples_overflow = false;
    pthread_mutex_unlock(&lock);
    return CUPTI_SUCCESS;
}
