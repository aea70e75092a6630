#include "support/aging_map.h"

#include "support/index.h"

#include <stdlib.h>

enum {
    GENERATION_SIZE = 15000, /* leaves a table of 2^15 slots nearly half full */
    FIRST_CAPACITY = 256,
    NEIGHBOURS = 16,
    CACHE_LINE = 64
};

static uint64_t key_of(const void *item) {
    return *(const uint64_t *)item;
}

static void *item_at(const struct generation *generation, size_t slot) {
    return generation->items + slot * generation->item_size;
}

/* Keys mostly count up, so runs of them share cache lines. */
static size_t first_slot_for(const struct generation *generation, uint64_t key) {
    return (hash_mix(key / NEIGHBOURS) * NEIGHBOURS + key % NEIGHBOURS) &
           (generation->capacity - 1);
}

/* Where the key is or would go. */
static HOT size_t slot_of(const struct generation *generation, uint64_t key) {
    for (size_t slot = first_slot_for(generation, key);; slot += NEIGHBOURS + 1) {
        slot &= generation->capacity - 1;
        if (!generation->taken[slot] || key_of(item_at(generation, slot)) == key)
            return slot;
    }
}

static void *find_in(const struct generation *generation, uint64_t key) {
    if (generation->count == 0)
        return NULL;
    size_t slot = slot_of(generation, key);
    return generation->taken[slot] ? item_at(generation, slot) : NULL;
}

void *aging_map_find(const struct aging_map *map, uint64_t key) {
    void *item = find_in(&map->generations[map->young], key);
    return item ? item : find_in(&map->generations[!map->young], key);
}

static HOT void place(struct generation *generation, const void *item, size_t size) {
    size_t slot = slot_of(generation, key_of(item));
    char *copy = memcpy(item_at(generation, slot), item, size);
    if (size < generation->item_size)
        memset(copy + size, 0, generation->item_size - size);
    generation->count += !generation->taken[slot];
    generation->taken[slot] = true;
}

static bool rebuild(struct generation *generation, size_t item_size, size_t capacity) {
    struct generation larger = {calloc(capacity, item_size + sizeof(bool)), NULL, item_size, 0,
                                capacity};
    if (!larger.items)
        return false;
    larger.taken = item_at(&larger, capacity);
    for (size_t slot = 0; slot < generation->capacity; slot++)
        if (generation->taken[slot])
            place(&larger, item_at(generation, slot), generation->item_size);
    free(generation->items);
    *generation = larger;
    return true;
}

static bool make_room(struct generation *generation, size_t item_size) {
    size_t capacity = generation->capacity;
    if (generation->count >= capacity / 2)
        return rebuild(generation, item_size, capacity ? 2 * capacity : FIRST_CAPACITY);
    return generation->item_size == item_size || rebuild(generation, item_size, capacity);
}

/* A slot was last used a generation ago, and has long left the caches. */
ALWAYS_INLINE void prefetch(const struct generation *generation, uint64_t key) {
    size_t slot = first_slot_for(generation, key);
    const char *item = item_at(generation, slot);
    __builtin_prefetch(&generation->taken[slot]);
    for (size_t offset = 0; offset < generation->item_size; offset += CACHE_LINE)
        __builtin_prefetch(item + offset, 1);
    __builtin_prefetch(item + generation->item_size - 1, 1);
}

HOT bool aging_map_put(struct aging_map *map, const void *item, size_t size) {
    struct generation *young = &map->generations[map->young];
    if (size > map->item_size)
        map->item_size = size;
    if (!make_room(young, map->item_size))
        return false;
    place(young, item, size);
    prefetch(young, key_of(item) + 1);
    /* Aging copies what it carries over, so the more that is, the rarer it must be. Only half of it
     * counts, or a map that carries every item over once would grow with each generation. */
    if (young->count >= GENERATION_SIZE && young->count >= map->carried_over / 2)
        store_relaxed(&map->full, true);
    return true;
}

void *aging_map_get(struct aging_map *map, uint64_t key) {
    void *item = aging_map_find(map, key);
    return item || !aging_map_put(map, &key, sizeof key) ? item : aging_map_find(map, key);
}

/* The table is kept: fresh pages would cost more than all else here. */
void aging_map_age(struct aging_map *map, bool (*is_wanted)(void *item),
                   void (*dropped)(void *item)) {
    struct generation *young = &map->generations[map->young];
    struct generation *old = &map->generations[!map->young];
    size_t count_before = young->count;
    for (size_t slot = 0; slot < old->capacity; slot++) {
        if (!old->taken[slot])
            continue;
        void *item = item_at(old, slot);
        bool kept = is_wanted(item) && !find_in(young, key_of(item)) &&
                    aging_map_put(map, item, old->item_size);
        if (!kept && dropped)
            dropped(item);
        old->taken[slot] = false;
    }
    old->count = 0;
    map->carried_over = young->count - count_before;
    map->young = !map->young;
    store_relaxed(&map->full, false);
}

void *aging_map_next(const struct aging_map *map, size_t *cursor) {
    const struct generation *first = &map->generations[0];
    while (*cursor < first->capacity + map->generations[1].capacity) {
        bool is_in_second = *cursor >= first->capacity;
        size_t slot = (*cursor)++ - (is_in_second ? first->capacity : 0);
        if (map->generations[is_in_second].taken[slot])
            return item_at(&map->generations[is_in_second], slot);
    }
    return NULL;
}

void aging_map_release(struct aging_map *map) {
    for (struct generation *each = map->generations; each < map->generations + 2; each++) {
        free(each->items);
        *each = (struct generation){0};
    }
}
