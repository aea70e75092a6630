/* Which region each thread is in, and which frame opened it, in a form that a signal's handler and
 * other threads can read. */
#ifndef TMR_PATHS_POSITION_H
#define TMR_PATHS_POSITION_H

#include "paths/call_path.h"

#include <tmr/component.h>

#define CPU_SAMPLING "cpu_sampling"
#define GPU_CALL_PATHS "gpu_call_paths"

/* Bits, for those two components. */
enum interest {
    WANTS_SAMPLES = 1,
    WANTS_GPU_PATHS = 2
};

/* A thread that waits for the backward pass which another runs, and so lends that one its path. */
struct lender {
    const struct position *position;
    tmr_node *node; /* NULL if there is none */
    uint64_t its_calls;
};

/* Never freed: when its thread ends, it goes to another. */
struct position {
    _Atomic pid_t thread; /* 0 between the two */
    _Atomic(struct level *) top;
    _Atomic bool is_left_out;
    _Atomic bool is_engine;                /* it runs PyTorch's backward passes */
    _Atomic uint64_t gpu_calls;            /* those that were given a path of the thread's own */
    _Atomic(struct forward_log *) forward; /* see pytorch.h */

    /* For its thread alone. */
    struct address_range stack;
    struct lender lender;

    /* For its thread alone, and not in a handler. */
    struct memory_reader reader;
    struct gpu_caller *gpu_caller; /* see gpu_caller.c */
    struct level *bottom;
    struct known_opener *known_openers;
    struct position *next;
};

struct whereabouts {
    tmr_node *region; /* NULL outside all regions */
    unsigned interests;
    bool is_left_out;
    const struct opener *opener; /* NULL unless the region is the thread's own */
};

/* For a component's `init`. Gives NULL, or why there can be no call paths. */
const char *positions_follow(enum interest interest);

/* In the child of a fork. */
void positions_after_fork(void);

/* The calling thread's, made if need be; NULL if memory runs out. */
struct position *position_get(void);

/* ---- Safe in a signal's handler. A thread that has had no region may have no position. ---- */

const struct position *position_own(void);
const struct position *position_of(pid_t thread);

/* What the calling thread may read with no care. On a fiber's stack, that is nothing. */
struct address_range position_live_stack(const struct position *position, uintptr_t stack_pointer);

/* The call of backward() that the calling thread worked for at its last GPU call.
 * NULL if there is none, or its caller has gone on since. */
tmr_node *position_lent_node(const struct position *position);

struct whereabouts position_whereabouts(const struct position *position, bool borrows_main);

#endif
