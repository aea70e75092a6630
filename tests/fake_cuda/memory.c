/* Memory that has contents: the program's heap, and one allocation of tmr's own. */
#include "fake.h"

#define OWN_ALLOCATION (FAKE_DEVICE_0 + (UINT64_C(1) << 40))

struct fake_heap fake_heap;
static char *own_bytes;

static void *bytes_at(CUdeviceptr address) {
    if (address >= OWN_ALLOCATION)
        return own_bytes + (address - OWN_ALLOCATION);
    if (address >= FAKE_DEVICE_0)
        return (char *)&fake_heap + (address - FAKE_DEVICE_0);
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

CUresult cuMemAlloc(CUdeviceptr *dptr, size_t bytesize) {
    CHECK(!own_bytes);
    own_bytes = malloc(bytesize);
    *dptr = OWN_ALLOCATION;
    return own_bytes ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuMemFree(CUdeviceptr dptr) {
    free(own_bytes);
    own_bytes = NULL;
    return CUDA_SUCCESS;
}

CUresult cuMemcpy(CUdeviceptr dst, CUdeviceptr src, size_t ByteCount) {
    memcpy(bytes_at(dst), bytes_at(src), ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void *dstHost, CUdeviceptr srcDevice, size_t ByteCount) {
    memcpy(dstHost, bytes_at(srcDevice), ByteCount);
    return CUDA_SUCCESS;
}

CUresult cuMemsetD8(CUdeviceptr dstDevice, unsigned char uc, size_t N) {
    memset(bytes_at(dstDevice), uc, N);
    return CUDA_SUCCESS;
}

void fake_digest(void **arguments) {
    const unsigned char *bytes = bytes_at(*(CUdeviceptr *)arguments[0]);
    uint64_t size = *(uint64_t *)arguments[1];
    uint64_t *digests = bytes_at(*(CUdeviceptr *)arguments[2]);
    for (uint64_t i = 0; i < size; i++)
        digests[i >> 16] = digests[i >> 16] * 1099511628211U + bytes[i];
}
