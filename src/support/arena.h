/* Memory that never moves and is freed all at once, if ever. Not thread-safe. */
#ifndef TMR_SUPPORT_ARENA_H
#define TMR_SUPPORT_ARENA_H

#include <stddef.h>

/* All zeros is an empty arena. */
struct arena {
    struct arena_block *newest;
    size_t used;
};

/* Cleared memory, or NULL. */
void *arena_allocate(struct arena *arena, size_t size, size_t alignment);
#define ARENA_NEW(arena, type) ((type *)arena_allocate(arena, sizeof(type), _Alignof(type)))
#define ARENA_ARRAY(arena, type, count)                                                            \
    ((type *)arena_allocate(arena, (count) * sizeof(type), _Alignof(type)))

char *arena_copy_text(struct arena *arena, const char *text);
void arena_release(struct arena *arena);

#endif
