#include "gpu/cuda/rig.h"

#include "gpu/cuda/checkpoint.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/handles.h"
#include "gpu/cuda/subscriber.h"
#include "gpu/kernel_names.h"
#include "gpu/listeners.h"
#include "gpu/state.h"

#include <stdlib.h>

struct rig {
    const tmr_sweep *sweep;
    CUcontext context;
    CUevent before, after;
    struct checkpoint checkpoints[2], *saved;
    int threads_per_sm;
    CUfunction function; /* NULL while it is not known */
    bool has_seen_work;
};

static THREAD_LOCAL struct rig *watched;

static int current_device(void) {
    CUdevice device = -1;
    return !cuda_load_driver() && cuda.has_launches && cuda.cuCtxGetDevice(&device) == CUDA_SUCCESS
               ? device
               : -1;
}

static int launch(const tmr_sweep *sweep, tmr_launch_shape shape) {
    if (sweep->launch)
        return sweep->launch(sweep->context, shape.blocks, shape.threads);
    if (cuda_load_driver() || !cuda.has_launches)
        return CUDA_ERROR_NO_DEVICE;
    return (int)cuda.cuLaunchKernel(sweep->function, shape.blocks, 1, 1, shape.threads, 1, 1,
                                    sweep->shared_bytes, sweep->stream, sweep->arguments, NULL);
}

static bool wait_for_context(const tmr_sweep *sweep) {
    CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
    bool has_device = current_device() >= 0;
    CUresult result = has_device ? cuda.cuStreamIsCapturing(sweep->stream, &status) : CUDA_SUCCESS;
    if (gpu_is_capturing() || result == CUDA_ERROR_STREAM_CAPTURE_IMPLICIT ||
        status != CU_STREAM_CAPTURE_STATUS_NONE)
        return false;
    if (has_device)
        (void)context_drain_current();
    return true;
}

static const char *error_name(int error) {
    /* The runtime's one error of launching that the driver has no name for. */
    const char *name = error == 9 ? "cudaErrorInvalidConfiguration" : NULL;
    if (!name && !cuda_load_driver() && cuda.has_launches)
        (void)cuda.cuGetErrorName((CUresult)error, &name);
    return name ? name : "an unknown error";
}

/* ---- Rigs ---- */

static uint32_t device_attribute(CUdevice_attribute attribute) {
    int value = 0;
    (void)cuda.cuDeviceGetAttribute(&value, attribute, current_device());
    return (uint32_t)value;
}

/* -1 if it is not known. */
static int kernel_attribute(const struct rig *rig, CUfunction_attribute attribute) {
    int value = -1;
    return rig->function &&
                   cuda.cuFuncGetAttribute(&value, attribute, rig->function) == CUDA_SUCCESS
               ? value
               : -1;
}

/* A launcher's first launch tells which kernel it is. Its module may have come only now, so memory
 * is saved again, with that module's variables. */
static void on_call(const struct gpu_call *call) {
    struct rig *rig = watched;
    if (!rig || call->own || !call_gives_work(call))
        return;
    struct decoded_call decoded;
    call_decode(call, &decoded);
    if (decoded.call.kernel) {
        watched = NULL;
        rig->function = handle_function(decoded.call.kernel->handle);
    }
    if (decoded.call.kernel && !rig->has_seen_work && rig->saved &&
        !checkpoint_save(&rig->checkpoints[1], rig->context)) {
        checkpoint_free(rig->saved);
        rig->saved = &rig->checkpoints[1];
    }
    rig->has_seen_work = true;
}

static void rig_learn_facts(const struct rig *rig, struct rig_facts *facts) {
    const char *symbol = NULL;
    int kernels_limit = kernel_attribute(rig, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    *facts = (struct rig_facts){
        .most_blocks = device_attribute(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X),
        .most_threads = kernels_limit > 0
                            ? (uint32_t)kernels_limit
                            : device_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
        .resident_threads = (uint32_t)rig->threads_per_sm *
                            device_attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)};
    (void)cuda.cuDeviceGetName(facts->device, sizeof facts->device - 1, current_device());
    if (rig->function && cuda.cuFuncGetName(&symbol, rig->function) == CUDA_SUCCESS)
        facts->kernel = kernel_name_of(symbol)->readable;
}

static void rig_close(struct rig *rig) {
    watched = NULL;
    if (rig->saved)
        checkpoint_free(rig->saved);
    if (rig->before)
        (void)cuda.cuEventDestroy(rig->before);
    if (rig->after)
        (void)cuda.cuEventDestroy(rig->after);
    free(rig);
}

static struct rig *rig_open(const tmr_sweep *sweep, const char **why_not) {
    /* Before the counters, whose range would take in the saving. */
    static struct gpu_listener listener = {.priority = -1, .enter = on_call};
    if ((*why_not = cuda_load_driver()))
        return NULL;
    *why_not = "this thread has no working CUDA context; call cudaSetDevice() first";
    struct rig *rig = current_device() >= 0 ? calloc(1, sizeof *rig) : NULL;
    if (!rig)
        return NULL;
    rig->sweep = sweep;
    if (!(rig->context = context_current()) || context_drain_current() != CUDA_SUCCESS ||
        cuda.cuEventCreate(&rig->before, CU_EVENT_DEFAULT) != CUDA_SUCCESS ||
        cuda.cuEventCreate(&rig->after, CU_EVENT_DEFAULT) != CUDA_SUCCESS) {
        rig_close(rig);
        return NULL;
    }
    rig->threads_per_sm = (int)device_attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR);
    rig->function = handle_function(sweep->function);
    if (!rig->function && !subscriber_attach()) {
        gpu_listen(&listener);
        watched = rig;
    }
    return rig;
}

static const char *rig_save(struct rig *rig) {
    return rig->sweep->reset ? NULL : checkpoint_save(rig->saved = rig->checkpoints, rig->context);
}

static bool rig_restore(struct rig *rig) {
    watched = NULL;
    if (rig->sweep->reset)
        rig->sweep->reset(rig->sweep->context);
    else if (!checkpoint_restore(rig->saved))
        return false;
    return context_drain_current() == CUDA_SUCCESS;
}

static int rig_time(struct rig *rig, tmr_launch_shape shape, double *milliseconds, bool *faulted) {
    float elapsed = 0;
    (void)cuda.cuEventRecord(rig->before, rig->sweep->stream);
    int error = launch(rig->sweep, shape);
    (void)cuda.cuEventRecord(rig->after, rig->sweep->stream);
    CUresult result = context_drain_current();
    if (result == CUDA_SUCCESS)
        result = cuda.cuEventElapsedTime(&elapsed, rig->before, rig->after);
    *milliseconds = elapsed;
    *faulted = result != CUDA_SUCCESS;
    return *faulted ? (int)result : error;
}

static void rig_add_features(const struct rig *rig, tmr_launch_shape shape, struct buffer *text) {
    static const struct {
        const char *name;
        CUfunction_attribute attribute;
    } features[] = {{"registers", CU_FUNC_ATTRIBUTE_NUM_REGS},
                    {"shared_bytes", CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES},
                    {"local_bytes", CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES},
                    {"constant_bytes", CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES}};
    const tmr_sweep *sweep = rig->sweep;
    for (size_t i = 0; i < COUNT_OF(features); i++) {
        int value = kernel_attribute(rig, features[i].attribute);
        if (value >= 0)
            buffer_format(text, "%s=%d ", features[i].name, value);
    }
    if (sweep->shared_bytes > 0)
        buffer_format(text, "dynamic_shared_bytes=%u ", sweep->shared_bytes);
    int blocks = 0;
    uint32_t in_whole_warps = (shape.threads + 31) / 32 * 32;
    if (rig->function &&
        cuda.cuOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, rig->function, (int)shape.threads,
                                                         sweep->shared_bytes) == CUDA_SUCCESS)
        buffer_format(text, "occupancy=%.3g ",
                      (double)blocks * in_whole_warps / rig->threads_per_sm);
}

const struct rig_operations cuda_rig = {
    .current_device = current_device,
    .launch = launch,
    .wait = wait_for_context,
    .error_name = error_name,
    .open = rig_open,
    .close = rig_close,
    .learn_facts = rig_learn_facts,
    .save = rig_save,
    .restore = rig_restore,
    .time = rig_time,
    .add_features = rig_add_features,
};
