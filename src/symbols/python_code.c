#include "symbols/python_code.h"

#include "support/index.h"
#include "symbols/python.h"

enum {
    OBJECT_TYPE = 8,
    OBJECT_LENGTH = 16,
    BYTES_CONTENT = 32,
    STRING_STATE = 32,
    STATE_WIDTH_SHIFT = 2,
    STATE_WIDTH = 7,
    STATE_COMPACT = 0x20,
    STATE_ASCII = 0x40,
    CODE_BYTES = 144, /* up to the last field that is read */
    LONGEST_NAME = 1024,
    LONGEST_LINE_TABLE = 1 << 18
};

/* Text that is still the interpreter's. */
struct foreign_text {
    uintptr_t bytes;
    size_t length, width;
};

/* What tells a code object from an earlier one at its address. */
struct fields {
    uintptr_t address, name, file, line_table, first_line;
};

static uintptr_t word_in(const unsigned char *object, size_t offset) {
    uintptr_t word = 0;
    memcpy(&word, object + offset, sizeof word);
    return word;
}

/* An empty one if it cannot be read. */
static struct foreign_text find_string(struct memory_reader *reader, uintptr_t string) {
    unsigned char header[STRING_STATE + 1];
    if (!memory_copy(reader, string, header, sizeof header))
        return (struct foreign_text){0};
    unsigned state = header[STRING_STATE];
    size_t length = word_in(header, OBJECT_LENGTH);
    size_t width = state >> STATE_WIDTH_SHIFT & STATE_WIDTH;
    if (!(state & STATE_COMPACT) || (width != 1 && width != 2 && width != 4))
        return (struct foreign_text){0};
    string +=
        state & STATE_ASCII ? python_layout->characters.ascii : python_layout->characters.wide;
    return (struct foreign_text){string, length < LONGEST_NAME ? length : LONGEST_NAME, width};
}

static struct foreign_text find_bytes(struct memory_reader *reader, uintptr_t bytes) {
    size_t length = 0;
    if (!memory_read_word(reader, bytes + OBJECT_LENGTH, &length) || length > LONGEST_LINE_TABLE)
        length = 0;
    return (struct foreign_text){bytes + BYTES_CONTENT, length, 1};
}

static struct python_text copy_text(struct memory_reader *reader, struct foreign_text text) {
    size_t size = text.length * text.width;
    unsigned char *bytes = code_allocate(size);
    if (!bytes || !memory_copy(reader, text.bytes, bytes, size))
        return (struct python_text){0};
    return (struct python_text){bytes, text.length, text.width};
}

static bool begins(struct python_text text, const char *start) {
    return text.length >= strlen(start) && memcmp(text.bytes, start, strlen(start)) == 0;
}

/* A module's body is freed once it has run, and so may be code that has no real file. The next may
 * get all the same addresses. */
static bool is_short_lived(const struct python_code *code) {
    return begins(code->name, "<module>") ||
           !(begins(code->file, "/") || begins(code->file, "<frozen "));
}

static OUT_OF_LINE const struct python_code *
remember(const struct fields *fields, uint64_t identity, struct memory_reader *reader) {
    struct python_code *code = code_allocate(sizeof *code);
    if (!code)
        return NULL;
    *code = (struct python_code){{LANGUAGE_PYTHON, identity},
                                 copy_text(reader, find_string(reader, fields->name)),
                                 copy_text(reader, find_string(reader, fields->file)),
                                 copy_text(reader, find_bytes(reader, fields->line_table)),
                                 (unsigned)fields->first_line};
    code->is_short_lived = is_short_lived(code);
    code_publish(&code->code);
    return code;
}

static const struct python_code *find(const struct fields *fields, uint64_t identity,
                                      struct memory_reader *reader) {
    const struct python_code *known = code_as_python(code_find(LANGUAGE_PYTHON, identity));
    return known ? known : remember(fields, identity, reader);
}

/* Of its end, where paths differ. */
static uint64_t hash_string(struct memory_reader *reader, uintptr_t string) {
    struct foreign_text text = find_string(reader, string);
    unsigned char end[64];
    size_t whole = text.length * text.width;
    size_t size = whole < sizeof end ? whole : sizeof end;
    return memory_copy(reader, text.bytes + whole - size, end, size) ? hash_bytes(end, size) : 0;
}

/* A GPU call has some twenty frames, and the records of their code lie far apart. This table is
 * small enough to stay in the cache. Writers may race, so the check says whether the two words
 * belong together. */
static struct recent_code {
    _Atomic(const struct python_code *) code;
    _Atomic uint64_t check;
} recent[512];

static OUT_OF_LINE const struct python_code *
find_less_recent(const struct fields *fields, uint64_t identity, struct memory_reader *reader) {
    const struct python_code *code = find(fields, identity, reader);
    if (!code)
        return NULL;
    if (code->is_short_lived)
        return find(fields,
                    hash_mix(identity ^ hash_string(reader, fields->name) ^
                             hash_string(reader, fields->file) << 32),
                    reader);
    struct recent_code *slot = &recent[identity % COUNT_OF(recent)];
    store_release(&slot->code, code);
    store_relaxed(&slot->check, identity ^ hash_mix((uintptr_t)code));
    return code;
}

HOT const struct python_code *python_code_at(uintptr_t address, struct memory_reader *reader) {
    unsigned char object[CODE_BYTES];
    if (!memory_copy(reader, address, object, sizeof object) ||
        word_in(object, OBJECT_TYPE) != python_code_type)
        return NULL;
    struct fields fields = {address, word_in(object, python_layout->code.name),
                            word_in(object, python_layout->code.file),
                            word_in(object, python_layout->code.line_table),
                            (uint32_t)word_in(object, python_layout->code.first_line)};
    uint64_t identity =
        hash_mix(hash_mix(hash_mix(address ^ fields.first_line << 48) ^ fields.name) ^
                 hash_mix(hash_mix(fields.file) ^ fields.line_table));
    const struct recent_code *slot = &recent[identity % COUNT_OF(recent)];
    const struct python_code *code = load_acquire(&slot->code);
    return LIKELY(load_relaxed(&slot->check) == (identity ^ hash_mix((uintptr_t)code)))
               ? code
               : find_less_recent(&fields, identity, reader);
}
