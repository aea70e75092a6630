#ifndef TMR_SUPPORT_SORTED_H
#define TMR_SUPPORT_SORTED_H

#include <stddef.h>
#include <stdint.h>

/* Of items that begin with a uint64_t key and are in its order: how many have one up to `key`. */
static inline size_t sorted_count_up_to(const void *items, size_t count, size_t item_size,
                                        uint64_t key) {
    size_t first = 0;
    while (first < count) {
        size_t middle = (first + count) / 2;
        if (*(const uint64_t *)(const void *)((const char *)items + middle * item_size) > key)
            count = middle;
        else
            first = middle + 1;
    }
    return first;
}

#endif
