/* The threads that are sampled, and their samples on the way to the tree. */
#ifndef TMR_COMPONENTS_CPU_SAMPLING_THREADS_H
#define TMR_COMPONENTS_CPU_SAMPLING_THREADS_H

#include "paths/position.h"
#include "support/clock.h"

enum {
    MOST_SAMPLED_THREADS = 8192,
    QUEUE_BYTES = 1 << 18
};

enum sample_kind {
    SAMPLE_RUNNING,
    SAMPLE_BLOCKED,
    SAMPLE_MISSED /* CPU time with no path */
};

struct sample {
    enum sample_kind kind;
    pid_t thread;
    bool can_explain_gaps; /* the thread is one whose waits are sampled too */
    bool is_in_own_region;
    uint64_t time, nanoseconds;
    tmr_node *region;    /* NULL outside all regions */
    tmr_node *lent_node; /* if not NULL, the path begins there: see position.h */
    struct call_path path;
};

/* Never freed: when its thread has ended, it goes to another. */
struct sampled_thread {
    int number; /* its place in the table */
    _Atomic pid_t id;

    /* The thread's handler and the watcher both take samples. Neither waits for the other. */
    _Atomic bool is_taken;
    _Atomic uint64_t counted; /* the CPU time up to which there are samples */
    _Atomic uint64_t advance; /* what they weigh beyond that */
    uint64_t least_weight, rests_until, last_cost;
    uint64_t stayed_until; /* in the region of the last sample, during the rest after it */
    bool can_repeat_sample;
    struct memory_reader reader;
    struct sample sample;

    /* The watcher's own. */
    struct watch {
        int timer;
        bool has_timer, is_tmrs;
        uint64_t first_cpu_time, cpu_time;
        uintptr_t python_state;
        enum {
            WAIT_UNKNOWN, /* it has run since it was last looked at */
            WAIT_IGNORED,
            WAIT_SAMPLED /* and is still in `sample` */
        } wait;
    } watch;

    _Atomic uint64_t written, read; /* bytes of the queue, ever */
    unsigned char queue[QUEUE_BYTES];
};

static inline clockid_t cpu_clock_of(pid_t thread) {
    return (clockid_t)(~(unsigned)thread << 3 | 6U); /* the kernel's encoding */
}

static inline uint64_t kernel_tick(void) {
    struct timespec tick = {0};
    (void)clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return clock_nanoseconds(tick);
}

/* NULL from the end of the table on. Safe in a signal's handler. */
struct sampled_thread *sampled_thread_at(int number);

/* Needs LOCK_SAMPLED_THREADS. One with an id of 0, or NULL if there is no room. */
struct sampled_thread *sampled_thread_find_vacant(void);

void sampled_threads_after_fork(void);

static inline bool sampled_thread_take(struct sampled_thread *thread) {
    return !atomic_exchange(&thread->is_taken, true);
}

static inline void sampled_thread_release(struct sampled_thread *thread) {
    store_release(&thread->is_taken, false);
}

/* Queues its `sample`, for whoever has taken it. False if the queue is full. */
bool sampled_thread_send(struct sampled_thread *thread);

/* For one thread at a time. False if the queue is empty. */
bool sampled_thread_receive(struct sampled_thread *thread, struct sample *sample);

#endif
