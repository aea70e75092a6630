#include "support/locks.h"

/* On Linux a mutex of all zeros is unlocked and ready. */
static struct { _Alignas(64) pthread_mutex_t mutex; } locks[LOCK_COUNT];

THREAD_LOCAL volatile int locks_held, long_locks_held;

pthread_mutex_t *lock_mutex(enum lock lock) {
    return &locks[lock].mutex;
}

bool lock_is_held(enum lock lock) {
    return pthread_mutex_trylock(lock_mutex(lock)) != 0 ||
           pthread_mutex_unlock(lock_mutex(lock)) != 0;
}

void locks_take_all(void) {
    for (int i = 0; i < LOCK_COUNT; i++)
        (void)pthread_mutex_lock(&locks[i].mutex);
}

void locks_release_all(void) {
    for (int i = LOCK_COUNT - 1; i >= 0; i--)
        (void)pthread_mutex_unlock(&locks[i].mutex);
}

void long_lock_init(pthread_mutex_t *mutex) {
    pthread_mutexattr_t attributes;
    (void)pthread_mutexattr_init(&attributes);
    (void)pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    (void)pthread_mutex_init(mutex, &attributes);
    (void)pthread_mutexattr_destroy(&attributes);
}

pthread_mutex_t *long_lock_take(pthread_mutex_t *mutex) {
    long_locks_held++;
    (void)pthread_mutex_lock(mutex);
    return mutex;
}

void long_lock_release(pthread_mutex_t **mutex) {
    (void)pthread_mutex_unlock(*mutex);
    long_locks_held--;
}
