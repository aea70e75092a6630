/* A map that drops old items by itself, for when nobody can tell that an item is no longer needed.
 * Not thread-safe.
 *
 * Items live in two generations. When the young one is full the old one goes, all but the items
 * that are still wanted. Each item begins with its uint64_t key.
 */
#ifndef TMR_SUPPORT_AGING_MAP_H
#define TMR_SUPPORT_AGING_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A hash table that holds its items in place. */
struct generation {
    char *items;
    bool *taken;
    size_t item_size, count, capacity;
};

/* Start with only the item size set, which is a multiple of 8. */
struct aging_map {
    size_t item_size;
    struct generation generations[2];
    size_t young, carried_over;
    _Atomic bool full; /* may be read without the owner's lock */
};

/* Finds the item, or adds one that is all zeros but for its key. NULL if memory runs out. */
void *aging_map_get(struct aging_map *map, uint64_t key);

/* Copies an item in, over any young one of its key, and pads it with zeros. A size above the map's
 * becomes its size, though older items may stay as short as they were. False if memory runs out. */
bool aging_map_put(struct aging_map *map, const void *item, size_t size);

/* The item stays where it is until the map next changes. */
void *aging_map_find(const struct aging_map *map, uint64_t key);

/* Drops the old items that are not wanted, and tells `dropped`, which may be NULL, of each. */
void aging_map_age(struct aging_map *map, bool (*is_wanted)(void *item),
                   void (*dropped)(void *item));

/* The items in no order, from a cursor that starts at 0; NULL at the end. */
void *aging_map_next(const struct aging_map *map, size_t *cursor);

void aging_map_release(struct aging_map *map);

#endif
