/* Each copy of libtmr in a process claims a path before it writes there. The first copy in load
 * order keeps the claims of all, and the others find it by an ELF note (support/notes.h). They may
 * be of other releases, so claim_function cannot change. */
#include "core/copies.h"

#include "support/compiler.h"
#include "support/guard.h"
#include "support/loaded_code.h"
#include "support/notes.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned claim_function(const char *path, const void *copy);

/* ---- Keeping the claims ---- */

struct claim {
    _Atomic(struct claim *) next;
    const void *copy;
    char path[];
};

static _Atomic(struct claim *) claims;

static struct claim *new_claim(const char *path, const void *copy) {
    size_t size = strlen(path) + 1;
    struct claim *claim = calloc(1, sizeof *claim + size);
    if (claim) {
        claim->copy = copy;
        memcpy(claim->path, path, size);
    }
    return claim;
}

/* Another copy may call this before this one has started, so it needs no lock and no set-up. */
claim_function copies_keep_claim;
__attribute__((used)) unsigned copies_keep_claim(const char *path, const void *copy) {
    unsigned number = 1;
    for (_Atomic(struct claim *) *link = &claims;; link = &load_acquire(link)->next) {
        struct claim *claim = load_acquire(link);
        if (!claim) {
            struct claim *own = new_claim(path, copy);
            if (!own || atomic_compare_exchange_strong(link, &claim, own))
                return own ? number : 0;
            free(own);
        }
        bool same_path = strcmp(claim->path, path) == 0;
        if (same_path && claim->copy == copy)
            return number;
        number += same_path;
    }
}

/* ---- Finding the copy that keeps them ---- */

DEFINE_NOTE(NOTE_OF_CLAIMS, NOTE_WORD(copies_keep_claim));

static _Atomic(claim_function *) keeper;

/* A constructor, so that writing a file never waits for the dynamic loader. */
__attribute__((constructor(101))) static void find_keeper(void) {
    GUARD_THREAD();
    claim_function *first = copies_keep_claim;
    const void *address = note_target(note_find(NOTE_OF_CLAIMS), 0);
    if (address)
        memcpy(&first, &address, sizeof first);
    if (first != copies_keep_claim)
        keep_loaded((code_address)first);
    store_release(&keeper, first);
}

unsigned copies_claim_path(const char *path) {
    if (!load_acquire(&keeper))
        find_keeper();
    return load_acquire(&keeper)(path, &keeper);
}
