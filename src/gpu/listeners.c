#include "gpu/listeners.h"

#include "support/locks.h"

/* Only for changing the list: it is whole at every moment. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

_Atomic(struct gpu_listener *) gpu_listeners;

/* The link that points to the listener, or would. */
static _Atomic(struct gpu_listener *) *link_to(const struct gpu_listener *listener) {
    _Atomic(struct gpu_listener *) *link = &gpu_listeners;
    for (struct gpu_listener *each;
         (each = *link) && each != listener && each->priority <= listener->priority;)
        link = &each->next;
    return link;
}

void gpu_listen(struct gpu_listener *listener) {
    HOLD_MUTEX(&lock);
    _Atomic(struct gpu_listener *) *link = link_to(listener);
    if (*link != listener) {
        listener->next = *link;
        *link = listener;
    }
}

void gpu_stop_listening(struct gpu_listener *listener) {
    HOLD_MUTEX(&lock);
    _Atomic(struct gpu_listener *) *link = link_to(listener);
    if (*link == listener)
        *link = listener->next;
}
