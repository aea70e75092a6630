#include "gpu/cuda/pc_sampler.h"

#include "gpu/listeners.h"
#include "gpu/modules.h"
#include "support/words.h"

#include <math.h>
#include <stdlib.h>

#define CAUSE_PREFIX "smsp__pcsamp_warps_issue_stalled_"

#define PARAMS(name, ...)                                                                          \
    &(CUpti_PCSampling##name##Params) {                                                            \
        CUpti_PCSampling##name##ParamsSize, NULL, __VA_ARGS__                                      \
    }

#define ATTRIBUTE(type, ...)                                                                       \
    {                                                                                              \
        CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_##type, .attributeData = { __VA_ARGS__ }         \
    }

enum {
    MOST_CAUSES = 64,
    FETCHED_AT_ONCE = 4096,
    LEFT_AT_THE_END = 32768, /* instructions; the samples of any more are lost */
    HARDWARE_BUFFER_BYTES = 128 << 20,
    MOST_FETCHES = 1024 /* in a row, lest a busy GPU keep a snapshot waiting */
};

struct pc_sampler {
    CUcontext context;
    struct arena arena;
    CUpti_PCSamplingData fetched, kept_by_cupti;

    /* The stall reasons that are sampled: CUPTI's numbers, and what they are. */
    size_t cause_count;
    uint32_t numbers[MOST_CAUSES];
    struct stall_count causes[MOST_CAUSES];
};

/* ---- Stall reasons ---- */

static enum stall_reason reason_for(const char *cause) {
    static const char *const causes[STALL_OTHER] = {
        [STALL_NONE] = "selected",
        [STALL_MEMORY] = "long_scoreboard, lg_throttle, tex_throttle, imc_miss, membar, drain",
        [STALL_SHARED_MEMORY] = "short_scoreboard, mio_throttle",
        [STALL_BARRIER] = "barrier, warpgroup_arrive",
        [STALL_PIPELINE] = "math_pipe_throttle, dispatch_stall",
        [STALL_RESULT] = "wait",
        [STALL_INSTRUCTIONS] = "no_instructions, branch_resolving",
        [STALL_TURN] = "not_selected"};
    enum stall_reason reason = 0;
    while (reason < STALL_OTHER && !word_is_listed(causes[reason], cause))
        reason++;
    return reason;
}

/* The others count the same samples a second time. */
static bool is_cause(const char *name) {
    return text_begins(name, CAUSE_PREFIX) && !strstr(name, "_not_issued");
}

static CUptiResult learn_causes(struct pc_sampler *sampler) {
    static struct arena names_for_ever;
    size_t count = 0;
    CUPTI_TRY(cuda.cuptiPCSamplingGetNumStallReasons(
        PARAMS(GetNumStallReasons, sampler->context, &count)));
    uint32_t *numbers = ARENA_ARRAY(&sampler->arena, uint32_t, count);
    char **names = ARENA_ARRAY(&sampler->arena, char *, count);
    char *room = ARENA_ARRAY(&names_for_ever, char, count *CUPTI_STALL_REASON_STRING_SIZE);
    if (!numbers || !names || !room)
        return CUPTI_ERROR_OUT_OF_MEMORY;
    for (size_t i = 0; i < count; i++)
        names[i] = room + i * CUPTI_STALL_REASON_STRING_SIZE;
    CUPTI_TRY(cuda.cuptiPCSamplingGetStallReasons(
        PARAMS(GetStallReasons, sampler->context, count, numbers, names)));
    for (size_t i = 0; i < count && sampler->cause_count < MOST_CAUSES; i++) {
        if (!is_cause(names[i]))
            continue;
        const char *cause = names[i] + strlen(CAUSE_PREFIX);
        sampler->numbers[sampler->cause_count] = numbers[i];
        sampler->causes[sampler->cause_count++] = (struct stall_count){cause, reason_for(cause)};
    }
    return sampler->cause_count > 0 ? CUPTI_SUCCESS : CUPTI_ERROR_NOT_SUPPORTED;
}

/* ---- Starting ---- */

static bool make_buffer(struct pc_sampler *sampler, CUpti_PCSamplingData *buffer, size_t capacity) {
    CUpti_PCSamplingPCData *records =
        ARENA_ARRAY(&sampler->arena, CUpti_PCSamplingPCData, capacity);
    CUpti_PCSamplingStallReason *counts =
        ARENA_ARRAY(&sampler->arena, CUpti_PCSamplingStallReason, capacity * sampler->cause_count);
    for (size_t i = 0; records && counts && i < capacity; i++)
        records[i] = (CUpti_PCSamplingPCData){sizeof *records,
                                              .stallReason = counts + i * sampler->cause_count};
    *buffer = (CUpti_PCSamplingData){sizeof *buffer, capacity, .pPcData = records};
    return records && counts;
}

/* CUPTI takes a power of two of the GPU's cycles, of which a nanosecond has one or two. */
static uint32_t period_for(uint64_t interval) {
    return (uint32_t)ceil(log2((double)interval));
}

static CUptiResult configure(struct pc_sampler *sampler, uint64_t interval) {
    CUPTI_TRY(learn_causes(sampler));
    if (!make_buffer(sampler, &sampler->fetched, FETCHED_AT_ONCE) ||
        !make_buffer(sampler, &sampler->kept_by_cupti, LEFT_AT_THE_END))
        return CUPTI_ERROR_OUT_OF_MEMORY;
    CUpti_PCSamplingConfigurationInfo attributes[] = {
        ATTRIBUTE(SAMPLING_PERIOD, .samplingPeriodData = {period_for(interval)}),
        ATTRIBUTE(STALL_REASON, .stallReasonData = {sampler->cause_count, sampler->numbers}),
        ATTRIBUTE(SAMPLING_DATA_BUFFER, .samplingDataBufferData = {&sampler->kept_by_cupti}),
        ATTRIBUTE(COLLECTION_MODE,
                  .collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_CONTINUOUS}),
        ATTRIBUTE(HARDWARE_BUFFER_SIZE, .hardwareBufferSizeData = {HARDWARE_BUFFER_BYTES})};
    return cuda.cuptiPCSamplingSetConfigurationAttribute(
        PARAMS(ConfigurationInfo, sampler->context, COUNT_OF(attributes), attributes));
}

static void release(struct pc_sampler *sampler) {
    arena_release(&sampler->arena);
    free(sampler);
}

CUptiResult pc_sampler_start(CUcontext context, uint64_t interval, struct pc_sampler **started) {
    struct pc_sampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return CUPTI_ERROR_OUT_OF_MEMORY;
    sampler->context = context;
    CUptiResult result = cuda.cuptiPCSamplingEnable(PARAMS(Enable, context));
    if (result == CUPTI_SUCCESS && (result = configure(sampler, interval)) != CUPTI_SUCCESS)
        (void)cuda.cuptiPCSamplingDisable(PARAMS(Disable, context));
    if (result == CUPTI_SUCCESS)
        *started = sampler;
    else
        release(sampler);
    return result;
}

/* ---- Fetching ---- */

static size_t decode_counts(const struct pc_sampler *sampler, const CUpti_PCSamplingPCData *record,
                            struct stall_count *counts) {
    size_t count = 0;
    for (size_t cause = 0; cause < sampler->cause_count; cause++) {
        counts[count] = sampler->causes[cause];
        for (size_t i = 0; i < record->stallReasonCount; i++)
            if (record->stallReason[i].pcSamplingStallReasonIndex == sampler->numbers[cause])
                counts[count].samples += record->stallReason[i].samples;
        count += counts[count].samples > 0;
    }
    return count;
}

/* A module can have thousands, and the record says where among the symbols to look. */
static const struct image_symbol *function_of(const struct image *image,
                                              const CUpti_PCSamplingPCData *record) {
    const struct image_symbol *guess =
        record->functionIndex < image->symbol_count ? &image->symbols[record->functionIndex] : NULL;
    return guess && strcmp(guess->name, record->functionName) == 0
               ? guess
               : image_find_function(image, record->functionName);
}

static void tell_of_record(const struct pc_sampler *sampler, const CUpti_PCSamplingPCData *record) {
    struct stall_count counts[MOST_CAUSES];
    struct instruction_samples samples = {kernel_name_of(record->functionName), record->pcOffset,
                                          .counts = counts,
                                          .count = decode_counts(sampler, record, counts)};
    HOLD_MODULE(module, module_with_checksum(sampler->context, record->cubinCrc));
    const struct image_symbol *function = module ? function_of(&module->image, record) : NULL;
    samples.is_of_kernel = !function || function->kind == SYMBOL_KERNEL;
    if (function) {
        samples.module = module;
        samples.offset_in_image = function->offset + record->pcOffset;
    }
    TELL_LISTENERS(sampled, (&samples));
}

static void tell_of_buffer(const struct pc_sampler *sampler, const CUpti_PCSamplingData *buffer) {
    for (size_t i = 0; i < buffer->totalNumPcs; i++)
        if (buffer->pPcData[i].functionName)
            tell_of_record(sampler, &buffer->pPcData[i]);
    if (buffer->hardwareBufferFull || buffer->droppedSamples > buffer->totalSamples / 100)
        TELL_LISTENERS(samples_lost, ());
}

bool pc_sampler_fetch(struct pc_sampler *sampler) {
    CUpti_PCSamplingData *buffer = &sampler->fetched;
    for (int fetches = 0; fetches == 0 || (buffer->remainingNumPcs && fetches < MOST_FETCHES);
         fetches++) {
        *buffer =
            (CUpti_PCSamplingData){sizeof *buffer, FETCHED_AT_ONCE, .pPcData = buffer->pPcData};
        if (cuda.cuptiPCSamplingGetData(PARAMS(GetData, sampler->context, buffer)) !=
            CUPTI_SUCCESS) {
            TELL_LISTENERS(samples_lost, ());
            return false;
        }
        tell_of_buffer(sampler, buffer);
    }
    return true;
}

void pc_sampler_stop(struct pc_sampler *sampler) {
    (void)pc_sampler_fetch(sampler);
    if (cuda.cuptiPCSamplingDisable(PARAMS(Disable, sampler->context)) != CUPTI_SUCCESS) {
        TELL_LISTENERS(samples_lost, ());
        return; /* CUPTI may still write to its buffer */
    }
    tell_of_buffer(sampler, &sampler->kept_by_cupti);
    if (sampler->kept_by_cupti.remainingNumPcs)
        TELL_LISTENERS(samples_lost, ());
    release(sampler);
}
