#include "private/allocator.h"

#include "support/compiler.h"

#include <stdlib.h>

enum {
    ALIGNMENT = _Alignof(max_align_t)
};

static bool is_installed;
static THREAD_LOCAL struct scratch *in_use;

static void *allocate(size_t size) {
    struct scratch *scratch = in_use;
    if (!scratch)
        return malloc(size);
    size_t offset = scratch->taken;
    scratch->taken += (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (scratch->taken <= sizeof scratch->first)
        return scratch->first + offset;
    void *memory =
        scratch->taken <= scratch->most ? arena_allocate(&scratch->rest, size, ALIGNMENT) : NULL;
    if (!memory)
        longjmp(scratch->on_failure, 1);
    return memory;
}

static void release(void *memory) {
    if (!in_use)
        free(memory);
}

void allocator_install(__typeof__(json_set_alloc_funcs) *set_functions) {
    set_functions(allocate, release);
    is_installed = true;
}

bool allocator_is_installed(void) {
    return is_installed;
}

void allocator_use(struct scratch *scratch) {
    in_use = scratch;
}

void scratch_clear(struct scratch *scratch) {
    arena_release(&scratch->rest);
    scratch->taken = 0;
}
