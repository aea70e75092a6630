/* What it takes to sweep a launch of the program's own: making it again with another shape, and
 * seeing what it leaves in memory. All of these are for the thread that is entering the call. */
#ifndef TMR_GPU_REPEATS_H
#define TMR_GPU_REPEATS_H

#include "gpu/calls.h"

#include <tmr/sweep.h>

struct memory_span {
    uint64_t address, bytes;
};

static inline struct memory_span part_of(struct memory_span span, uint64_t from, uint64_t most) {
    return (struct memory_span){span.address + from,
                                span.bytes - from < most ? span.bytes - from : most};
}

/* Each span is digested in chunks of this size, of which its last may be shorter. */
enum {
    CHUNK_BYTES = 1 << 16
};

static inline uint64_t chunks_in(struct memory_span span) {
    return (span.bytes + CHUNK_BYTES - 1) / CHUNK_BYTES;
}

struct launch_facts {
    void *stream; /* as `launch` uses it */
    bool has_shared_memory;
};

struct repeat_operations {
    /* Before the others. The copies that they make from within a launch are recorded as that
     * launch's, and must be held back. */
    void (*expect_own_records)(void);

    /* False for a captured launch, and one whose blocks must run together or in clusters. */
    bool (*is_plain)(const struct gpu_call *call);

    /* Those that a search needs. */
    void (*load_libraries)(void);

    /* Loads the kernel's module, if need be. */
    struct launch_facts (*learn_facts)(const struct gpu_call *call);

    /* In the kernel's module. False if it has none of that name. */
    bool (*find_variable)(const struct gpu_call *call, const char *name, struct memory_span *span);

    /* Whether the test holds for each word of the arguments that is an address which the kernel
     * could use. */
    bool (*pointers_pass)(const struct gpu_call *call,
                          bool (*test)(void *context, uint64_t address), void *context);

    /* Waits a while for all contexts. False if one is still busy. */
    bool (*settle)(void);

    /* Between these, kernels are not traced, which would slow some shapes more than others. */
    void (*pause_tracing)(bool begin);

    /* Gives the vendor's error, or 0. */
    int (*launch)(const struct gpu_call *call, tmr_launch_shape shape);

    bool (*read)(struct memory_span span, void *to);

    /* A digester gives a number for each chunk, which changes if any of its bytes does. It
     * allocates, so open it before memory is saved. It keeps the spans. NULL if that fails. */
    struct digester *(*open_digester)(const struct memory_span *spans, size_t count);
    bool (*digest)(struct digester *digester, uint64_t *digests);
    void (*close_digester)(struct digester *digester);
};

#endif
