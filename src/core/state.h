/* The state of the process: the phase that it is in, which events change as a table says, and what
 * is left to do at exit. */
#ifndef TMR_CORE_STATE_H
#define TMR_CORE_STATE_H

#include "support/compiler.h"

#include <stdbool.h>
#include <tmr/component.h>

/* In this order, so that a range of them can be asked for. */
enum phase {
    PHASE_UNSTARTED,
    PHASE_STARTING, /* on, but tools are still to load, or the background thread to start */
    PHASE_ON,
    PHASE_OFF,     /* starts are counted, so that their stops pair up with them */
    PHASE_DORMANT, /* off with no region open anywhere: <tmr/tmr.h> skips starts and stops */
    PHASE_ENDING,  /* nothing is measured any more, and the output is still to be written */
    PHASE_ENDED
};

enum process_event {
    EVENT_TURNED_ON,
    EVENT_SET_UP,
    EVENT_FORKED,
    EVENT_TURNED_OFF,
    EVENT_ALL_IDLE,
    EVENT_THREAD_JOINED,
    EVENT_FINALIZED,
    EVENT_WRITTEN
};

/* What exit has to do. Each includes those before it. */
enum duty {
    DUTY_NONE,
    DUTY_FINALIZE, /* deferred components have started */
    DUTY_WRITE     /* something has been recorded */
};

enum run_stage {
    NOT_IN_RUN,
    RUN_BEGINNING, /* `tmr run` is starting its region around the whole program */
    IN_RUN
};

struct process {
    /* Advances whenever something changes that a thread's quick ways take for granted: the phase, a
     * plan, or the epoch of its tree. Never 0. */
    _Atomic uint64_t generation;

    _Atomic(enum phase) phase;
    _Atomic unsigned phases_seen; /* one bit for each */
    _Atomic(enum duty) duty;      /* of this process, not of its parent */
    _Atomic(enum run_stage) run_stage;
    _Atomic(tmr_node *) run_root; /* that region, which is never stopped */
    uint64_t began;               /* by CLOCK_REALTIME */
};

extern HIDDEN struct process process;

/* Moves the phase on, if the table has the event for the present one. */
void process_handle(enum process_event event);

static inline void process_advance_generation(void) {
    atomic_fetch_add(&process.generation, 1);
}

static inline bool process_is_stopped(void) {
    return load_acquire(&process.phase) >= PHASE_OFF;
}

static inline bool process_is_finalized(void) {
    return load_acquire(&process.phase) >= PHASE_ENDING;
}

static inline bool process_is_off(void) {
    return process_is_stopped() && !process_is_finalized();
}

static inline bool process_has_been(enum phase phase) {
    return load_relaxed(&process.phases_seen) & 1U << phase;
}

/* What a call gives when it does nothing because tmr is stopped. */
static inline tmr_status process_stopped_status(void) {
    return process_is_finalized() ? TMR_FINALIZED : TMR_OK;
}

/* Under `tmr run`, a process writes no file until it has recorded something. */
static inline bool process_is_quiet(void) {
    return process.run_stage != NOT_IN_RUN && process.duty != DUTY_WRITE;
}

/* ---- The only way up ----
 *
 * tmr has no init call, so any layer may be the first to be called, and must then have the layers
 * above it start. src/process fills this table in when the library is linked. */
struct process_hooks {
    void (*prepare)(void);
    void (*load_tools)(void);
    void (*start)(void);
    void (*take_on)(enum duty duty);
};

extern struct process_hooks process_hooks;

/* The tmr command defines this as true: it holds the library, but is not the program that the
 * settings are for. */
extern bool process_starts_only_on_demand;

/* Reads the settings and registers what is built in, once. Runs no code of the user's. */
void process_prepare(void);

/* Prepares, loads the plugins and configures the tools. False if tmr is stopped. */
bool process_load_tools(void);

/* All that must precede a measurement. False if tmr is stopped. */
bool process_start(void);

/* DUTY_FINALIZE is carried out before whatever exists now is torn down. */
void process_take_on(enum duty duty);

#endif
