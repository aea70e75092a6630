/* A hash set of pointers that only grows.
 *
 * Writers exclude each other with a lock of their own. Readers need none, but may miss an item
 * while the index grows, so a miss is checked again under the lock.
 */
#ifndef TMR_SUPPORT_INDEX_H
#define TMR_SUPPORT_INDEX_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

struct index_table {
    size_t mask;
    struct index_table *outgrown;
    _Atomic(void *) slots[];
};

/* All zeros is an empty index. */
struct index {
    _Atomic(struct index_table *) table;
    size_t count;
};

typedef bool index_matcher(const void *item, const void *key);
typedef uint32_t index_hasher(const void *item);

ALWAYS_INLINE void *index_find(const struct index *index, uint32_t hash, index_matcher *matches,
                               const void *key) {
    const struct index_table *table = load_acquire(&index->table);
    if (!table)
        return NULL;
    for (size_t slot = hash;; slot++) {
        void *item = load_acquire(&table->slots[slot & table->mask]);
        if (!item || matches(item, key))
            return item;
    }
}

/* False if memory runs out. */
bool index_add(struct index *index, void *item, index_hasher *hash_of);

/* The items in no order, from a cursor that starts at 0; NULL at the end. Needs the lock. */
void *index_next(const struct index *index, size_t *cursor);

void index_release(struct index *index);

static inline uint64_t hash_mix(uint64_t bits) {
    bits *= 0x9e3779b97f4a7c15U;
    return bits ^ (bits >> 32);
}

static inline uint32_t hash_pointer(const void *pointer) {
    return (uint32_t)hash_mix((uintptr_t)pointer);
}

static inline uint32_t hash_bytes(const void *data, size_t left) {
    const char *bytes = data;
    uint64_t hash = left;
    uint64_t word = 0;
    if (left < sizeof word) {
        while (left > 0)
            word = word << 8 | (unsigned char)bytes[--left];
    } else {
        for (; left > sizeof word; left -= sizeof word, bytes += sizeof word) {
            memcpy(&word, bytes, sizeof word);
            hash = hash_mix(hash ^ word);
        }
        memcpy(&word, bytes + left - sizeof word, sizeof word);
    }
    return (uint32_t)hash_mix(hash_mix(hash ^ word));
}

static inline uint32_t hash_text(const char *text) {
    return hash_bytes(text, strlen(text));
}

#endif
