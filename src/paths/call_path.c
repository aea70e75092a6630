#include "paths/call_path.h"

#include "support/racing.h"
#include "symbols/native_walk.h"
#include "symbols/python.h"
#include "symbols/python_walk.h"

enum {
    MOST_STEPS = 8192,
    KEPT_INNERMOST = MOST_SITES / 2,
    DROPPED_AT_ONCE = MOST_SITES / 4
};

const struct opener *opener_copy(struct opener *copy, const struct opener *opener) {
    if (opener)
        copy_racing(copy, opener, sizeof *copy);
    return opener ? copy : NULL;
}

static void begin(struct call_path *path) {
    memset(path, 0, offsetof(struct call_path, sites));
    path->start = STARTS_UNKNOWN;
}

/* Of a deep stack, both ends matter most. */
static void drop_middle(struct call_path *path) {
    path->count -= DROPPED_AT_ONCE;
    path->gap = KEPT_INNERMOST;
    memmove(path->sites + KEPT_INNERMOST, path->sites + KEPT_INNERMOST + DROPPED_AT_ONCE,
            (size_t)(path->count - KEPT_INNERMOST) * sizeof *path->sites);
}

static void add_site(struct call_path *path, struct call_site site) {
    const struct call_site *last = path->count > 0 ? &path->sites[path->count - 1] : NULL;
    if (last && last->code == site.code && last->offset == site.offset)
        return;
    if (path->count == MOST_SITES)
        drop_middle(path);
    path->sites[path->count++] = site;
}

/* False if it is the region's own frame, and so the last. */
static bool add_frame(struct call_path *path, struct stack_frame frame,
                      const struct opener *opener) {
    add_site(path, frame.site);
    for (size_t i = 0; opener && frame.home && i < opener->count; i++) {
        const struct stack_frame *then = &opener->frames[i];
        if (then->home == frame.home && then->mark == frame.mark) {
            path->start = STARTS_IN_OPENER;
            path->opened_at = then->site;
            return false;
        }
    }
    return true;
}

static bool add_python_frames(struct call_path *path, const struct halted_thread *thread,
                              struct memory_reader *reader) {
    const struct opener *opener = thread->opener;
    if (opener && opener->language != LANGUAGE_PYTHON)
        opener = NULL;
    struct python_walk walk;
    python_walk_begin(&walk, reader, thread->python_state);
    for (size_t steps = 0; walk.state == WALK_GOES_ON && steps < MOST_STEPS; steps++) {
        struct stack_frame frame = python_walk_step(&walk);
        if (frame.site.code && !add_frame(path, frame, opener))
            return true;
    }
    if (walk.state == WALK_IS_WHOLE)
        path->start = STARTS_WITH_THREAD;
    return walk.state != WALK_IS_CUT;
}

HOT bool call_path_of_python(struct call_path *path, const struct halted_thread *thread,
                             struct memory_reader *reader) {
    begin(path);
    return add_python_frames(path, thread, reader);
}

HOT void call_path_of_native(struct call_path *path, const struct halted_thread *thread,
                             struct memory_reader *reader) {
    begin(path);
    struct native_walk walk;
    native_walk_begin(&walk, reader, thread->registers, thread->halt);
    for (size_t steps = 0; walk.state == WALK_GOES_ON && steps < MOST_STEPS; steps++)
        if (!add_frame(path, native_walk_step(&walk), thread->opener))
            return;
    if (walk.state == WALK_IS_WHOLE)
        path->start = STARTS_WITH_THREAD;
}

/* The interpreter's own functions would say only that Python was running. */
static void add_native_leaf(struct call_path *path, const struct halted_thread *thread,
                            struct memory_reader *reader) {
    uintptr_t instruction = thread->registers.instruction;
    const struct loaded_file *file =
        loaded_file_at(instruction, reader, thread->halt != HALT_OF_ANOTHER);
    if (file && !python_is_interpreter(file->range))
        add_site(path, (struct call_site){&file->code, instruction - file->bias});
    else if (!file && instruction)
        add_site(path, (struct call_site){0});
}

bool call_path_from_leaf(struct call_path *path, const struct halted_thread *thread,
                         struct memory_reader *reader) {
    begin(path);
    add_native_leaf(path, thread, reader);
    /* Only the main thread is sure to keep its frames: Python frees the others' when it ends. While
     * it changes them it holds the GIL, so nobody frees what a stale link may point to. */
    reader->is_pinned = thread->halt == HALT_BY_SIGNAL && thread->is_main;
    bool is_read = add_python_frames(path, thread, reader);
    reader->is_pinned = false;
    return is_read;
}

bool call_path_of_sample(struct call_path *path, const struct halted_thread *thread,
                         struct memory_reader *reader) {
    if (thread->python_state) {
        if (!call_path_from_leaf(path, thread, reader))
            return false;
        if (call_path_has_python(path))
            return true;
    }
    call_path_of_native(path, thread, reader);
    return true;
}
