#include "symbols/python_walk.h"

#include "support/index.h"
#include "symbols/python.h"

enum {
    FIRST_INTERNAL_OWNER = 3,
    POINTER_TAG = 7 /* from 3.14 */
};

static void go_to(struct python_walk *walk, uintptr_t link) {
    if (!memory_read_word(walk->reader, link, &walk->frame))
        walk->state = WALK_IS_CUT;
    else
        walk->state = walk->frame ? WALK_GOES_ON : WALK_IS_WHOLE;
}

HOT void python_walk_begin(struct python_walk *walk, struct memory_reader *reader,
                           uintptr_t thread) {
    *walk = (struct python_walk){WALK_IS_WHOLE, reader};
    if (thread)
        go_to(walk, thread + python_layout->thread.frame);
    if (walk->state == WALK_GOES_ON && python_layout->thread.has_cframe)
        go_to(walk, walk->frame + python_layout->thread.frame_in_cframe);
}

static bool is_internal(const struct python_walk *walk) {
    unsigned char owner = 0;
    return python_layout->frame.owner &&
           memory_read(walk->reader, walk->frame + python_layout->frame.owner, &owner, 1) &&
           owner >= FIRST_INTERNAL_OWNER;
}

/* 3.10 has an index, and the others a pointer. Either is before the start in a new frame. */
static uintptr_t offset_of(uintptr_t instruction, uintptr_t code) {
    intptr_t offset = python_layout->code.bytecode
                          ? (intptr_t)(instruction - code - python_layout->code.bytecode)
                          : 2 * (intptr_t)(int32_t)instruction;
    return offset > 0 && offset < INT32_MAX ? (uintptr_t)offset : 0;
}

static const struct python_code *code_at(struct python_walk *walk, uintptr_t object) {
    struct known_code *known = &walk->known[hash_mix(object) % COUNT_OF(walk->known)];
    if (known->object != object)
        *known = (struct known_code){object, python_code_at(object, walk->reader)};
    return known->code;
}

static bool read_frame(struct python_walk *walk, struct stack_frame *frame) {
    uintptr_t object = 0;
    uintptr_t instruction = 0;
    if (!memory_read_word(walk->reader, walk->frame + python_layout->frame.code, &object) ||
        !memory_read_word(walk->reader, walk->frame + python_layout->frame.instruction,
                          &instruction))
        return false;
    object &= ~(uintptr_t)POINTER_TAG;
    const struct python_code *code = code_at(walk, object);
    if (code)
        *frame = (struct stack_frame){
            {&code->code, offset_of(instruction, object)}, walk->frame, object};
    return code != NULL;
}

HOT struct stack_frame python_walk_step(struct python_walk *walk) {
    struct stack_frame frame = {0};
    if (is_internal(walk) || read_frame(walk, &frame))
        go_to(walk, walk->frame + python_layout->frame.previous);
    else
        walk->state = WALK_IS_CUT;
    return frame;
}
