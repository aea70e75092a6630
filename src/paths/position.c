#include "paths/position.h"

#include "support/guard.h"
#include "support/index.h"
#include "support/thread_slots.h"
#include "symbols/names.h"
#include "symbols/native_walk.h"
#include "symbols/python.h"
#include "symbols/python_walk.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    KNOWN_OPENERS = 32,
    LARGEST_STACK = 64 << 20 /* with no limit, the main one is said to reach down to the heap */
};

/* One open region. Never freed, and used again for the next region of that depth. */
struct level {
    _Atomic(tmr_node *) region;
    _Atomic unsigned interests;
    struct level *outer, *inner;
    struct opener opener;
};

/* A region mostly begins on the same stack as last time, and to check that is quicker than a walk.
 */
struct known_opener {
    const tmr_node *region;
    uintptr_t stack_pointer;
    struct opener opener;
};

static void vacate(void *slot);

static struct thread_slots slots = {sizeof(struct position), vacate};
static THREAD_LOCAL struct position *own;
static _Atomic(struct position *) first, main_position;
static _Atomic unsigned followed;

/* ---- Threads ---- */

static void vacate(void *slot) {
    struct position *position = slot;
    own = NULL;
    position->thread = 0;
    position->top = NULL;
    position->is_left_out = position->is_engine = false;
    position->lender = (struct lender){0};
    position->gpu_calls = 0;
    (void)atomic_compare_exchange_strong(&main_position, &position, NULL);
}

static struct address_range find_own_stack(void) {
    pthread_attr_t attributes;
    void *lowest = NULL;
    size_t size = 0;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        (void)pthread_attr_getstack(&attributes, &lowest, &size);
        (void)pthread_attr_destroy(&attributes);
    }
    uintptr_t top = (uintptr_t)lowest + size;
    return (struct address_range){top - (size < LARGEST_STACK ? size : LARGEST_STACK), top};
}

static OUT_OF_LINE struct position *take_position(void) {
    GUARD_THREAD();
    struct position *position = thread_slot_get(&slots);
    if (!position)
        return NULL;
    if (!position->known_openers) {
        if (!(position->known_openers = calloc(KNOWN_OPENERS, sizeof(struct known_opener))))
            return NULL;
        while (!atomic_compare_exchange_weak(&first, &position->next, position))
            ;
    }
    position->stack = find_own_stack();
    position->thread = gettid();
    if (position->thread == getpid())
        main_position = position;
    atomic_signal_fence(memory_order_release);
    return own = position;
}

HOT struct position *position_get(void) {
    return LIKELY(own) ? own : take_position();
}

const struct position *position_own(void) {
    return own;
}

const struct position *position_of(pid_t thread) {
    const struct position *position = first;
    while (position && position->thread != thread)
        position = position->next;
    return position;
}

/* The thread that forked keeps its regions, and is the main one now. */
void positions_after_fork(void) {
    for (struct position *position = first; position; position = position->next)
        position->thread = position == own ? getpid() : 0;
    main_position = own;
}

HOT struct address_range position_live_stack(const struct position *position,
                                             uintptr_t stack_pointer) {
    bool is_threads = position && range_holds(position->stack, stack_pointer);
    return (struct address_range){stack_pointer, is_threads ? position->stack.to : 0};
}

HOT tmr_node *position_lent_node(const struct position *position) {
    const struct position *lender = position->lender.position;
    return lender && load_relaxed(&lender->gpu_calls) == position->lender.its_calls
               ? position->lender.node
               : NULL;
}

/* ---- Openers ---- */

static bool find_python_opener(struct position *position, struct opener *opener) {
    struct python_walk walk;
    memory_begin(&position->reader, ALL_ADDRESSES);
    python_walk_begin(&walk, &position->reader, python_own_thread());
    opener->language = LANGUAGE_PYTHON;
    for (opener->count = 0; walk.state == WALK_GOES_ON && opener->count < OPENER_FRAMES;)
        opener->frames[opener->count++] = python_walk_step(&walk);
    return opener->count > 0;
}

static bool is_still_on_stack(const struct opener *opener, struct memory_reader *reader) {
    for (size_t i = 0; i < opener->count; i++) {
        const struct stack_frame *frame = &opener->frames[i];
        uintptr_t mark = 0;
        if (frame->home && (!memory_read_word(reader, frame->home, &mark) || mark != frame->mark))
            return false;
    }
    return true;
}

static void find_native_opener(struct position *position, const tmr_node *region,
                               struct opener *opener) {
    struct registers here = registers_here();
    struct memory_reader *reader = &position->reader;
    memory_begin(reader, position_live_stack(position, here.stack));
    struct known_opener *known = &position->known_openers[hash_pointer(region) % KNOWN_OPENERS];
    if (known->region != region || known->stack_pointer != here.stack ||
        !is_still_on_stack(&known->opener, reader)) {
        *known = (struct known_opener){region, here.stack};
        struct native_walk walk;
        native_walk_begin(&walk, reader, here, HALT_IN_CALL);
        while (walk.state == WALK_GOES_ON && known->opener.count < OPENER_FRAMES)
            known->opener.frames[known->opener.count++] = native_walk_step(&walk);
    }
    opener->language = LANGUAGE_NATIVE;
    opener->count = known->opener.count;
    memcpy(opener->frames, known->opener.frames, opener->count * sizeof *opener->frames);
}

/* ---- Following regions ---- */

static unsigned interest_of(const char *component, enum interest interest) {
    tmr_node *requester = NULL;
    if (load_relaxed(&followed) & interest)
        (void)tmr_locate_work(component, &requester);
    return requester ? interest : 0;
}

static struct level *level_inside(struct position *position, struct level *outer) {
    struct level **inner = outer ? &outer->inner : &position->bottom;
    if (!*inner) {
        GUARD_THREAD();
        if ((*inner = calloc(1, sizeof **inner)))
            (*inner)->outer = outer;
    }
    return *inner;
}

static void enter(struct position *position, struct level *outer, tmr_node *region) {
    store_release(&position->top, outer);
    struct level *level = level_inside(position, outer);
    if (!level)
        return;
    unsigned interests =
        interest_of(CPU_SAMPLING, WANTS_SAMPLES) | interest_of(GPU_CALL_PATHS, WANTS_GPU_PATHS);
    store_release(&level->region, region);
    store_relaxed(&level->interests, interests);
    int error_number = errno;
    if (interests && !find_python_opener(position, &level->opener))
        find_native_opener(position, region, &level->opener);
    errno = error_number;
    store_release(&position->top, level);
}

static void on_region_changed(void *unused, tmr_node *region, int is_left_out, uint64_t time) {
    struct position *position = region ? position_get() : own;
    if (!position)
        return;
    store_relaxed(&position->is_left_out, is_left_out != 0);
    struct level *top = load_relaxed(&position->top);
    struct level *level = region ? top : NULL;
    while (level && load_relaxed(&level->region) != region)
        level = level->outer;
    if (level || !region) {
        store_release(&position->top, level);
        return;
    }
    bool was_open_unseen = top && tmr_node_parent(load_relaxed(&top->region)) == region;
    enter(position, was_open_unseen ? top->outer : top, region);
}

struct whereabouts position_whereabouts(const struct position *position, bool borrows_main) {
    bool is_own =
        position && (load_acquire(&position->top) || load_relaxed(&position->is_left_out));
    if (!is_own)
        position = borrows_main ? load_acquire(&main_position) : NULL;
    if (!position)
        return (struct whereabouts){0};
    struct whereabouts found = {.is_left_out = load_relaxed(&position->is_left_out)};
    const struct level *top = load_acquire(&position->top);
    if (top) {
        found.region = load_acquire(&top->region);
        found.interests = load_relaxed(&top->interests);
        found.opener = is_own ? &top->opener : NULL;
    }
    return found;
}

/* ---- Starting ---- */

static const char *why_not_followed;

static void start_following(void) {
    if (!MACHINE_CAN_UNWIND) {
        why_not_followed = "stacks can be read only on x86-64 and AArch64";
        return;
    }
    if (!thread_slots_init(&slots)) {
        why_not_followed = THREAD_SLOTS_WHY_NOT;
        return;
    }
    names_init();
    const char *unknown = python_init();
    if (unknown)
        tmr_diagnose(TMR_WARNING, "unknown_python",
                     "call paths show native frames, since tmr cannot read those of %s; it reads "
                     "CPython 3.10 to 3.14, with the GIL",
                     unknown);
    tmr_follow_threads(on_region_changed, NULL);
}

const char *positions_follow(enum interest interest) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, start_following);
    followed |= interest;
    return why_not_followed;
}
