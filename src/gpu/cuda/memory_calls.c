#include "gpu/cuda/memory_calls.h"

#include "gpu/cuda/calls.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/pointers.h"
#include "gpu/ledger.h"
#include "gpu/state.h"

/* ---- Memory that ends with its context ---- */

static unsigned place_of_context(CUcontext context) {
    uint32_t device = 0;
    return gpu_is_usable() && context_device(context, &device) ? place_of_device(device)
                                                               : PLACE_UNKNOWN;
}

static void allocate_in_context(const struct memory_call *done, unsigned place, uint64_t address,
                                uint64_t bytes) {
    ledger_allocate(&(struct allocation){KEY_ADDRESS, address, bytes, place, done->call->context,
                                         done->nanoseconds});
}

/* Managed memory too. */
static void allocate_linear(const struct memory_call *done) {
    const cuMemAlloc_v2_params *in = done->call->arguments;
    if (in->dptr)
        allocate_in_context(done, place_of_context(done->call->context), *in->dptr, in->bytesize);
}

static void allocate_pitched(const struct memory_call *done) {
    const cuMemAllocPitch_v2_params *in = done->call->arguments;
    if (in->dptr && in->pPitch)
        allocate_in_context(done, place_of_context(done->call->context), *in->dptr,
                            *in->pPitch * in->Height);
}

static void allocate_pinned(const struct memory_call *done) {
    const cuMemAllocHost_v2_params *in = done->call->arguments;
    if (in->pp)
        allocate_in_context(done, PLACE_PINNED, (uintptr_t)*in->pp, in->bytesize);
}

static void register_pinned(const struct memory_call *done) {
    const cuMemHostRegister_v2_params *in = done->call->arguments;
    allocate_in_context(done, PLACE_PINNED, (uintptr_t)in->p, in->bytesize);
}

/* Only the driver knows how it lays an array out. */
static void allocate_array(const struct memory_call *done) {
    ledger_note_uncounted();
}

static void free_device(const struct memory_call *done) {
    const cuMemFree_v2_params *in = done->call->arguments;
    ledger_give_up(KEY_ADDRESS, in->dptr, 1, done->mark);
}

static void free_pinned(const struct memory_call *done) {
    const cuMemFreeHost_params *in = done->call->arguments;
    ledger_give_up(KEY_ADDRESS, (uintptr_t)in->p, 1, done->mark);
}

/* ---- Stream-ordered memory, which outlasts its context ---- */

/* A pool may be on another device than the context, or on the host. */
static unsigned place_of_pooled(CUdeviceptr address, CUcontext context) {
    struct pointer_facts facts = pointer_facts_of(address);
    if (facts.kind == POINTER_PINNED)
        return PLACE_PINNED;
    bool names_device = facts.kind == POINTER_DEVICE && facts.device < PLACE_PINNED;
    return names_device ? facts.device : place_of_context(context);
}

/* A captured allocation happens at each launch of its graph, where no call tells of it. */
static void allocate_pooled(const struct memory_call *done) {
    const struct gpu_call *call = done->call;
    const cuMemAllocAsync_params *in = call->arguments;
    if (call->captured || (gpu_is_capturing() && gpu_is_usable() && call_stream_is_capturing(call)))
        ledger_note_uncounted();
    else if (in->dptr)
        ledger_allocate(&(struct allocation){KEY_ADDRESS, *in->dptr, in->bytesize,
                                             place_of_pooled(*in->dptr, call->context),
                                             .nanoseconds = done->nanoseconds});
}

/* ---- Virtual memory, which outlasts it too ---- */

static void create_handle(const struct memory_call *done) {
    const cuMemCreate_params *in = done->call->arguments;
    if (!in->handle || !in->prop)
        return;
    CUmemLocation location = in->prop->location;
    unsigned place = location.type == CU_MEM_LOCATION_TYPE_DEVICE
                         ? place_of_device((unsigned)location.id)
                         : PLACE_PINNED;
    ledger_allocate(&(struct allocation){KEY_HANDLE, *in->handle, in->size, place,
                                         .nanoseconds = done->nanoseconds});
}

static void retain_handle(const struct memory_call *done) {
    const cuMemRetainAllocationHandle_params *in = done->call->arguments;
    if (in->handle)
        ledger_retain(*in->handle, (uintptr_t)in->addr);
}

static void release_handle(const struct memory_call *done) {
    const cuMemRelease_params *in = done->call->arguments;
    ledger_give_up(KEY_HANDLE, in->handle, 1, done->mark);
}

static void map(const struct memory_call *done) {
    const cuMemMap_params *in = done->call->arguments;
    ledger_map(in->handle, in->ptr, in->size);
}

static void unmap(const struct memory_call *done) {
    const cuMemUnmap_params *in = done->call->arguments;
    ledger_give_up(KEY_ADDRESS, in->ptr, in->size, done->mark);
}

static void export(const struct memory_call *done) {
    ledger_note_export();
}

/* ---- The functions ---- */

/* Those with one bookkeeper share the first members of their parameters. Where a name ends in _v2,
 * the first version has other parameters, of 32 bits. */
static const struct {
    const char *pattern;
    bookkeeper *keep;
} memory_calls[] = {{"cuMemAlloc_v2", allocate_linear},
                    {"cuMemAllocManaged", allocate_linear},
                    {"cuMemAllocPitch_v2", allocate_pitched},
                    {"cuMemAllocHost_v2", allocate_pinned},
                    {"cuMemHostAlloc", allocate_pinned},
                    {"cuMemHostRegister", register_pinned},
                    {"cuArrayCreate", allocate_array},
                    {"cuArray3DCreate", allocate_array},
                    {"cuMipmappedArrayCreate", allocate_array},
                    {"cuMemAllocAsync", allocate_pooled},
                    {"cuMemAllocFromPoolAsync", allocate_pooled},
                    {"cuMemFree_v2", free_device},
                    {"cuMemFreeAsync", free_device},
                    {"cuMemFreeHost", free_pinned},
                    {"cuMemHostUnregister", free_pinned},
                    {"cuMemCreate", create_handle},
                    {"cuMemRetainAllocationHandle", retain_handle},
                    {"cuMemRelease", release_handle},
                    {"cuMemMap", map},
                    {"cuMemUnmap", unmap},
                    {"cuMemExportToShareableHandle", export},
                    {"cuMemPoolExportPointer", export},
                    {"cuIpcGetMemHandle", export}};

bookkeeper *bookkeeper_of(const char *function) {
    for (size_t i = 0; i < COUNT_OF(memory_calls); i++)
        if (call_name_fits(function, memory_calls[i].pattern))
            return memory_calls[i].keep;
    return NULL;
}
