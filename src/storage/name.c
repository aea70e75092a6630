#include "storage/name.h"

#include "support/arena.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/utf8.h"

const char KIND_REGION[] = "region", KIND_SPAN[] = "span", KIND_OVERFLOW[] = "overflow";
const char KIND_FUNCTION[] = "function", KIND_LINE[] = "line";

static struct arena arena;
static struct index names;

struct key {
    const char *kind, *text;
    uint32_t hash;
};

static bool matches(const void *item, const void *wanted) {
    const struct name *name = item;
    const struct key *key = wanted;
    return name->hash == key->hash && name->kind == key->kind && strcmp(name->text, key->text) == 0;
}

static uint32_t hash_of(const void *item) {
    return ((const struct name *)item)->hash;
}

static const struct name *add(const struct key *key) {
    HOLD(LOCK_NAMES);
    struct name *name = index_find(&names, key->hash, matches, key);
    if (name)
        return name;
    size_t size = strlen(key->text) + 1;
    name = arena_allocate(&arena, offsetof(struct name, text) + size, _Alignof(struct name));
    if (!name)
        return NULL;
    name->kind = key->kind;
    name->hash = key->hash;
    memcpy(name->text, key->text, size);
    return index_add(&names, name, hash_of) ? name : NULL;
}

const struct name *name_intern(const char *interned_kind, const char *text) {
    struct key key = {interned_kind, text, hash_text(text)};
    const struct name *name = index_find(&names, key.hash, matches, &key);
    return name ? name : add(&key);
}

const char *text_intern(const char *text) {
    const struct name *name = name_intern(NULL, text);
    return name ? name->text : NULL;
}

const char *kind_intern(const char *kind) {
    static const char *const known[] = {KIND_REGION, KIND_SPAN, KIND_FUNCTION, KIND_LINE};
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (strcmp(kind, known[i]) == 0)
            return known[i];
    return text_intern(kind);
}

const char *text_as_key(const char *text) {
    if (utf8_is_valid(text))
        return text;
    struct buffer repaired = {0};
    utf8_add_repaired(&repaired, text);
    const char *key = repaired.failed ? NULL : text_intern(buffer_text(&repaired));
    buffer_release(&repaired);
    return key;
}
