/* NVTX's tables of functions, and its ways to name a range. Its binary interface is stable and is
 * spelt out here, so that the adapter needs no CUDA Toolkit. */
#include "adapters/nvtx.h"

#include "adapters/nvtx_payload.h"
#include "support/arena.h"
#include "support/guard.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/numbered.h"
#include "support/utf8.h"

#include <tmr/component.h>
#include <wchar.h>

typedef void (*any_function)(void);

enum {
    CALLBACKS_TABLE = 1,
    CORE_MODULE = 1,
    DOMAIN_MODULE = 5
};

#define EXTENDED_PAYLOAD 0xDFBD0009U

struct callbacks_table {
    size_t size;
    int (*get_slots)(unsigned module, any_function ***slots, unsigned *count);
};

struct attributes {
    uint16_t version, size;
    uint32_t category, colour_type, colour, payload_type;
    uint32_t payload_count; /* these two, if the type is EXTENDED_PAYLOAD */
    const struct nvtx_payload *payloads;
    enum {
        NO_MESSAGE,
        NARROW,
        WIDE,
        REGISTERED
    } message_type;
    const void *message;
};

/* ---- Names. The handle of a domain or a registered string is its interned text. ---- */

static uint32_t hash_of(const void *text) {
    return hash_text(text);
}

static bool is_text(const void *text, const void *wanted) {
    return strcmp(text, wanted) == 0;
}

static const char *intern(const char *text) {
    static struct arena arena;
    static struct index texts;
    if (!text)
        return NULL;
    GUARD_THREAD();
    HOLD(LOCK_NVTX);
    char *copy = index_find(&texts, hash_text(text), is_text, text);
    if (!copy && (copy = arena_copy_text(&arena, text)))
        (void)index_add(&texts, copy, hash_of);
    return copy;
}

#define SCRATCH(name) struct buffer name __attribute__((cleanup(buffer_release))) = {0}

static const char *narrow(struct buffer *scratch, const wchar_t *wide) {
    for (const wchar_t *character = wide; character && *character; character++)
        utf8_encode(scratch, (uint32_t)*character);
    return wide ? buffer_text(scratch) : NULL;
}

static const char *named(const char *text) {
    return text ? text : "(unnamed)";
}

static const char *label_of(struct buffer *scratch, const char *domain,
                            const struct attributes *attributes) {
    bool has_message = attributes && attributes->message_type != NO_MESSAGE &&
                       attributes->message_type <= REGISTERED;
    const void *message = has_message ? attributes->message : NULL;
    if (domain)
        buffer_format(scratch, "%s: ", domain);
    if (!message && attributes && attributes->payload_type == EXTENDED_PAYLOAD &&
        nvtx_add_payload_name(scratch, domain, attributes->payloads, attributes->payload_count))
        return buffer_text(scratch);
    if (message && attributes->message_type == WIDE)
        return narrow(scratch, message);
    if (domain)
        buffer_add(scratch, named(message));
    return domain ? buffer_text(scratch) : named(message);
}

/* ---- The slots. NVTX falls back from none to another. ---- */

static uint64_t domain_start(const char *domain, const struct attributes *attributes) {
    SCRATCH(scratch);
    return nvtx_start(label_of(&scratch, domain, attributes));
}

static uint64_t start_ex(const struct attributes *attributes) {
    return domain_start(NULL, attributes);
}

static uint64_t start_narrow(const char *text) {
    return nvtx_start(named(text));
}

static uint64_t start_wide(const wchar_t *text) {
    return start_ex(&(struct attributes){.message_type = WIDE, .message = text});
}

static void domain_end(const char *domain, uint64_t id) {
    nvtx_end(id);
}

static int domain_push(const char *domain, const struct attributes *attributes) {
    SCRATCH(scratch);
    return nvtx_push(domain, label_of(&scratch, domain, attributes));
}

static int push_ex(const struct attributes *attributes) {
    return domain_push(NULL, attributes);
}

static int push_narrow(const char *text) {
    return nvtx_push(NULL, named(text));
}

static int push_wide(const wchar_t *text) {
    return push_ex(&(struct attributes){.message_type = WIDE, .message = text});
}

static int pop(void) {
    return nvtx_pop(NULL);
}

static const char *intern_wide(const wchar_t *text) {
    SCRATCH(scratch);
    return intern(narrow(&scratch, text));
}

/* Some bindings register every label, and their number must not grow while they are folded. */
static const char *register_narrow(const char *domain, const char *text) {
    if (!text || !label_has_number(text, NUMBERS_ALONE) || !tmr_setting_number("TMR_FOLD"))
        return intern(text);
    SCRATCH(pattern);
    buffer_add(&pattern, text);
    if (pattern.failed)
        return intern(text);
    label_to_pattern(pattern.bytes, text, NUMBERS_ALONE);
    return intern(pattern.bytes);
}

static const char *register_wide(const char *domain, const wchar_t *text) {
    SCRATCH(scratch);
    return register_narrow(domain, narrow(&scratch, text));
}

int nvtx_attach(const void *(*get_table)(unsigned id)) {
    static const struct {
        unsigned module, slot;
        any_function function;
    } ours[] = {{CORE_MODULE, 4, (any_function)start_ex},
                {CORE_MODULE, 5, (any_function)start_narrow},
                {CORE_MODULE, 6, (any_function)start_wide},
                {CORE_MODULE, 7, (any_function)nvtx_end},
                {CORE_MODULE, 8, (any_function)push_ex},
                {CORE_MODULE, 9, (any_function)push_narrow},
                {CORE_MODULE, 10, (any_function)push_wide},
                {CORE_MODULE, 11, (any_function)pop},
                {DOMAIN_MODULE, 2, (any_function)domain_start},
                {DOMAIN_MODULE, 3, (any_function)domain_end},
                {DOMAIN_MODULE, 4, (any_function)domain_push},
                {DOMAIN_MODULE, 5, (any_function)nvtx_pop},
                {DOMAIN_MODULE, 10, (any_function)register_narrow},
                {DOMAIN_MODULE, 11, (any_function)register_wide},
                {DOMAIN_MODULE, 12, (any_function)intern},
                {DOMAIN_MODULE, 13, (any_function)intern_wide}};
    const struct callbacks_table *table = get_table(CALLBACKS_TABLE);
    for (size_t i = 0; table && i < COUNT_OF(ours); i++) {
        any_function **slots = NULL;
        unsigned count = 0;
        if (table->get_slots(ours[i].module, &slots, &count) && ours[i].slot < count &&
            slots[ours[i].slot])
            *slots[ours[i].slot] = ours[i].function;
    }
    return table != NULL;
}

/* ---- The payload extension, whose ranges may begin or end as plain ones. NCCL's end here. ---- */

enum {
    PAYLOAD_EXTENSION = 2,
    PAYLOAD_MAJOR_VERSION = 1 /* the high byte of a version */
};

struct nvtx_extension {
    uint16_t nvtx_version, size, id, version;
    size_t segment_count;
    struct segment {
        size_t id, slot_count;
        any_function *slots;
    } * segments;
};

static struct attributes carrying(const struct nvtx_payload *payloads, size_t count) {
    return (struct attributes){
        .payload_type = EXTENDED_PAYLOAD, .payload_count = (uint32_t)count, .payloads = payloads};
}

static int push_payload(const char *domain, const struct nvtx_payload *payloads, size_t count) {
    struct attributes attributes = carrying(payloads, count);
    return domain_push(domain, &attributes);
}

static int pop_payload(const char *domain, const struct nvtx_payload *payloads, size_t count) {
    return nvtx_pop(domain);
}

static uint64_t start_payload(const char *domain, const struct nvtx_payload *payloads,
                              size_t count) {
    struct attributes attributes = carrying(payloads, count);
    return domain_start(domain, &attributes);
}

static void end_payload(const char *domain, uint64_t id, const struct nvtx_payload *payloads,
                        size_t count) {
    nvtx_end(id);
}

static uint8_t domain_is_enabled(const char *domain) {
    return 1;
}

int nvtx_attach_extension(struct nvtx_extension *extension) {
    static const any_function ours[] = {
        [0] = (any_function)nvtx_register_schema, [3] = (any_function)push_payload,
        [4] = (any_function)pop_payload,          [5] = (any_function)start_payload,
        [6] = (any_function)end_payload,          [7] = (any_function)domain_is_enabled};
    if (extension->id != PAYLOAD_EXTENSION || extension->version >> 8 != PAYLOAD_MAJOR_VERSION ||
        extension->segment_count == 0)
        return 0;
    for (size_t i = 0; i < COUNT_OF(ours) && i < extension->segments->slot_count; i++)
        if (ours[i])
            extension->segments->slots[i] = ours[i];
    return 1;
}
