/* Reads co_linetable. CPython describes it in lnotab_notes.txt (3.10) and locations.md. */
#include "symbols/python_lines.h"

#include "symbols/python.h"

/* Pairs of bytes: how much bytecode, and by how much its line differs from the last. */
static int64_t line_in_3_10(struct python_text table, int64_t line, uintptr_t offset) {
    uintptr_t end = 0;
    for (size_t at = 0; at + 1 < table.length; at += 2) {
        int change = table.bytes[at + 1] - (table.bytes[at + 1] > INT8_MAX ? 256 : 0);
        bool has_line = change != INT8_MIN;
        line += has_line ? change : 0;
        if (offset < (end += table.bytes[at]))
            return has_line ? line : 0;
    }
    return 0;
}

/* From 3.11, an entry's first byte has the top bit, a form, and a count of instructions. */
enum {
    ENTRY_BEGINS = 0x80,
    FORM_SAME_LINE = 10, /* the two after it are one and two lines further */
    FORM_NO_COLUMNS = 13,
    FORM_NO_LINE = 15,
    NUMBER_GOES_ON = 0x40,
    INSTRUCTION_BYTES = 2
};

static int64_t read_change(struct python_text table, size_t at) {
    uint64_t number = 0;
    for (unsigned shift = 0; at < table.length && shift < 32; at++, shift += 6) {
        number |= (uint64_t)(table.bytes[at] % NUMBER_GOES_ON) << shift;
        if (!(table.bytes[at] & NUMBER_GOES_ON))
            break;
    }
    return number & 1 ? -(int64_t)(number >> 1) : (int64_t)(number >> 1);
}

static int64_t line_from_3_11(struct python_text table, int64_t line, uintptr_t offset) {
    uintptr_t end = 0;
    for (size_t at = 0; at < table.length; at++) {
        unsigned first = table.bytes[at];
        if (!(first & ENTRY_BEGINS))
            continue;
        unsigned form = first >> 3 & 15;
        if (form > FORM_SAME_LINE && form < FORM_NO_LINE)
            line += form < FORM_NO_COLUMNS ? form - FORM_SAME_LINE : read_change(table, at + 1);
        if (offset < (end += (uintptr_t)((first & 7) + 1) * INSTRUCTION_BYTES))
            return form == FORM_NO_LINE ? 0 : line;
    }
    return 0;
}

unsigned python_line_at(const struct python_code *code, uintptr_t offset) {
    int64_t line = python_layout->minor_version == 10
                       ? line_in_3_10(code->line_table, code->first_line, offset)
                       : line_from_3_11(code->line_table, code->first_line, offset);
    return line > 0 ? (unsigned)line : 0;
}
