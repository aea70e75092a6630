/* The calls that a thread has made since its innermost region began. Safe in a signal's handler. */
#ifndef TMR_PATHS_CALL_PATH_H
#define TMR_PATHS_CALL_PATH_H

#include "symbols/code.h"
#include "symbols/machine.h"
#include "symbols/memory.h"

enum {
    OPENER_FRAMES = 20,
    MOST_SITES = 256
};

/* The innermost frames of the stack on which a region began. Some belong to wrappers, and end at
 * once. The innermost one that is still there is the region's, and all around it are outside. */
struct opener {
    enum language language;
    size_t count;
    struct stack_frame frames[OPENER_FRAMES];
};

/* For that of another thread, which may begin a region meanwhile. NULL for NULL. */
const struct opener *opener_copy(struct opener *copy, const struct opener *opener);

enum path_start {
    STARTS_WITH_THREAD,
    STARTS_IN_OPENER, /* the outermost site is in the frame that opened the region */
    STARTS_UNKNOWN
};

struct call_path {
    enum path_start start;
    uint16_t count;
    uint16_t gap; /* if not 0, sites were left out between this one and the one before */
    struct call_site opened_at;         /* where that frame was then */
    struct call_site sites[MOST_SITES]; /* from the inside out */
};

/* How much of it is in use. */
static inline size_t call_path_size(const struct call_path *path) {
    return offsetof(struct call_path, sites) + path->count * sizeof *path->sites;
}

static inline bool call_path_has_python(const struct call_path *path) {
    const struct code *outermost = path->count > 0 ? path->sites[path->count - 1].code : NULL;
    return outermost && outermost->language == LANGUAGE_PYTHON;
}

struct halted_thread {
    struct registers registers;
    uintptr_t python_state;      /* or 0 */
    const struct opener *opener; /* or NULL */
    enum halt halt;
    bool is_main;
};

/* Its Python frames; there may be none. False if the interpreter was changing them. */
bool call_path_of_python(struct call_path *path, const struct halted_thread *thread,
                         struct memory_reader *reader);

void call_path_of_native(struct call_path *path, const struct halted_thread *thread,
                         struct memory_reader *reader);

/* The native function that it is running, and its Python frames. False as above. */
bool call_path_from_leaf(struct call_path *path, const struct halted_thread *thread,
                         struct memory_reader *reader);

/* The same if it has Python frames, and else its native frames. */
bool call_path_of_sample(struct call_path *path, const struct halted_thread *thread,
                         struct memory_reader *reader);

#endif
