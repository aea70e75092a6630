#include "support/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Blocks double, so that a thread with one region stays small and a large tree wastes little. */
enum {
    FIRST_BLOCK_BYTES = 1 << 10,
    LARGEST_BLOCK_BYTES = 1 << 18
};

struct arena_block {
    struct arena_block *older;
    size_t capacity;
    _Alignas(max_align_t) unsigned char bytes[];
};

static struct arena_block *new_block(struct arena_block *older, size_t needed) {
    size_t capacity = older ? 2 * older->capacity : FIRST_BLOCK_BYTES;
    if (capacity > LARGEST_BLOCK_BYTES)
        capacity = LARGEST_BLOCK_BYTES;
    if (capacity < needed)
        capacity = needed;
    struct arena_block *block = malloc(sizeof *block + capacity);
    if (block) {
        block->older = older;
        block->capacity = capacity;
    }
    return block;
}

static size_t next_offset(const struct arena *arena, size_t alignment) {
    return arena->used + (-(uintptr_t)(arena->newest->bytes + arena->used) & (alignment - 1));
}

void *arena_allocate(struct arena *arena, size_t size, size_t alignment) {
    if (!arena->newest || next_offset(arena, alignment) + size > arena->newest->capacity) {
        struct arena_block *block = new_block(arena->newest, size + alignment);
        if (!block)
            return NULL;
        *arena = (struct arena){block};
    }
    size_t offset = next_offset(arena, alignment);
    arena->used = offset + size;
    return memset(arena->newest->bytes + offset, 0, size);
}

char *arena_copy_text(struct arena *arena, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = arena_allocate(arena, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void arena_release(struct arena *arena) {
    while (arena->newest) {
        struct arena_block *block = arena->newest;
        arena->newest = block->older;
        free(block);
    }
    arena->used = 0;
}
