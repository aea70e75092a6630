#include "symbols/code.h"

#include <sys/mman.h>

enum {
    BUCKETS = 1 << 13,
    CHUNK_BYTES = 1 << 20,
    MOST_CHUNKS = 128 /* a program can make new code for ever */
};

static _Atomic(const struct code *) buckets[BUCKETS];

struct chunk {
    _Atomic size_t used;
    size_t number;
    unsigned char bytes[CHUNK_BYTES - 2 * sizeof(size_t)];
};

static _Atomic(struct chunk *) newest;

static bool add_chunk(struct chunk *full) {
    size_t number = full ? full->number + 1 : 0;
    if (number == MOST_CHUNKS)
        return false;
    struct chunk *chunk =
        mmap(NULL, sizeof *chunk, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        return false;
    chunk->number = number;
    if (!atomic_compare_exchange_strong(&newest, &full, chunk))
        (void)munmap(chunk, sizeof *chunk);
    return true;
}

void *code_allocate(size_t size) {
    size += -size % sizeof(uint64_t);
    while (size <= CHUNK_BYTES / 2) {
        struct chunk *chunk = load_acquire(&newest);
        size_t start = chunk ? atomic_fetch_add(&chunk->used, size) : 0;
        if (chunk && start + size <= sizeof chunk->bytes)
            return chunk->bytes + start;
        if (!add_chunk(chunk))
            break;
    }
    return NULL;
}

/* Two threads may each publish the same code, which costs only the memory. */
void code_publish(struct code *code) {
    _Atomic(const struct code *) *bucket = &buckets[code->identity % BUCKETS];
    while (!atomic_compare_exchange_weak(bucket, &code->next_in_bucket, code))
        ;
}

HOT const struct code *code_find(enum language language, uint64_t identity) {
    const struct code *code = load_acquire(&buckets[identity % BUCKETS]);
    while (code && (code->identity != identity || code->language != language))
        code = code->next_in_bucket;
    return code;
}
