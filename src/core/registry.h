/* The components and their states. A set of them is a mask with one bit for each. */
#ifndef TMR_CORE_REGISTRY_H
#define TMR_CORE_REGISTRY_H

#include "support/words.h"

#include <pthread.h>
#include <stdatomic.h>
#include <tmr/component.h>

enum {
    MOST_COMPONENTS = 63
};

enum component_state {
    COMPONENT_UNTRIED,
    COMPONENT_STARTING,
    COMPONENT_READY,
    COMPONENT_UNAVAILABLE,
    COMPONENT_FINISHED
};

struct component {
    tmr_component hooks;
    uint64_t bit;
    _Atomic(enum component_state) state;
    _Atomic(pthread_t) starter;
    const char *why_not;
    pthread_mutex_t init_lock;
};

static inline bool component_is_deferred(const struct component *component) {
    return component->hooks.flush || component->hooks.finalize;
}

tmr_status registry_add(const tmr_component *given);

/* For the core's own, whose names begin with "tmr." and are never suggested. NULL on failure. */
struct component *registry_add_hidden(const tmr_component *hooks);

/* NULL if there is none. */
struct component *registry_find(struct word name);
struct component *registry_at(size_t index);

const char *registry_nearest_name(struct word name);

/* Runs `init` if nobody has. It is STARTING afterwards only when called from that very hook. */
enum component_state component_start(struct component *component);

/* Those whose `init` this thread is in. */
uint64_t components_starting_here(void);

uint64_t components_with_finalize(void);

/* These need the output lock, and each begins by flushing all. */
void components_flush(void);
void components_reset(void);
void components_finalize(uint64_t left);

/* In the child of a fork. Gives the components that cannot go on there. */
uint64_t components_after_fork(void);

#endif
