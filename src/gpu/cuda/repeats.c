#include "gpu/cuda/repeats.h"

#include "gpu/cuda/calls.h"
#include "gpu/cuda/checkpoint.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/digester.h"
#include "gpu/cuda/handles.h"
#include "gpu/cuda/pointers.h"
#include "gpu/cuda/records.h"
#include "gpu/state.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* ---- The call ---- */

static bool has_attributes(const struct gpu_call *call) {
    return call_name_fits(call->function, "cuLaunchKernelEx");
}

/* Of either kind of plain launch, but for the shape. */
static cuLaunchKernel_params parameters_of(const struct gpu_call *call) {
    const cuLaunchKernelEx_params *in = call->arguments;
    cuLaunchKernel_params out =
        has_attributes(call)
            ? (cuLaunchKernel_params){in->f, .sharedMemBytes = in->config->sharedMemBytes,
                                      .hStream = in->config->hStream,
                                      .kernelParams = in->kernelParams, .extra = in->extra}
            : *(const cuLaunchKernel_params *)call->arguments;
    if (!out.hStream && strstr(call->function, "_pt"))
        out.hStream = CU_STREAM_PER_THREAD;
    return out;
}

static bool has_only_idle_attributes(const CUlaunchConfig *config) {
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *each = &config->attrs[i];
        if (each->id != CU_LAUNCH_ATTRIBUTE_IGNORE && each->id != CU_LAUNCH_ATTRIBUTE_PRIORITY &&
            !(each->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE && !each->value.cooperative))
            return false;
    }
    return true;
}

static int attribute_of(const struct gpu_call *call, CUfunction_attribute attribute) {
    int value = 0;
    (void)cuda.cuFuncGetAttribute(&value, attribute, handle_function(parameters_of(call).f));
    return value;
}

static bool is_plain(const struct gpu_call *call) {
    const cuLaunchKernelEx_params *in = call->arguments;
    bool is_plain_call = has_attributes(call) ? in->config && has_only_idle_attributes(in->config)
                                              : call_name_fits(call->function, "cuLaunchKernel");
    return is_plain_call && cuda.has_launches && cuda.has_repeats && !gpu_is_capturing() &&
           !call_stream_is_capturing(call) &&
           attribute_of(call, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH) == 0;
}

static struct launch_facts learn_facts(const struct gpu_call *call) {
    cuLaunchKernel_params in = parameters_of(call);
    return (struct launch_facts){
        in.hStream, attribute_of(call, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES) || in.sharedMemBytes};
}

static int launch(const struct gpu_call *call, tmr_launch_shape shape) {
    GPU_OWN_CALLS();
    cuLaunchKernel_params in = parameters_of(call);
    return (int)cuda.cuLaunchKernel(in.f, shape.blocks, 1, 1, shape.threads, 1, 1,
                                    in.sharedMemBytes, in.hStream, in.kernelParams, in.extra);
}

/* ---- Pointers among the arguments ---- */

struct pointer_test {
    bool (*passes)(void *context, uint64_t address);
    void *context;
    bool reaches_all_memory; /* the GPU can use what malloc() gave, too */
};

static bool is_mapped(uint64_t address) {
    uint64_t page = address - address % (uint64_t)getpagesize();
    return msync((void *)page, 1, MS_ASYNC) == 0; // NOLINT(performance-no-int-to-ptr)
}

static bool words_pass(const struct pointer_test *test, const char *bytes, size_t size) {
    uint64_t word = 0;
    for (size_t at = 0; at + sizeof word <= size; at += sizeof word) {
        memcpy(&word, bytes + at, sizeof word);
        struct pointer_facts facts = pointer_facts_of(word);
        bool is_usable =
            facts.kind >= POINTER_PINNED || (test->reaches_all_memory && is_mapped(word));
        if (is_usable && !test->passes(test->context, word))
            return false;
    }
    return true;
}

/* A list of pairs that give all arguments in one buffer. */
static bool packed_words_pass(const struct pointer_test *test, void *const *extra) {
    const char *buffer = NULL;
    size_t size = 0;
    for (; *extra; extra += 2) {
        if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            buffer = extra[1];
        else if ((uintptr_t)extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            size = *(const size_t *)extra[1];
    }
    return !buffer || words_pass(test, buffer, size);
}

static bool pointers_pass(const struct gpu_call *call,
                          bool (*passes)(void *context, uint64_t address), void *context) {
    cuLaunchKernel_params in = parameters_of(call);
    int reaches_all = 0;
    (void)cuda.cuDeviceGetAttribute(&reaches_all, CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS,
                                    (CUdevice)call->device);
    struct pointer_test test = {passes, context, reaches_all != 0};
    if (!in.kernelParams)
        return !in.extra || packed_words_pass(&test, in.extra);
    CUfunction function = handle_function(in.f);
    size_t offset = 0;
    size_t size = 0;
    for (size_t i = 0; cuda.cuFuncGetParamInfo(function, i, &offset, &size) == CUDA_SUCCESS; i++)
        if (!words_pass(&test, in.kernelParams[i], size))
            return false;
    return true;
}

/* ---- Memory ---- */

static bool find_variable(const struct gpu_call *call, const char *name, struct memory_span *span) {
    CUmodule module = handle_module(parameters_of(call).f);
    CUdeviceptr address = 0;
    size_t bytes = 0;
    bool is_there =
        module && cuda.cuModuleGetGlobal(&address, &bytes, module, name) == CUDA_SUCCESS;
    *span = (struct memory_span){address, bytes};
    return is_there;
}

static bool read_span(struct memory_span span, void *to) {
    GPU_OWN_CALLS();
    return cuda.cuMemcpy((uintptr_t)to, span.address, span.bytes) == CUDA_SUCCESS;
}

static void load_libraries(void) {
    checkpoint_load_library();
    digester_load_compiler();
}

const struct repeat_operations cuda_repeats = {
    .expect_own_records = records_expect_helpers,
    .is_plain = is_plain,
    .load_libraries = load_libraries,
    .learn_facts = learn_facts,
    .find_variable = find_variable,
    .pointers_pass = pointers_pass,
    .settle = contexts_wait,
    .pause_tracing = records_pause_kernels,
    .launch = launch,
    .read = read_span,
    .open_digester = digester_open,
    .digest = digester_run,
    .close_digester = digester_close,
};
