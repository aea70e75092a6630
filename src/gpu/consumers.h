/* Consumers are told of each traced launch, and later of its records. There may be any number, and
 * the tracer knows none of them.
 *
 * A launch is a call that gave the GPU work. It carries a few scratch bytes for each consumer, from
 * the launching thread to wherever its records arrive. */
#ifndef TMR_GPU_CONSUMERS_H
#define TMR_GPU_CONSUMERS_H

#include "gpu/records.h"
#include "support/compiler.h"

#include <alloca.h>

struct launch {
    uint64_t correlation;
    uint64_t entered;            /* by the records' clock */
    uint64_t entered_by_regions; /* the same moment, by the clock that regions use */
    tmr_node
        *region; /* below which its records get nodes; NULL if no consumer has asked for that */
    enum gpu_call_kind kind;
    uint32_t context_id;
    uint32_t window;  /* see windows.h */
    bool has_records; /* before the one in hand */

    /* The rest is the tracer's own. */
    bool own;
    bool awaited; /* no record has come yet */
    bool may_have_no_record;
    bool is_spoilt; /* its kernels' records may be false */
    uint8_t age;
    uint32_t records_due;       /* for all that is known */
    uint32_t graph_with_bodies; /* if it is traced */
    uint64_t replay_duration;
    size_t size; /* with the scratch bytes, which follow */
};

/* Any hook may be NULL. */
struct trace_consumer {
    /* Aligned to 8 bytes, and zeros at first. Launches of a graph whose scratch bytes are equal may
     * stand in for each other, so leave padding as it is. */
    size_t scratch_size;
    size_t incidental_size; /* of the last scratch bytes, in which such launches may differ */
    bool outlasts_reset;    /* or else tracer_reset() clears its scratch bytes */
    bool wants_strays;      /* records whose call is unknown get nodes, below "(unplaced)" */
    bool takes_windows;     /* it can do without the launches outside them; see windows.h */

    /* On the launching thread. Gives the launch's region, from tmr_locate_work(), if its records
     * are to have nodes. A launch is withdrawn if it fails or is captured. */
    tmr_node *(*describe)(const struct gpu_call *call, void *scratch);
    void (*withdrawn)(const struct launch *launch, const void *scratch);

    /* On any thread. `launch` and `scratch` are NULL if the call is unknown, and `scratch` alone if
     * the consumer joined after it. */
    void (*completed)(const struct launch *launch, const void *scratch,
                      const struct gpu_record *record);
    void (*dropped)(size_t count);

    /* With the launches locked: no record has come and none will; some of its records may be among
     * those dropped, or be taken for another launch's. */
    void (*lost)(const struct launch *launch, const void *scratch);
    void (*doubtful)(const struct launch *launch, const void *scratch);

    /* The list's own. */
    _Atomic(struct trace_consumer *) next;
    size_t offset;
};

/* The consumer must last for ever, and may join more than once. It hears nothing until someone
 * starts the tracer. */
void consumers_join(struct trace_consumer *consumer);

/* ---- For the tracer ---- */

extern _Atomic size_t launch_size;

/* Declares a pointer to a launch, with scratch bytes for all who have joined so far. Only its size
 * is set. It lasts until the function returns. */
#define ROOM_FOR_LAUNCH(name)                                                                      \
    size_t name##_bytes = load_acquire(&launch_size);                                              \
    struct launch *name = alloca(name##_bytes);                                                    \
    (name)->size = name##_bytes

/* As much as fits. */
void launch_copy(struct launch *to, const struct launch *from);

/* Whether all consumers have described the two alike. */
bool launches_are_alike(const struct launch *launch, const struct launch *other);

/* Takes away its region, and the scratch bytes that do not outlast a reset. */
void launch_reset(struct launch *launch);

bool consumers_want_strays(void);
bool consumers_take_windows(void);

/* Each calls one hook of all consumers. */
void tell_describe(struct launch *launch, const struct gpu_call *call);
void tell_withdrawn(const struct launch *launch);
void tell_completed(const struct launch *launch, const struct gpu_record *record);
void tell_dropped(size_t count);
void tell_lost(const struct launch *launch);
void tell_doubtful(const struct launch *launch);

#endif
