#include "gpu/cuda/blocking_calls.h"

#include "gpu/cuda/calls.h"
#include "gpu/cuda/pointers.h"
#include "support/compiler.h"

/* A call that fails counts too: a kernel's fault is reported by the call that waited for it. */
static bool always(const struct gpu_call *call) {
    return true;
}

/* ---- Asynchronous copies, which block if either side is pageable memory ---- */

static bool is_pageable(CUdeviceptr address) {
    return pointer_facts_of(address).kind == POINTER_PAGEABLE;
}

static bool to_device_blocks(const struct gpu_call *call) {
    const cuMemcpyHtoDAsync_v2_params *in = call->arguments;
    return !call->failed && is_pageable((uintptr_t)in->srcHost);
}

static bool to_array_blocks(const struct gpu_call *call) {
    const cuMemcpyHtoAAsync_v2_params *in = call->arguments;
    return !call->failed && is_pageable((uintptr_t)in->srcHost);
}

/* From a device or from an array. */
static bool to_host_blocks(const struct gpu_call *call) {
    const cuMemcpyDtoHAsync_v2_params *in = call->arguments;
    return !call->failed && is_pageable((uintptr_t)in->dstHost);
}

static bool unified_blocks(const struct gpu_call *call) {
    const cuMemcpyAsync_params *in = call->arguments;
    return !call->failed && (is_pageable(in->src) || is_pageable(in->dst));
}

static bool side_is_pageable(CUmemorytype type, const void *host, CUdeviceptr unified) {
    return (type == CU_MEMORYTYPE_HOST && is_pageable((uintptr_t)host)) ||
           (type == CU_MEMORYTYPE_UNIFIED && is_pageable(unified));
}

/* The descriptions of 2D and 3D copies are different types with the same names for these. */
#define HAS_PAGEABLE_SIDE(copy)                                                                    \
    ((copy) && (side_is_pageable((copy)->srcMemoryType, (copy)->srcHost, (copy)->srcDevice) ||     \
                side_is_pageable((copy)->dstMemoryType, (copy)->dstHost, (copy)->dstDevice)))

static bool copy_2d_blocks(const struct gpu_call *call) {
    const cuMemcpy2DAsync_v2_params *in = call->arguments;
    return !call->failed && HAS_PAGEABLE_SIDE(in->pCopy);
}

static bool copy_3d_blocks(const struct gpu_call *call) {
    const cuMemcpy3DAsync_v2_params *in = call->arguments;
    return !call->failed && HAS_PAGEABLE_SIDE(in->pCopy);
}

static bool peer_3d_blocks(const struct gpu_call *call) {
    const cuMemcpy3DPeerAsync_params *in = call->arguments;
    return !call->failed && HAS_PAGEABLE_SIDE(in->pCopy);
}

/* How the parameters of cuMemcpyBatchAsync begin. Headers before CUDA 12.8 lack them. */
struct batch_parameters {
    const CUdeviceptr *destinations, *sources;
    const size_t *sizes;
    size_t count;
};

static bool batch_blocks(const struct gpu_call *call) {
    const struct batch_parameters *in = call->arguments;
    for (size_t i = 0; !call->failed && i < in->count; i++)
        if (is_pageable(in->sources[i]) || is_pageable(in->destinations[i]))
            return true;
    return false;
}

/* ---- The functions ---- */

/* Where a name ends in _v2, the first version has other parameters, of 32 bits. */
static const struct {
    const char *pattern;
    blocking_test *test;
} blocking_calls[] = {{"cuCtxSynchronize", always},
                      {"cuStreamSynchronize", always},
                      {"cuEventSynchronize", always},
                      {"cuMemFree", always},
                      {"cuMemFreeHost", always},
                      {"cuMemHostUnregister", always},
                      {"cuMemUnmap", always},
                      {"cuMemRelease", always},
                      {"cuArrayDestroy", always},
                      {"cuMipmappedArrayDestroy", always},
                      {"cuIpcCloseMemHandle", always},
                      {"cuMemcpyAsync", unified_blocks},
                      {"cuMemcpyHtoDAsync_v2", to_device_blocks},
                      {"cuMemcpyHtoAAsync_v2", to_array_blocks},
                      {"cuMemcpyDtoHAsync_v2", to_host_blocks},
                      {"cuMemcpyAtoHAsync_v2", to_host_blocks},
                      {"cuMemcpy2DAsync_v2", copy_2d_blocks},
                      {"cuMemcpy3DAsync_v2", copy_3d_blocks},
                      {"cuMemcpy3DPeerAsync", peer_3d_blocks},
                      {"cuMemcpyBatchAsync", batch_blocks}};

blocking_test *blocking_test_of(const char *function) {
    for (size_t i = 0; i < COUNT_OF(blocking_calls); i++)
        if (call_name_fits(function, blocking_calls[i].pattern))
            return blocking_calls[i].test;
    return call_name_fits(function, "cuMemcpy*") && !strstr(function, "Async") ? always : NULL;
}
