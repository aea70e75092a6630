/* All that a sweep needs of a back end. An error is the vendor's code, and 0 is none. */
#ifndef TMR_GPU_RIG_H
#define TMR_GPU_RIG_H

#include "support/buffer.h"

#include <tmr/sweep.h>

/* One sweep's use of the current context. */
struct rig;

struct rig_facts {
    char device[256];
    const char *kernel; /* NULL if it is not known */
    uint32_t most_blocks, most_threads;
    uint32_t resident_threads; /* that the whole device holds at once */
};

struct rig_operations {
    /* The current context's device; -1 if there is none. */
    int (*current_device)(void);

    /* Through the sweep's launcher, if it has one. */
    int (*launch)(const tmr_sweep *sweep, tmr_launch_shape shape);

    /* Waits for the current context. False, with no wait, if that would break a capture. */
    bool (*wait)(const tmr_sweep *sweep);

    const char *(*error_name)(int error);

    /* NULL, with why not, if no search can be made. */
    struct rig *(*open)(const tmr_sweep *sweep, const char **why_not);
    void (*close)(struct rig *rig);

    /* Those of a launcher's kernel are known after its first launch, if the back end can attach. */
    void (*learn_facts)(const struct rig *rig, struct rig_facts *facts);

    /* Gives NULL, or why not. Needs no memory if the sweep has its own reset. */
    const char *(*save)(struct rig *rig);
    bool (*restore)(struct rig *rig);

    /* Launches once and waits. *faulted says that an error came from running, not from starting. */
    int (*time)(struct rig *rig, tmr_launch_shape shape, double *milliseconds, bool *faulted);

    /* Adds name=value pairs, each followed by a space. */
    void (*add_features)(const struct rig *rig, tmr_launch_shape shape, struct buffer *text);
};

#endif
