#include "symbols/eh_frame.h"

/* How a pointer is stored: a format in the low four bits, and what it is relative to above. */
enum {
    ENCODING_SIZE = 0x07,
    ENCODING_WORD = 0x00,
    ENCODING_VARIABLE = 0x01,
    ENCODING_SIGNED = 0x08,
    ENCODING_BASE = 0x70,
    ENCODING_FROM_HERE = 0x10,
    ENCODING_OF_SEARCH_TABLE = 0x3b /* signed, four bytes, from the table's header */
};

uint64_t cursor_fixed(struct cursor *cursor, size_t bytes) {
    uint64_t number = 0;
    cursor->failed = cursor->failed || bytes > sizeof number ||
                     !memory_read(cursor->reader, cursor->at, &number, bytes);
    cursor->at += bytes;
    return cursor->failed ? 0 : number;
}

static int64_t extend_sign(uint64_t number, size_t bits) {
    return bits < 64 ? (int64_t)(number << (64 - bits)) >> (64 - bits) : (int64_t)number;
}

uint64_t cursor_unsigned(struct cursor *cursor) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = cursor_fixed(cursor, 1);
        number |= (byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return number;
}

int64_t cursor_signed(struct cursor *cursor) {
    uintptr_t from = cursor->at;
    uint64_t number = cursor_unsigned(cursor);
    return extend_sign(number, 7 * (cursor->at - from));
}

static uintptr_t read_pointer(struct cursor *cursor, uint64_t encoding) {
    uintptr_t base = (encoding & ENCODING_BASE) == ENCODING_FROM_HERE ? cursor->at : 0;
    bool is_signed = encoding & ENCODING_SIGNED;
    uint64_t size = encoding & ENCODING_SIZE;
    if (size == ENCODING_VARIABLE)
        return base + (is_signed ? (uint64_t)cursor_signed(cursor) : cursor_unsigned(cursor));
    size_t bytes = size == ENCODING_WORD ? sizeof(uintptr_t) : (size_t)1 << (size - 1);
    uint64_t number = cursor_fixed(cursor, bytes);
    return base + (is_signed ? (uint64_t)extend_sign(number, 8 * bytes) : number);
}

/* The entry of the last function that begins at or before the instruction, or 0. */
static uintptr_t search_table(struct memory_reader *reader, uintptr_t table,
                              uintptr_t instruction) {
    struct cursor cursor = {reader, table};
    uint64_t version = cursor_fixed(&cursor, 1);
    uint64_t section_encoding = cursor_fixed(&cursor, 1);
    uint64_t count_encoding = cursor_fixed(&cursor, 1);
    if (version != 1 || cursor_fixed(&cursor, 1) != ENCODING_OF_SEARCH_TABLE)
        return 0;
    (void)read_pointer(&cursor, section_encoding);
    uintptr_t entry = 0;
    for (size_t first = 0, end = read_pointer(&cursor, count_encoding); first < end;) {
        size_t middle = first + (end - first) / 2;
        struct {
            int32_t function, entry;
        } row;
        if (!memory_read(reader, cursor.at + middle * sizeof row, &row, sizeof row))
            return 0;
        if (table + (uintptr_t)(intptr_t)row.function > instruction) {
            end = middle;
        } else {
            entry = table + (uintptr_t)(intptr_t)row.entry;
            first = middle + 1;
        }
    }
    return entry;
}

/* Each letter announces a field. Gives the encoding of the addresses in functions' entries. */
static uint64_t read_augmentation(struct cursor *fields, struct cursor letters) {
    for (uint64_t letter; (letter = cursor_fixed(&letters, 1));) {
        if (letter == 'R')
            return cursor_fixed(fields, 1);
        if (letter == 'P')
            (void)read_pointer(fields, cursor_fixed(fields, 1));
        if (letter == 'L')
            fields->at++;
    }
    return ENCODING_WORD;
}

static uintptr_t read_end(struct cursor *cursor) {
    uint64_t length = cursor_fixed(cursor, 4);
    cursor->failed |= length == UINT32_MAX; /* the 64-bit format, which no linker makes here */
    return cursor->at + length;
}

/* The entry that many functions share. */
static bool read_common(struct cursor cursor, struct frame_description *description,
                        uint64_t *encoding) {
    description->common.to = read_end(&cursor);
    cursor.at += 5; /* its id and version */
    struct cursor letters = cursor;
    if (cursor_fixed(&letters, 1) != 'z')
        return false;
    while (cursor_fixed(&cursor, 1))
        ;
    description->code_unit = cursor_unsigned(&cursor);
    description->data_unit = cursor_signed(&cursor);
    description->return_column = cursor_unsigned(&cursor);
    uint64_t augmentation_bytes = cursor_unsigned(&cursor);
    description->common.from = cursor.at + augmentation_bytes;
    *encoding = read_augmentation(&cursor, letters);
    return !cursor.failed;
}

bool eh_frame_find(struct memory_reader *reader, uintptr_t table, uintptr_t instruction,
                   struct frame_description *description) {
    struct cursor cursor = {reader, table ? search_table(reader, table, instruction) : 0};
    if (!cursor.at)
        return false;
    description->own.to = read_end(&cursor);
    struct cursor common = cursor;
    common.at -= cursor_fixed(&cursor, 4);
    uint64_t encoding = 0;
    if (!read_common(common, description, &encoding))
        return false;
    description->function = read_pointer(&cursor, encoding);
    uintptr_t code_bytes = read_pointer(&cursor, encoding & ~(uint64_t)ENCODING_BASE);
    uint64_t augmentation_bytes = cursor_unsigned(&cursor);
    description->own.from = cursor.at + augmentation_bytes;
    return !cursor.failed && instruction - description->function < code_bytes;
}
