/* Reading words that another thread may be writing with plain stores.
 *
 * The race is the design of a sequence lock: a torn copy is thrown away. Components write their
 * laps as they like, so atomics cannot express it, and ThreadSanitizer is told so here. */
#ifndef TMR_SUPPORT_RACING_H
#define TMR_SUPPORT_RACING_H

#include <stddef.h>
#include <stdint.h>

__attribute__((no_sanitize("thread"))) static inline uint64_t load_racing(const void *word) {
    return *(const volatile uint64_t __attribute__((may_alias)) *)word;
}

/* The size is a multiple of 8. */
static inline void copy_racing(void *to, const void *from, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = load_racing((const char *)from + at);
        __builtin_memcpy((char *)to + at, &word, sizeof word);
    }
}

#endif
