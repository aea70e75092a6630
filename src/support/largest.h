/* The largest few of many items, the largest first. Of equal ones, the earlier comes first. */
#ifndef TMR_SUPPORT_LARGEST_H
#define TMR_SUPPORT_LARGEST_H

#include <stddef.h>

struct sized_item {
    void *item;
    double size;
};

/* Start with the first two set. */
struct largest {
    struct sized_item *items; /* with room for one more than `most` */
    size_t most, count;
};

/* Gives the item that no longer has a place, which may be this one, or NULL. */
static inline void *largest_offer(struct largest *largest, void *item, double size) {
    size_t place = largest->count;
    for (; place > 0 && largest->items[place - 1].size < size; place--)
        largest->items[place] = largest->items[place - 1];
    largest->items[place] = (struct sized_item){item, size};
    if (largest->count == largest->most)
        return largest->items[largest->most].item;
    largest->count++;
    return NULL;
}

#endif
