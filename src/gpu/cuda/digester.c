#include "gpu/cuda/digester.h"

#include "gpu/cuda/library.h"
#include "gpu/state.h"

#include <stdlib.h>

enum {
    THREADS = 256,
    STAGE_BYTES = 1024 * CHUNK_BYTES
};

/* A block takes a chunk, and adds to its digest a hash of each byte and that byte's place. The
 * driver compiles this, so tmr needs no nvcc. */
static const char KERNEL[] =
    ".version 7.0\n"
    ".target sm_50\n"
    ".address_size 64\n"
    ".visible .entry tmr_digest(.param .u64 from, .param .u64 size, .param .u64 to) {\n"
    "    .reg .pred done;\n"
    "    .reg .u64 bytes, digests, chunk, place, end, step, hash, part, sum;\n"
    "    .reg .u32 number;\n"
    "    ld.param.u64 bytes, [from];\n"
    "    ld.param.u64 digests, [to];\n"
    "    ld.param.u64 end, [size];\n"
    "    mov.u32 number, %ctaid.x;\n"
    "    cvt.u64.u32 chunk, number;\n"
    "    mov.u32 number, %ntid.x;\n"
    "    cvt.u64.u32 step, number;\n"
    "    mov.u32 number, %tid.x;\n"
    "    cvt.u64.u32 place, number;\n"
    "    mad.lo.u64 place, chunk, 65536, place;\n"
    "    mad.lo.u64 part, chunk, 65536, 65536;\n"
    "    min.u64 end, end, part;\n"
    "    mov.u64 sum, 0;\n"
    "next:\n"
    "    setp.ge.u64 done, place, end;\n"
    "    @done bra finish;\n"
    "    add.u64 part, bytes, place;\n"
    "    ld.global.u8 hash, [part];\n"
    "    mad.lo.u64 hash, place, 256, hash;\n"
    "    mul.lo.u64 hash, hash, 0x9e3779b97f4a7c15;\n"
    "    shr.u64 part, hash, 32;\n"
    "    xor.b64 hash, hash, part;\n"
    "    mul.lo.u64 hash, hash, 0xd6e8feb86659fd93;\n"
    "    shr.u64 part, hash, 32;\n"
    "    xor.b64 hash, hash, part;\n"
    "    add.u64 sum, sum, hash;\n"
    "    add.u64 place, place, step;\n"
    "    bra next;\n"
    "finish:\n"
    "    mad.lo.u64 digests, chunk, 8, digests;\n"
    "    red.global.add.u64 [digests], sum;\n"
    "    ret;\n"
    "}\n";
_Static_assert(CHUNK_BYTES == 65536, "the kernel has this number too");

/* Memory is copied to a stage first. A copy of what cannot be read merely fails, where a kernel
 * would fault, and a copy does not move managed memory. */
struct digester {
    const struct memory_span *spans;
    size_t span_count, digest_bytes;
    CUmodule module;
    CUfunction kernel;
    CUdeviceptr stage, digests;
};

void digester_load_compiler(void) {
    GPU_OWN_CALLS();
    CUmodule module = NULL;
    if (cuda.cuModuleLoadData(&module, KERNEL) == CUDA_SUCCESS)
        (void)cuda.cuModuleUnload(module);
}

void digester_close(struct digester *digester) {
    GPU_OWN_CALLS();
    if (digester->stage)
        (void)cuda.cuMemFree(digester->stage);
    if (digester->module)
        (void)cuda.cuModuleUnload(digester->module);
    free(digester);
}

struct digester *digester_open(const struct memory_span *spans, size_t count) {
    GPU_OWN_CALLS();
    struct digester *digester = calloc(1, sizeof *digester);
    if (!digester)
        return NULL;
    *digester = (struct digester){spans, count};
    for (size_t i = 0; i < count; i++)
        digester->digest_bytes += chunks_in(spans[i]) * sizeof(uint64_t);
    if (cuda.cuModuleLoadData(&digester->module, KERNEL) != CUDA_SUCCESS ||
        cuda.cuModuleGetFunction(&digester->kernel, digester->module, "tmr_digest") !=
            CUDA_SUCCESS ||
        cuda.cuMemAlloc(&digester->stage, STAGE_BYTES + digester->digest_bytes) != CUDA_SUCCESS) {
        digester_close(digester);
        return NULL;
    }
    digester->digests = digester->stage + STAGE_BYTES;
    return digester;
}

static bool digest_part(struct digester *digester, struct memory_span part, CUdeviceptr to) {
    void *arguments[] = {&digester->stage, &part.bytes, &to};
    return cuda.cuMemcpy(digester->stage, part.address, part.bytes) == CUDA_SUCCESS &&
           cuda.cuLaunchKernel(digester->kernel, (unsigned)chunks_in(part), 1, 1, THREADS, 1, 1, 0,
                               NULL, arguments, NULL) == CUDA_SUCCESS;
}

bool digester_run(struct digester *digester, uint64_t *digests) {
    GPU_OWN_CALLS();
    CUdeviceptr next = digester->digests;
    if (cuda.cuMemsetD8(next, 0, digester->digest_bytes) != CUDA_SUCCESS)
        return false;
    for (size_t i = 0; i < digester->span_count; i++) {
        struct memory_span span = digester->spans[i];
        for (uint64_t done = 0; done < span.bytes; done += STAGE_BYTES) {
            struct memory_span part = part_of(span, done, STAGE_BYTES);
            if (!digest_part(digester, part, next))
                return false;
            next += chunks_in(part) * sizeof *digests;
        }
    }
    return cuda.cuMemcpyDtoH(digests, digester->digests, digester->digest_bytes) == CUDA_SUCCESS;
}
