/* Reading memory that may not be there. A stack can hold anything, and another thread may unmap
 * what it points to, so as a rule the kernel copies. Safe in a signal's handler, though it may
 * change errno. */
#ifndef TMR_SYMBOLS_MEMORY_H
#define TMR_SYMBOLS_MEMORY_H

#include "support/compiler.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

enum {
    MEMORY_WINDOW = 2048 /* a page holds a whole number of these */
};

struct address_range {
    uintptr_t from, to;
};

#define ALL_ADDRESSES ((struct address_range){0, UINTPTR_MAX})

ALWAYS_INLINE bool range_holds(struct address_range range, uintptr_t address) {
    return address >= range.from && address < range.to;
}

/* Serves one walk over a stack. What it has read it may give again, without looking. */
struct memory_reader {
    struct address_range trusted; /* known to be there, and read directly */
    /* Set while it reads what cannot be unmapped meanwhile. It is then enough to ask whether
     * anything is there, which takes a seventh of the time. */
    bool is_pinned;
    pid_t reading_thread;                 /* 0 until it is needed */
    uintptr_t window_from, probed_window; /* 0 for none */
    unsigned char window[MEMORY_WINDOW];
};

static inline void memory_begin(struct memory_reader *reader, struct address_range trusted) {
    reader->trusted = trusted;
    reader->is_pinned = false;
    reader->reading_thread = 0;
    reader->window_from = reader->probed_window = 0;
}

ALWAYS_INLINE void *memory_at(uintptr_t address) {
    return (void *)address; // NOLINT(performance-no-int-to-ptr): stacks hold addresses as numbers
}

bool memory_copy_untrusted(struct memory_reader *reader, uintptr_t from, void *to, size_t size);
bool memory_read_untrusted(struct memory_reader *reader, uintptr_t from, void *to, size_t size);

ALWAYS_INLINE bool memory_read_trusted(const struct memory_reader *reader, uintptr_t from, void *to,
                                       size_t size) {
    if (!range_holds(reader->trusted, from) || size > reader->trusted.to - from)
        return false;
    memcpy(to, memory_at(from), size);
    return true;
}

/* Both give false unless all of it could be read. The first is for what stands alone, and the
 * second for what has neighbours that will be read next. */
ALWAYS_INLINE bool memory_copy(struct memory_reader *reader, uintptr_t from, void *to,
                               size_t size) {
    return memory_read_trusted(reader, from, to, size) ||
           memory_copy_untrusted(reader, from, to, size);
}

ALWAYS_INLINE bool memory_read(struct memory_reader *reader, uintptr_t from, void *to,
                               size_t size) {
    return memory_read_trusted(reader, from, to, size) ||
           memory_read_untrusted(reader, from, to, size);
}

ALWAYS_INLINE bool memory_read_word(struct memory_reader *reader, uintptr_t from, uintptr_t *word) {
    return memory_read(reader, from, word, sizeof *word);
}

#endif
