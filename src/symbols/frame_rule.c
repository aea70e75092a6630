/* Runs DWARF's call frame instructions (section 6.4 of the standard), for three registers. */
#include "symbols/frame_rule.h"

#include "support/index.h"
#include "symbols/eh_frame.h"
#include "symbols/machine.h"

enum operation {
    CFA_NOP = 0x00,
    CFA_ADVANCE_1 = 0x02,
    CFA_ADVANCE_2 = 0x03,
    CFA_ADVANCE_4 = 0x04,
    CFA_OFFSET_EXTENDED = 0x05,
    CFA_RESTORE_EXTENDED = 0x06,
    CFA_UNDEFINED = 0x07,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE = 0x0b,
    CFA_DEFINE = 0x0c,
    CFA_DEFINE_REGISTER = 0x0d,
    CFA_DEFINE_OFFSET = 0x0e,
    CFA_DEFINE_EXPRESSION = 0x0f,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET_SIGNED = 0x11,
    CFA_DEFINE_SIGNED = 0x12,
    CFA_DEFINE_OFFSET_SIGNED = 0x13,
    CFA_VALUE_EXPRESSION = 0x16,
    CFA_NEGATE_SIGNING = 0x2d,
    CFA_ARGUMENTS_SIZE = 0x2e,

    /* These have an operand in their low bits. */
    CFA_OPERAND = 0x3f,
    CFA_ADVANCE = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0
};

enum {
    OP_DEREFERENCE = 0x06,
    OP_REGISTER_PLUS = 0x70,
    LINK_TABLE_EXPRESSION_BYTES = 11,
    MOST_REMEMBERED = 4,
    LARGEST_FRAME = (1 << 28) - 1,
    SLOT_UNDEFINED = INT16_MIN
};

struct row {
    enum frame_base base;
    uint64_t offset;
    int16_t return_slot, frame_pointer_slot;
};

struct interpreter {
    struct cursor cursor;
    const struct frame_description *description;
    uintptr_t location;
    struct row row, initial, remembered[MOST_REMEMBERED];
    size_t remembered_count;
};

/* ---- Saved registers ---- */

static void set_slot(struct interpreter *state, uint64_t column, int16_t slot) {
    if (column == state->description->return_column)
        state->row.return_slot = slot;
    else if (column == DWARF_FRAME_POINTER)
        state->row.frame_pointer_slot = slot;
}

static void save(struct interpreter *state, uint64_t column, int64_t units) {
    int64_t bytes = 0;
    bool fits = !__builtin_mul_overflow(units, state->description->data_unit, &bytes) &&
                bytes < 0 && bytes / 8 > SLOT_UNDEFINED && bytes % 8 == 0;
    set_slot(state, column, (int16_t)(fits ? bytes / 8 : SLOT_LOST));
}

static void restore(struct interpreter *state, uint64_t column) {
    if (column == state->description->return_column)
        state->row.return_slot = state->initial.return_slot;
    else
        set_slot(state, column, state->initial.frame_pointer_slot);
}

/* ---- Expressions: only those that compilers and linkers write for ordinary code ---- */

struct expression {
    uint64_t bytes, base_register;
    int64_t offset;
    bool is_place, is_word_at_place; /* a place is a register plus an offset */
};

static struct expression read_expression(struct cursor *cursor) {
    struct expression expression = {cursor_unsigned(cursor)};
    uintptr_t end = cursor->at + expression.bytes;
    expression.base_register = cursor_fixed(cursor, 1) - OP_REGISTER_PLUS;
    expression.offset = cursor_signed(cursor);
    expression.is_place = cursor->at == end;
    expression.is_word_at_place = cursor_fixed(cursor, 1) == OP_DEREFERENCE && cursor->at == end;
    cursor->at = end;
    return expression;
}

static void save_by_expression(struct interpreter *state, uint64_t column) {
    struct expression place = read_expression(&state->cursor);
    bool is_at_frame =
        place.is_place && place.base_register == DWARF_FRAME_POINTER && place.offset == 0;
    set_slot(state, column, is_at_frame ? SLOT_AT_FRAME : SLOT_LOST);
}

static void define_by_expression(struct interpreter *state) {
    struct expression base = read_expression(&state->cursor);
    state->row.offset = base.is_word_at_place ? 0 - (uint64_t)base.offset : (uint64_t)base.offset;
    if (base.base_register == DWARF_FRAME_POINTER && base.is_word_at_place)
        state->row.base = BASE_STORED;
    else if (base.base_register == DWARF_STACK_POINTER && base.bytes == LINK_TABLE_EXPRESSION_BYTES)
        state->row.base = BASE_IN_LINK_TABLE;
    else
        state->row.base = BASE_UNKNOWN;
}

/* ---- The program ---- */

static void define_register(struct interpreter *state) {
    uint64_t column = cursor_unsigned(&state->cursor);
    if (column == DWARF_STACK_POINTER)
        state->row.base = BASE_FROM_STACK;
    else
        state->row.base = column == DWARF_FRAME_POINTER ? BASE_FROM_FRAME : BASE_UNKNOWN;
}

static bool run_on_register(struct interpreter *state, uint64_t operation) {
    struct cursor *cursor = &state->cursor;
    uint64_t column = cursor_unsigned(cursor);
    switch (operation) {
    case CFA_OFFSET_EXTENDED:
        save(state, column, (int64_t)cursor_unsigned(cursor));
        return true;
    case CFA_OFFSET_SIGNED:
        save(state, column, cursor_signed(cursor));
        return true;
    case CFA_RESTORE_EXTENDED:
        restore(state, column);
        return true;
    case CFA_UNDEFINED:
        set_slot(state, column, SLOT_UNDEFINED);
        return true;
    case CFA_SAME_VALUE:
        set_slot(state, column, SLOT_NONE);
        return true;
    case CFA_EXPRESSION:
        save_by_expression(state, column);
        return true;
    case CFA_REGISTER:
        (void)cursor_unsigned(cursor);
        set_slot(state, column, SLOT_LOST);
        return true;
    case CFA_VALUE_EXPRESSION:
        (void)read_expression(cursor);
        set_slot(state, column, SLOT_LOST);
        return true;
    default:
        return operation == CFA_ARGUMENTS_SIZE;
    }
}

/* False for what it does not know. */
static bool run_operation(struct interpreter *state) {
    struct cursor *cursor = &state->cursor;
    uint64_t operation = cursor_fixed(cursor, 1);
    uint64_t operand = operation & CFA_OPERAND;
    switch (operation > CFA_OPERAND ? operation - operand : operation) {
    case CFA_NOP:
    case CFA_NEGATE_SIGNING:
        return true;
    case CFA_ADVANCE_1:
    case CFA_ADVANCE_2:
    case CFA_ADVANCE_4:
        operand = cursor_fixed(cursor, (size_t)1 << (operation - CFA_ADVANCE_1));
        __attribute__((fallthrough));
    case CFA_ADVANCE:
        state->location += operand * state->description->code_unit;
        return true;
    case CFA_OFFSET:
        save(state, operand, (int64_t)cursor_unsigned(cursor));
        return true;
    case CFA_RESTORE:
        restore(state, operand);
        return true;
    case CFA_REMEMBER_STATE:
        if (state->remembered_count == MOST_REMEMBERED)
            return false;
        state->remembered[state->remembered_count++] = state->row;
        return true;
    case CFA_RESTORE_STATE:
        if (state->remembered_count == 0)
            return false;
        state->row = state->remembered[--state->remembered_count];
        return true;
    case CFA_DEFINE:
        define_register(state);
        __attribute__((fallthrough));
    case CFA_DEFINE_OFFSET:
        state->row.offset = cursor_unsigned(cursor);
        return true;
    case CFA_DEFINE_SIGNED:
        define_register(state);
        __attribute__((fallthrough));
    case CFA_DEFINE_OFFSET_SIGNED:
        state->row.offset =
            (uint64_t)cursor_signed(cursor) * (uint64_t)state->description->data_unit;
        return true;
    case CFA_DEFINE_REGISTER:
        define_register(state);
        return true;
    case CFA_DEFINE_EXPRESSION:
        define_by_expression(state);
        return true;
    default:
        return run_on_register(state, operation);
    }
}

static bool run_up_to(struct interpreter *state, struct address_range program,
                      uintptr_t instruction) {
    state->cursor.at = program.from;
    while (state->cursor.at < program.to && state->location <= instruction)
        if (!run_operation(state) || state->cursor.failed)
            return false;
    return true;
}

static struct frame_rule interpret(const struct loaded_file *file, uintptr_t instruction,
                                   struct memory_reader *reader) {
    const struct frame_rule unknown = {BASE_UNKNOWN};
    struct frame_description description;
    if (!file || !eh_frame_find(reader, file->unwind_table, instruction, &description))
        return unknown;
    struct interpreter state = {{reader}, &description, description.function};
    if (!run_up_to(&state, description.common, instruction))
        return unknown;
    state.initial = state.row;
    if (!run_up_to(&state, description.own, instruction))
        return unknown;
    struct row row = state.row;
    if (row.return_slot == SLOT_UNDEFINED)
        return (struct frame_rule){BASE_NONE};
    if (row.return_slot > SLOT_NONE || row.offset > LARGEST_FRAME)
        return unknown;
    if (row.frame_pointer_slot == SLOT_UNDEFINED)
        row.frame_pointer_slot = SLOT_LOST;
    return (struct frame_rule){row.base & 0xfU, row.offset & LARGEST_FRAME, row.return_slot,
                               row.frame_pointer_slot};
}

/* Known by its code, since on AArch64 it has no description. */
static bool returns_from_signal(uintptr_t return_address, struct memory_reader *reader) {
    char code[sizeof SIGNAL_RETURN_CODE - 1];
    return memory_copy(reader, return_address, code, sizeof code) &&
           memcmp(code, SIGNAL_RETURN_CODE, sizeof code) == 0;
}

/* ---- Rules that have been found before ---- */

/* Writers may race, so the check says whether the two words belong together. */
static struct known_rule { _Atomic uint64_t rule, check; } known_rules[1 << 14];

HOT struct frame_rule frame_rule_at(const struct loaded_file *file, uintptr_t instruction,
                                    struct memory_reader *reader) {
    uint64_t key = hash_mix(instruction ^ (file ? file->code.identity : 0));
    struct known_rule *known = &known_rules[key % COUNT_OF(known_rules)];
    union {
        uint64_t word;
        struct frame_rule rule;
    } found = {load_relaxed(&known->rule)};
    if (LIKELY(load_relaxed(&known->check) == (key ^ hash_mix(found.word))))
        return found.rule;
    found.rule = returns_from_signal(instruction + 1, reader)
                     ? (struct frame_rule){.base = BASE_IN_CONTEXT}
                     : interpret(file, instruction, reader);
    store_relaxed(&known->rule, found.word);
    store_relaxed(&known->check, key ^ hash_mix(found.word));
    return found.rule;
}
