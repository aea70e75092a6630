#include "gpu/consumers.h"

#include "support/locks.h"

#include <string.h>

/* In the order of joining, which is that of their scratch bytes. The list only grows. */
static _Atomic(struct trace_consumer *) consumers;
static _Atomic bool strays_are_wanted, windows_are_refused;

_Atomic size_t launch_size = sizeof(struct launch);

#define FOR_EACH_CONSUMER(each)                                                                    \
    for (struct trace_consumer *each = load_acquire(&consumers); each;                             \
         (each) = load_acquire(&(each)->next))

void consumers_join(struct trace_consumer *consumer) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static _Atomic(struct trace_consumer *) *end = &consumers;
    HOLD_MUTEX(&lock);
    if (consumer->offset)
        return;
    consumer->offset = launch_size;
    *end = consumer;
    end = &consumer->next;
    launch_size += (consumer->scratch_size + 7) / 8 * 8;
    strays_are_wanted = strays_are_wanted || consumer->wants_strays;
    windows_are_refused = windows_are_refused || !consumer->takes_windows;
}

bool consumers_take_windows(void) {
    return !load_relaxed(&windows_are_refused);
}

bool consumers_want_strays(void) {
    return strays_are_wanted;
}

/* ---- A launch's bytes ---- */

static void *scratch_of(const struct launch *launch, const struct trace_consumer *consumer) {
    bool has_room = launch && consumer->offset + consumer->scratch_size <= launch->size;
    return has_room ? (char *)launch + consumer->offset : NULL;
}

void launch_copy(struct launch *to, const struct launch *from) {
    size_t size = from->size < to->size ? from->size : to->size;
    memcpy(to, from, size);
    to->size = size;
}

bool launches_are_alike(const struct launch *launch, const struct launch *other) {
    if (launch->region != other->region || launch->size != other->size)
        return false;
    FOR_EACH_CONSUMER(each) {
        const void *scratch = scratch_of(launch, each);
        if (scratch && memcmp(scratch, scratch_of(other, each),
                              each->scratch_size - each->incidental_size) != 0)
            return false;
    }
    return true;
}

void launch_reset(struct launch *launch) {
    launch->region = NULL;
    FOR_EACH_CONSUMER(each) {
        void *scratch = scratch_of(launch, each);
        if (scratch && !each->outlasts_reset)
            memset(scratch, 0, each->scratch_size);
    }
}

/* ---- Hooks ---- */

void tell_describe(struct launch *launch, const struct gpu_call *call) {
    FOR_EACH_CONSUMER(each) {
        void *scratch = scratch_of(launch, each);
        tmr_node *region = scratch && each->describe ? each->describe(call, scratch) : NULL;
        if (region)
            launch->region = region;
    }
}

void tell_completed(const struct launch *launch, const struct gpu_record *record) {
    FOR_EACH_CONSUMER(each) {
        if (each->completed)
            each->completed(launch, scratch_of(launch, each), record);
    }
}

void tell_dropped(size_t count) {
    FOR_EACH_CONSUMER(each) {
        if (each->dropped)
            each->dropped(count);
    }
}

#define TELL_THOSE_WHO_SAW(launch, hook)                                                           \
    FOR_EACH_CONSUMER(each) {                                                                      \
        if (each->hook && scratch_of(launch, each))                                                \
            each->hook(launch, scratch_of(launch, each));                                          \
    }

void tell_withdrawn(const struct launch *launch) {
    TELL_THOSE_WHO_SAW(launch, withdrawn)
}

void tell_lost(const struct launch *launch) {
    TELL_THOSE_WHO_SAW(launch, lost)
}

void tell_doubtful(const struct launch *launch) {
    TELL_THOSE_WHO_SAW(launch, doubtful)
}
