#include "symbols/native_walk.h"

#include "symbols/frame_rule.h"

enum {
    WORD = sizeof(uintptr_t),
    LINK_STUB_BYTES = 16,
    LINK_STUB_HAS_PUSHED = 11
};

void native_walk_begin(struct native_walk *walk, struct memory_reader *reader,
                       struct registers registers, enum halt halt) {
    *walk = (struct native_walk){registers.instruction ? WALK_GOES_ON : WALK_IS_CUT, reader,
                                 registers, halt, true};
}

static uintptr_t word_or_0(struct memory_reader *reader, uintptr_t address) {
    uintptr_t word = 0;
    return memory_read_word(reader, address, &word) ? word : 0;
}

struct registers registers_in_context(struct memory_reader *reader, uintptr_t context) {
    return (struct registers){word_or_0(reader, context + CONTEXT_INSTRUCTION),
                              word_or_0(reader, context + CONTEXT_STACK),
                              word_or_0(reader, context + CONTEXT_FRAME),
                              CONTEXT_LINK != 0 ? word_or_0(reader, context + CONTEXT_LINK) : 0};
}

/* Whether the frame's file is sure to stay loaded. After a signal, which can come at any
 * instruction, only the interrupted frame is beyond doubt. */
static bool is_in_use(const struct native_walk *walk) {
    return walk->halt == HALT_IN_CALL || (walk->halt == HALT_BY_SIGNAL && walk->was_interrupted);
}

static const struct loaded_file *file_at(struct native_walk *walk, uintptr_t address) {
    for (size_t i = 0; i < walk->file_count && i < COUNT_OF(walk->files); i++)
        if (range_holds(walk->files[i]->range, address))
            return walk->files[i];
    const struct loaded_file *file = loaded_file_at(address, walk->reader, is_in_use(walk));
    if (file)
        walk->files[walk->file_count++ % COUNT_OF(walk->files)] = file;
    return file;
}

/* 0 if it cannot be found. */
static uintptr_t find_base(const struct native_walk *walk, struct frame_rule rule) {
    const struct registers *registers = &walk->registers;
    uintptr_t offset = rule.offset;
    switch (rule.base) {
    case BASE_FROM_STACK:
        return registers->stack + offset;
    case BASE_IN_LINK_TABLE:
        return registers->stack + offset +
               (registers->instruction % LINK_STUB_BYTES >= LINK_STUB_HAS_PUSHED ? WORD : 0);
    case BASE_FROM_FRAME:
        return registers->frame ? registers->frame + offset : 0;
    case BASE_STORED:
        return word_or_0(walk->reader, registers->frame - offset);
    default:
        return 0;
    }
}

static uintptr_t slot_address(uintptr_t base, intptr_t slot) {
    return base + (uintptr_t)slot * WORD;
}

static uintptr_t callers_frame_pointer(const struct native_walk *walk, uintptr_t base, int slot) {
    if (slot == SLOT_NONE)
        return walk->registers.frame;
    if (slot == SLOT_LOST)
        return 0;
    return word_or_0(walk->reader,
                     slot == SLOT_AT_FRAME ? walk->registers.frame : slot_address(base, slot));
}

static enum walk_state go_to_caller(struct native_walk *walk, struct frame_rule rule,
                                    struct stack_frame *frame) {
    uintptr_t base = find_base(walk, rule);
    if (!base || base < walk->registers.stack)
        return WALK_IS_CUT;
    uintptr_t return_address = walk->registers.link;
    if (rule.return_slot != SLOT_NONE) {
        frame->home = slot_address(base, rule.return_slot);
        frame->mark = return_address = word_or_0(walk->reader, frame->home);
    }
    walk->registers =
        (struct registers){without_signature(return_address), base,
                           callers_frame_pointer(walk, base, rule.frame_pointer_slot)};
    return return_address ? WALK_GOES_ON : WALK_IS_CUT;
}

HOT struct stack_frame native_walk_step(struct native_walk *walk) {
    /* A call may be a function's last instruction, and then returns into the next function. */
    uintptr_t instruction = walk->registers.instruction - !walk->was_interrupted;
    const struct loaded_file *file = file_at(walk, instruction);
    struct stack_frame frame = {0};
    if (file)
        frame.site = (struct call_site){&file->code, instruction - file->bias};
    walk->reader->is_pinned = file && is_in_use(walk);
    struct frame_rule rule = frame_rule_at(file, instruction, walk->reader);
    walk->reader->is_pinned = false;
    walk->was_interrupted = rule.base == BASE_IN_CONTEXT;
    if (rule.base == BASE_IN_CONTEXT) {
        walk->registers =
            registers_in_context(walk->reader, walk->registers.stack + CONTEXT_ABOVE_STACK);
        walk->state = walk->registers.instruction ? WALK_GOES_ON : WALK_IS_CUT;
    } else {
        walk->state = rule.base == BASE_NONE ? WALK_IS_WHOLE : go_to_caller(walk, rule, &frame);
    }
    return frame;
}
