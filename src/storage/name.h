/* Interned text: equal names are one pointer, valid for ever. */
#ifndef TMR_STORAGE_NAME_H
#define TMR_STORAGE_NAME_H

#include <stdbool.h>
#include <stdint.h>

/* The kinds of node that the core itself tells apart. */
extern const char KIND_REGION[], KIND_SPAN[], KIND_OVERFLOW[], KIND_FUNCTION[], KIND_LINE[];

static inline bool kind_is_of_call_paths(const char *interned_kind) {
    return interned_kind == KIND_FUNCTION || interned_kind == KIND_LINE;
}

/* Packed, since most nodes have one to themselves. */
struct __attribute__((packed)) name {
    const char *kind; /* interned too */
    uint32_t hash;    /* of the text alone */
    char text[];
};

/* All give NULL if memory runs out, and take no lock for text that they have seen. */
const struct name *name_intern(const char *interned_kind, const char *text);
const char *kind_intern(const char *kind);
const char *text_intern(const char *text);

/* The text itself if it is UTF-8, and else as a file will have it, so that no two keys collide. */
const char *text_as_key(const char *text);

#endif
