#include "gpu/cuda/records.h"

#include "gpu/cuda/contexts.h"
#include "gpu/join.h"
#include "gpu/state.h"
#include "support/guard.h"
#include "support/locks.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    BUFFER_BYTES = 1 << 18 /* records wait until their buffer is full */
};

/* Tracing kernels without these is reported to leak device buffers in graphs. */
static const CUpti_ActivityKind other_kinds[] = {
    CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2, CUPTI_ACTIVITY_KIND_MEMSET};

static _Atomic(record_taker *) taker;
static _Atomic bool helpers_expected;

/* ---- Decoding. Newer versions of these structs only add fields. ---- */

static const char *copy_name(uint8_t kind) {
    switch (kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return COPY_PREFIX "host to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return COPY_PREFIX "device to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOA:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOA:
        return COPY_PREFIX "device to device";
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        return COPY_PREFIX "host to host";
    case CUPTI_ACTIVITY_MEMCPY_KIND_PTOP:
        return COPY_PREFIX "peer to peer";
    default:
        return COPY_PREFIX "other";
    }
}

static enum host_memory host_memory_of(const CUpti_ActivityMemcpy5 *copy) {
    if (copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE ||
        copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE)
        return PAGEABLE_MEMORY;
    bool is_pinned = copy->srcKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED ||
                     copy->dstKind == CUPTI_ACTIVITY_MEMORY_KIND_PINNED;
    return is_pinned ? PINNED_MEMORY : NO_HOST_MEMORY;
}

/* The structs of all kinds have these members, at different places. */
#define DECODE_COMMON(raw, record_kind, record_name)                                               \
    (struct gpu_record) {                                                                          \
        .kind = (record_kind), .name = (record_name), .correlation = (raw)->correlationId,         \
        .context_id = (raw)->contextId, .start = (raw)->start, .end = (raw)->end,                  \
        .shape = {.device = (raw)->deviceId, .stream = (raw)->streamId}, .graph = (raw)->graphId,  \
        .graph_node = (raw)->graphNodeId                                                           \
    }

static void decode_kernel(const CUpti_ActivityKernel9 *raw, struct gpu_record *record) {
    const struct kernel_name *kernel = kernel_name_of(raw->name ? raw->name : UNNAMED_KERNEL);
    *record = DECODE_COMMON(raw, CALL_KERNEL, kernel->readable);
    record->kernel = kernel;
    record->serialized = raw->kind == CUPTI_ACTIVITY_KIND_KERNEL;
    record->shape =
        (struct gpu_shape){raw->deviceId,
                           raw->streamId,
                           {(uint32_t)raw->gridX, (uint32_t)raw->gridY, (uint32_t)raw->gridZ},
                           {(uint32_t)raw->blockX, (uint32_t)raw->blockY, (uint32_t)raw->blockZ},
                           raw->registersPerThread,
                           (uint32_t)raw->staticSharedMemory,
                           (uint32_t)raw->dynamicSharedMemory};
}

/* False for a record that is not of the program's work. */
static bool decode(const CUpti_Activity *raw, struct gpu_record *record) {
    const CUpti_ActivityMemcpy5 *copy = (const void *)raw;
    const CUpti_ActivityMemcpyPtoP4 *peer_copy = (const void *)raw;
    const CUpti_ActivityMemset4 *fill = (const void *)raw;
    if (raw->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL ||
        raw->kind == CUPTI_ACTIVITY_KIND_KERNEL) {
        decode_kernel((const void *)raw, record);
    } else if (raw->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        *record = DECODE_COMMON(copy, CALL_COPY, copy_name(copy->copyKind));
        record->bytes = copy->bytes;
        record->shape.host_memory = host_memory_of(copy);
    } else if (raw->kind == CUPTI_ACTIVITY_KIND_MEMCPY2) {
        *record = DECODE_COMMON(peer_copy, CALL_COPY, copy_name(peer_copy->copyKind));
        record->bytes = peer_copy->bytes;
    } else if (raw->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        *record = DECODE_COMMON(fill, CALL_FILL, "memset");
        record->bytes = fill->bytes;
    } else {
        return false;
    }
    if (record->start == 0 || record->end < record->start)
        record->start = record->end = 0;
    record->may_be_helper = load_relaxed(&helpers_expected) && !record->graph_node;
    /* Each counter range begins with this kernel, under the id of the program's launch. */
    return !record->may_be_helper || strcmp(record->name, "WaitNs") != 0;
}

void records_expect_helpers(void) {
    store_relaxed(&helpers_expected, true);
}

/* ---- Buffers ---- */

/* A fresh buffer costs the launching thread a page fault every twenty launches. */
static _Atomic(uint8_t *) spare_buffers[4];

static uint8_t *new_buffer(void) {
    uint8_t *buffer = NULL;
    for (size_t i = 0; !buffer && i < COUNT_OF(spare_buffers); i++)
        buffer = atomic_exchange(&spare_buffers[i], NULL);
    return buffer ? buffer : malloc(BUFFER_BYTES);
}

static void recycle(uint8_t *buffer) {
    for (size_t i = 0; buffer && i < COUNT_OF(spare_buffers); i++)
        buffer = atomic_exchange(&spare_buffers[i], buffer);
    free(buffer);
}

static void CUPTIAPI give_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    GUARD_THREAD();
    *buffer = new_buffer();
    *size = *buffer ? BUFFER_BYTES : 0;
    *most_records = 0;
}

static void count_dropped(CUcontext context, uint32_t stream) {
    size_t dropped = 0;
    if (cuda.cuptiActivityGetNumDroppedRecords(context, stream, &dropped) == CUPTI_SUCCESS &&
        dropped)
        join_note_dropped(dropped);
}

static void CUPTIAPI take_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                                 size_t filled) {
    GUARD_THREAD();
    record_taker *take = gpu_is_usable() ? load_acquire(&taker) : NULL;
    CUpti_Activity *raw = NULL;
    while (take && cuda.cuptiActivityGetNextRecord(buffer, filled, &raw) == CUPTI_SUCCESS) {
        struct gpu_record record;
        if (decode(raw, &record))
            take(&record);
    }
    if (take) {
        count_dropped(context, stream);
        join_waiting_records(true);
    }
    recycle(buffer);
}

/* ---- Recording ---- */

static pthread_mutex_t kind_lock = PTHREAD_MUTEX_INITIALIZER;
static int serializers, pausers;
static bool traces_kernels;

static CUpti_ActivityKind kernel_kind(void) {
    return serializers > 0 ? CUPTI_ACTIVITY_KIND_KERNEL : CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL;
}

static CUptiResult trace_kernels(bool on) {
    HOLD_MUTEX(&kind_lock);
    CUptiResult result = (on ? cuda.cuptiActivityEnable : cuda.cuptiActivityDisable)(kernel_kind());
    traces_kernels = on && result == CUPTI_SUCCESS;
    return result;
}

static CUpti_ActivityKind kind_in_force(void) {
    return traces_kernels && pausers == 0 ? kernel_kind() : CUPTI_ACTIVITY_KIND_INVALID;
}

static void change_tracing(int *requests, bool begin) {
    HOLD_MUTEX(&kind_lock);
    CUpti_ActivityKind before = kind_in_force();
    *requests += begin ? 1 : -1;
    if (kind_in_force() == before || !gpu_is_usable())
        return;
    if (before != CUPTI_ACTIVITY_KIND_INVALID)
        (void)cuda.cuptiActivityDisable(before);
    if (kind_in_force() != CUPTI_ACTIVITY_KIND_INVALID)
        (void)cuda.cuptiActivityEnable(kind_in_force());
}

void records_serialize(bool begin) {
    change_tracing(&serializers, begin);
}

void records_pause_kernels(bool begin) {
    change_tracing(&pausers, begin);
}

static CUptiResult trace_other_work(bool on) {
    for (size_t i = 0; i < COUNT_OF(other_kinds); i++)
        CUPTI_TRY((on ? cuda.cuptiActivityEnable : cuda.cuptiActivityDisable)(other_kinds[i]));
    return CUPTI_SUCCESS;
}

void records_switch(bool on) {
    if (!records_are_on() || !gpu_is_usable())
        return;
    records_pause_kernels(!on);
    (void)trace_other_work(on);
}

const char *records_start(record_taker *take) {
    static char why_not[200];
    store_release(&taker, take);
    CUptiResult result = cuda.cuptiActivityRegisterCallbacks(give_buffer, take_buffer);
    if (result == CUPTI_SUCCESS)
        result = trace_kernels(true);
    if (result == CUPTI_SUCCESS)
        result = trace_other_work(true);
    if (result == CUPTI_SUCCESS)
        return NULL;
    store_release(&taker, NULL);
    (void)snprintf(why_not, sizeof why_not,
                   "CUPTI cannot trace (%s); check that nvidia-smi shows a GPU and that no other "
                   "profiler is running",
                   cupti_error_text(result));
    return why_not;
}

bool records_are_on(void) {
    return load_acquire(&taker) != NULL;
}

void records_flush(void) {
    if (records_are_on() && gpu_is_usable())
        (void)cuda.cuptiActivityFlushAll(0);
}

void records_finish(void) {
    if (records_are_on() && gpu_is_usable()) {
        if (!gpu_is_capturing())
            contexts_wait();
        (void)cuda.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
        count_dropped(NULL, 0);
        (void)trace_kernels(false);
        (void)trace_other_work(false);
    }
    store_release(&taker, NULL);
}
