/* The types of measuring, with their words and their rules. To follow a lap, read on in regions.c,
 * lap.h and stack.c, and then in output/snapshot.c.
 *
 * Glossary
 *   region     a labelled stretch of a thread's run
 *   lap        one run through a region, from its start to its stop
 *   bundle     a label and a selection
 *   selection  a list of components as it was written (core/plan.h)
 *   plan       the hooks that a selection comes to, in the order in which they are called
 *   node       one call path in one thread's tree, with its values (storage/tree.h)
 *   coverage   which components have measured a node's laps
 *   frame      an entry of a thread's stack: an open lap, or a barrier
 *   barrier    a frame that keeps stops from closing the regions below it
 *   adoption   a stretch in which a thread's regions go below a node of another thread
 *   mute       a stretch of a thread's run that the profile leaves out
 *   skip       a start that got no frame, because tmr was off or the region was too deep
 *   tick       the unit of the CPU's counter
 *   short lap  a lap whose only hooks are the clock's, on a node with many laps: it calls none
 *   follower   a function that is told whenever a thread's innermost region changes
 *   generation the process's count of changes that threads must notice (core/state.h)
 *   in step    a thread that has noticed them all, and may take the quick ways of regions.c
 *   tool time  time that tmr made a thread wait, which its laps leave out
 *   deduction  what a metric measured during a mute, to be taken off its lap (deductions.h)
 *   peek       reading a lap that is still open
 *   epoch      a tree's count of resets
 *
 * Invariants, which debug builds check where they are relied on
 *   1. Nodes, frames, names, plans and threads never move and are never freed, so any thread may
 *      keep a pointer to one.
 *   2. Only a thread itself changes its stack. Others may read the atomic fields of its frames.
 *   3. A node has at most one open lap. From the end of the start hooks to the beginning of the
 *      stop hooks, the node's `running` is that lap's frame.
 *   4. A lap is counted and gets its values within one write of its node (storage/cells.h), so a
 *      snapshot sees it as either open or complete.
 *   5. A frame above the top keeps its last lap. If it has a name, its node is a child of the node
 *      in the frame below.
 *   6. A thread is in step only while tmr is on, its tree has been cleared since the last reset, it
 *      is not muted, and its innermost start was not skipped. Whatever ends one of these either
 *      advances the process's generation, or is done by the thread itself, which then falls out of
 *      step.
 */
#ifndef TMR_MEASURE_TYPES_H
#define TMR_MEASURE_TYPES_H

#include "core/plan.h"
#include "core/state.h"
#include "profile/host.h"
#include "storage/cells.h"

struct tmr_bundle {
    const struct name *name;
    struct selection *selection;
    uint64_t label_bits; /* see struct skips */
};

/* Skipped starts whose stops are still to come, and must not close anything else. Each label sets
 * a few bits of `labels`, so that a stop with another label is seldom taken for one of theirs. */
struct skips {
    size_t count;
    uint64_t labels;
};

/* In this order, so that the tests below are for ranges. */
enum frame_kind {
    FRAME_BOTTOM,
    FRAME_ADOPTION,
    FRAME_MUTED_ADOPTION,
    FRAME_MUTE,
    FRAME_MUTED_LAP, /* only tells where work belongs */
    FRAME_LAP,
    FRAME_SHORT_LAP
};

struct frame {
    /* The bundle of its last lap, if the next would be the same: short, or with hooks. */
    const tmr_bundle *short_bundle, *hooked_bundle;

    struct frame *above, *below; /* `above` is never NULL; `below` is, at the bottom */
    _Atomic(tmr_node *) node;
    struct tick_totals *totals; /* of a short lap */
    struct beginning {
        uint64_t time;      /* of a short lap, in ticks; of a mute, by clock_now() */
        uint64_t tool_time; /* the thread's total then */
    } began;
    _Atomic(enum frame_kind) kind;
    uint32_t label_hash;     /* of the region, even if its node is an overflow node */
    const struct name *name; /* NULL for a barrier and for a lap of an overflow node */
    _Atomic(const struct plan *) plan;
    _Atomic(struct deduction *) deductions; /* see deductions.h */
    struct skips skips_below;
    size_t height;

    _Atomic(tmr_node *) adopter; /* as given to tmr_adopt() */
    size_t replaced;             /* adoptions that this one has taken the place of */

    size_t capacity;
    _Alignas(LAP_ALIGNMENT) unsigned char scratch[]; /* the `lap` of each of the plan's hooks */
};

enum {
    MOST_LAST_RECORDS = 64,
    MOST_WAITS = 8
};

struct thread {
    _Atomic(struct frame *) top;
    _Atomic uint64_t tool_time;
    tmr_node *stopping;         /* while its stop hooks run */
    const struct frame *ending; /* while they run, if that lap has deductions */
    uint64_t generation;        /* the last that it has caught up with */
    struct tree tree;

    /* What the last lap's hooks recorded, for tmr_bundle_last(). */
    size_t last_record_count;
    struct {
        const tmr_metric *metric;
        double value;
    } last_records[MOST_LAST_RECORDS];

    /* The latest waits that were tool time, in order. Under the tree's lock. */
    size_t wait_count;
    struct wait {
        int64_t began, ended;
        const void *reporter; /* NULL if there were several */
    } waits[MOST_WAITS];

    uint32_t resumed_epoch; /* the reset after which its open laps were started again */
    bool about_to_finish;
    _Atomic bool abandoned; /* it was another thread of the process that forked this one */
    _Atomic(struct thread *) next;

    /* Under LOCK_THREADS. */
    struct thread_identity identity;
    bool finished;
    size_t earlier_threads; /* that this tree has served */
    struct thread *next_finished;
};

/* What no other thread needs to see. */
struct local {
    uint64_t generation;   /* the process's if the thread is in step */
    struct thread *thread; /* until its first region, a placeholder with an empty stack */
    const struct frame *last_lap;
    struct skips skips; /* since the top frame was pushed */
    size_t skipped_adoptions;
    struct peek *peek; /* while it calls peek hooks */
};

extern HIDDEN THREAD_LOCAL struct local local;

/* For a frame's bundles: no region, and the one of its name with the default components. */
extern HIDDEN const tmr_bundle NO_BUNDLE, BY_NAME;

ALWAYS_INLINE bool thread_is_in_step(void) {
    uint64_t generation = load_acquire(&process.generation);
    return generation == local.generation;
}

ALWAYS_INLINE struct frame *thread_top(const struct thread *thread) {
    return load_relaxed(&thread->top);
}

ALWAYS_INLINE struct thread *thread_of_node(const tmr_node *node) {
    return (void *)((char *)node->tree - offsetof(struct thread, tree));
}

ALWAYS_INLINE tmr_node *frame_node(const struct frame *frame) {
    return load_relaxed(&frame->node);
}

ALWAYS_INLINE enum frame_kind frame_kind(const struct frame *frame) {
    return load_relaxed(&frame->kind);
}

ALWAYS_INLINE void frame_forget_bundle(struct frame *frame) {
    frame->short_bundle = frame->hooked_bundle = &NO_BUNDLE;
}

ALWAYS_INLINE bool frame_is_barrier(const struct frame *frame) {
    return frame_kind(frame) <= FRAME_MUTE;
}

ALWAYS_INLINE bool frame_is_muted(const struct frame *frame) {
    enum frame_kind kind = frame_kind(frame);
    return kind >= FRAME_MUTED_ADOPTION && kind <= FRAME_MUTED_LAP;
}

/* False for a lap whose own hooks are being called. */
ALWAYS_INLINE bool frame_is_running(const struct frame *frame) {
    return load_acquire(&load_acquire(&frame->node)->running) == frame;
}

static inline bool frame_has_label(const struct frame *frame, const char *label) {
    if (frame->name)
        return strcmp(frame->name->text, label) == 0;
    return !frame_is_barrier(frame) && frame->label_hash == hash_text(label);
}

/* The second is what fold_at_stop() has made of the first. */
static inline bool frame_has_either_label(const struct frame *frame, const char *label,
                                          const char *folded) {
    return frame_has_label(frame, label) || (folded != label && frame_has_label(frame, folded));
}

ALWAYS_INLINE uint64_t label_bits(uint32_t hash) {
    return UINT64_C(1) << (hash & 63) | UINT64_C(1) << (hash >> 8 & 63) |
           UINT64_C(1) << (hash >> 16 & 63);
}

/* A span that may be ended, though nothing comes of it. All zeros is one that is not running. */
#define UNMEASURED_SPAN ((tmr_span){.began = UINT64_MAX})

#endif
