/* The core's short locks, in the order in which they may be nested. None is held across a
 * component's hook, and a fork takes them all, so that the child finds every structure whole. */
#ifndef TMR_SUPPORT_LOCKS_H
#define TMR_SUPPORT_LOCKS_H

#include "support/compiler.h"

#include <pthread.h>
#include <stdbool.h>

enum {
    TREE_LOCKS = 16
};

enum lock {
    LOCK_SAMPLES,
    LOCK_CODE_FILES, /* not short: a large library takes most of a second to read */
    LOCK_IMAGES,     /* nor is this: it is held while GPU code is read */
    LOCK_DEMANGLER,
    LOCK_FUNCTIONS,
    LOCK_CALL_TREE,
    LOCK_SIGHTINGS,
    LOCK_SAMPLED_THREADS,
    LOCK_HOST,
    LOCK_SETTINGS,
    LOCK_REGISTRY,
    LOCK_THREADS,
    LOCK_DIAGNOSTICS,
    LOCK_FIRST_TREE, /* trees share TREE_LOCKS of these */
    LOCK_METRICS = LOCK_FIRST_TREE + TREE_LOCKS,
    LOCK_NAMES,
    LOCK_NVTX,
    LOCK_PHASE,
    LOCK_COUNT
};

/* Holds the lock to the end of the block. */
#define HOLD(lock) HOLD_MUTEX(lock_mutex(lock))
#define HOLD_MUTEX(mutex)                                                                          \
    pthread_mutex_t *held_mutex __attribute__((cleanup(mutex_release), unused)) = mutex_take(mutex)

pthread_mutex_t *lock_mutex(enum lock lock);
void locks_take_all(void);
void locks_release_all(void);

/* For invariants: whether any thread holds it. */
bool lock_is_held(enum lock lock);

/* How many such locks this thread holds. At exit it is 0, unless a signal's handler has called it.
 */
extern THREAD_LOCAL volatile int locks_held;

static inline pthread_mutex_t *mutex_take(pthread_mutex_t *mutex) {
    locks_held++;
    (void)pthread_mutex_lock(mutex);
    return mutex;
}

static inline void mutex_release(pthread_mutex_t **mutex) {
    (void)pthread_mutex_unlock(*mutex);
    locks_held--;
}

/* For code that allocates with none of these held: malloc too must not be entered twice. Counts as
 * a lock to the end of the block. */
#define COUNT_AS_LOCKED()                                                                          \
    int locks_before __attribute__((cleanup(stop_counting), unused)) = locks_held++

static inline void stop_counting(const int *locks_before) {
    locks_held = *locks_before;
}

/* The long locks are held across hooks. A hook may call back in, and the child of a fork makes them
 * anew. */
#define HOLD_LONG(mutex)                                                                           \
    pthread_mutex_t *held_long __attribute__((cleanup(long_lock_release), unused)) =               \
        long_lock_take(mutex)

/* How many of them this thread holds, or waits for. */
extern THREAD_LOCAL volatile int long_locks_held;

void long_lock_init(pthread_mutex_t *mutex);
pthread_mutex_t *long_lock_take(pthread_mutex_t *mutex);
void long_lock_release(pthread_mutex_t **mutex);

#endif
