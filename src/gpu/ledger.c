#include "gpu/ledger.h"

#include "gpu/listeners.h"
#include "support/clock.h"
#include "support/locks.h"

#include <search.h>
#include <stdlib.h>

/* One allocation's memory. */
struct block {
    uint64_t bytes;
    unsigned place;
    const void *context;
    size_t claims;
};

struct range {
    uint64_t first, end;
};

/* A range of addresses, or one handle, by which the program holds a block. */
struct claim {
    struct range keys; /* first, since the trees compare these */
    struct block *block;
    uint64_t number; /* claims are numbered as they are made, from 1 */
    size_t references;
};

/* What an operation did, kept so that the listeners can be told once the lock is released. */
struct changes {
    bool has_changed[MEMORY_PLACES];
    uint64_t in_use[MEMORY_PLACES];
    uint64_t time;
};

/* A fork needs no care: a child goes on measuring the GPU only if the parent had not started it,
 * and then no thread was in here. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *trees[KEY_HANDLE + 1]; /* of claims, which never overlap, for each kind of key */
static uint64_t in_use[MEMORY_PLACES];
static _Atomic uint64_t peaks[MEMORY_PLACES];
static _Atomic uint64_t claims_made;
static _Atomic bool has_exports;

/* ---- Claims. All of these need the lock. ---- */

/* Ranges that overlap count as equal. */
static int compare_ranges(const void *left, const void *right) {
    const struct range *a = left;
    const struct range *b = right;
    return (a->first >= b->end) - (a->end <= b->first);
}

/* Any one of the claims that overlap the range, or NULL. */
static struct claim *find_claim(enum key_kind kind, struct range keys) {
    struct claim **found =
        keys.first < keys.end ? tfind(&keys, &trees[kind], compare_ranges) : NULL;
    return found ? *found : NULL;
}

static void set_in_use(unsigned place, uint64_t bytes, struct changes *changes) {
    in_use[place] = changes->in_use[place] = bytes;
    changes->has_changed[place] = true;
    changes->time = clock_read(CLOCK_REALTIME);
    if (bytes > load_relaxed(&peaks[place]))
        store_relaxed(&peaks[place], bytes);
}

static void release_block(struct block *block, struct changes *changes) {
    if (--block->claims > 0)
        return;
    set_in_use(block->place, in_use[block->place] - block->bytes, changes);
    free(block);
}

/* Which claims lose a reference, or all of them. */
struct selection {
    uint64_t last_number;
    const void *context; /* NULL for any */
    bool all_references;
};

static void drop_claims(enum key_kind kind, struct range keys, const struct selection *which,
                        struct changes *changes) {
    for (struct claim *claim; (claim = find_claim(kind, keys));) {
        struct range before = {keys.first, claim->keys.first};
        keys.first = claim->keys.end;
        bool is_selected = claim->number <= which->last_number &&
                           (!which->context || which->context == claim->block->context);
        if (is_selected && (which->all_references || --claim->references == 0)) {
            (void)tdelete(claim, &trees[kind], compare_ranges);
            release_block(claim->block, changes);
            free(claim);
        }
        drop_claims(kind, before, which, changes);
    }
}

/* The driver has given these keys out again, so whatever they held has been freed. */
static void drop_stale_claims(enum key_kind kind, struct range keys, struct changes *changes) {
    drop_claims(kind, keys, &(struct selection){UINT64_MAX, .all_references = true}, changes);
}

/* The keys must be free. False if memory runs out. */
static bool add_claim(enum key_kind kind, struct range keys, struct block *block) {
    struct claim *claim = malloc(sizeof *claim);
    if (!claim)
        return false;
    *claim = (struct claim){keys, block, ++claims_made, .references = 1};
    if (!tsearch(claim, &trees[kind], compare_ranges)) {
        free(claim);
        return false;
    }
    block->claims++;
    return true;
}

/* Gives the block of an existing claim another one. */
static void share_block(struct block *block, enum key_kind kind, struct range keys,
                        struct changes *changes) {
    drop_stale_claims(kind, keys, changes);
    (void)add_claim(kind, keys, block);
}

static struct range one_key(uint64_t key) {
    return (struct range){key, key + 1};
}

static bool add_block(const struct allocation *allocation, struct changes *changes) {
    enum key_kind kind = allocation->key_kind;
    struct range keys = {allocation->key,
                         allocation->key + (kind == KEY_ADDRESS ? allocation->bytes : 1)};
    drop_stale_claims(kind, keys, changes);
    struct block *block = allocation->place < MEMORY_PLACES ? malloc(sizeof *block) : NULL;
    if (!block)
        return false;
    *block = (struct block){allocation->bytes, allocation->place, allocation->context};
    if (!add_claim(kind, keys, block)) {
        free(block);
        return false;
    }
    set_in_use(block->place, in_use[block->place] + block->bytes, changes);
    return true;
}

/* ---- Entries ---- */

/* The changes are frees, except in the place of the allocation, if there is one. */
static void tell_changes(const struct changes *changes, const struct allocation *allocation) {
    for (unsigned place = 0; place < MEMORY_PLACES; place++) {
        if (!changes->has_changed[place])
            continue;
        struct gpu_memory_change change = {MEMORY_FREED, place, changes->in_use[place],
                                           changes->time};
        if (allocation && allocation->place == place) {
            change.kind = MEMORY_ALLOCATED;
            change.bytes = allocation->bytes;
            change.nanoseconds = allocation->nanoseconds;
        }
        TELL_LISTENERS(memory, (&change));
    }
}

void ledger_note_uncounted(void) {
    TELL_LISTENERS(memory, (&(struct gpu_memory_change){MEMORY_UNCOUNTED}));
}

void ledger_allocate(const struct allocation *allocation) {
    if (allocation->bytes == 0)
        return;
    struct changes changes = {0};
    bool is_counted;
    {
        HOLD_MUTEX(&lock);
        is_counted = add_block(allocation, &changes);
    }
    tell_changes(&changes, is_counted ? allocation : NULL);
    if (!is_counted)
        ledger_note_uncounted();
}

void ledger_map(uint64_t handle, uint64_t address, uint64_t bytes) {
    struct changes changes = {0};
    {
        HOLD_MUTEX(&lock);
        const struct claim *held = find_claim(KEY_HANDLE, one_key(handle));
        if (held && bytes > 0)
            share_block(held->block, KEY_ADDRESS, (struct range){address, address + bytes},
                        &changes);
    }
    tell_changes(&changes, NULL);
}

void ledger_retain(uint64_t handle, uint64_t address) {
    struct changes changes = {0};
    {
        HOLD_MUTEX(&lock);
        const struct claim *mapping = find_claim(KEY_ADDRESS, one_key(address));
        struct claim *held = find_claim(KEY_HANDLE, one_key(handle));
        if (mapping && held && held->block == mapping->block)
            held->references++;
        else if (mapping)
            share_block(mapping->block, KEY_HANDLE, one_key(handle), &changes);
    }
    tell_changes(&changes, NULL);
}

uint64_t ledger_mark(void) {
    return claims_made;
}

static void give_up(enum key_kind kind, struct range keys, struct selection which) {
    struct changes changes = {0};
    {
        HOLD_MUTEX(&lock);
        drop_claims(kind, keys, &which, &changes);
    }
    tell_changes(&changes, NULL);
}

void ledger_give_up(enum key_kind kind, uint64_t first, uint64_t count, uint64_t mark) {
    give_up(kind, (struct range){first, first + count}, (struct selection){mark});
}

void ledger_end_context(const void *context) {
    if (context)
        give_up(KEY_ADDRESS, (struct range){0, UINT64_MAX},
                (struct selection){UINT64_MAX, context, .all_references = true});
}

/* ---- Listing ---- */

struct listing {
    const void *context;
    unsigned place;
    ledger_visitor *visit;
    void *subject;
};

static void list_claim(const void *tree_node, VISIT order, void *wanted) {
    const struct claim *claim = *(const struct claim *const *)tree_node;
    const struct listing *listing = wanted;
    const struct block *block = claim->block;
    if ((order == postorder || order == leaf) &&
        (block->context ? block->context == listing->context : block->place == listing->place))
        listing->visit(listing->subject, claim->keys.first, claim->keys.end - claim->keys.first);
}

void ledger_visit(const void *context, unsigned device, ledger_visitor *visit, void *subject) {
    HOLD_MUTEX(&lock);
    twalk_r(trees[KEY_ADDRESS], list_claim, &(struct listing){context, device, visit, subject});
}

void ledger_note_export(void) {
    has_exports = true;
}

bool ledger_has_exports(void) {
    return has_exports;
}

/* ---- Peaks ---- */

uint64_t ledger_peak(unsigned place) {
    return load_relaxed(&peaks[place]);
}

void ledger_restart_peaks(void) {
    HOLD_MUTEX(&lock);
    for (unsigned place = 0; place < MEMORY_PLACES; place++)
        store_relaxed(&peaks[place], in_use[place]);
}
