/* All that tmr asks of a vendor's back end.
 *
 * A back end has a folder of its own, such as gpu/cuda, and is listed in gpu/vendors. It keeps
 * gpu/state.h up to date, tells gpu/listeners.h of the program's calls, gpu/graph_nodes.h of
 * captures, gpu/modules.h of modules, and gpu/join.h of what the GPU ran. Nothing in this folder
 * names a back end. */
#ifndef TMR_GPU_BACKEND_H
#define TMR_GPU_BACKEND_H

#include "gpu/calls.h"
#include "gpu/image.h"

/* What is known of an executable graph at its launch. */
struct graph_facts {
    uint32_t id;            /* as in its records */
    uint32_t revision;      /* counts the updates that changed a capture */
    uint32_t least_records; /* that it gives for certain */
    bool has_bodies;        /* of conditional nodes; the rest matters only then */
    uint64_t opening_node;  /* runs before all others, and gives a record; or 0 */
    bool is_untraced;
    bool others_have_ended; /* the context's earlier traced launches with bodies */
};

/* A function that gives text gives NULL, or why not and what to do. */
struct gpu_backend {
    /* Begins to tell the listeners of calls, unless it does already. */
    const char *(*attach)(void);

    /* True if the GPU is not yet in use, and the back end can start anew in the child. */
    bool (*survives_fork)(void);
    void (*warn_if_never_started)(void);

    /* For gpu/modules.h. Reading lines changes the bytes. A handle is of the current context. */
    const char *(*load_image_reader)(bool with_lines);
    bool (*read_image)(const tmr_module *module, struct image *image);
    void (*read_lines)(void *bytes, size_t size, struct line_table *table);
    bool (*module_of_kernel)(void *handle, uint32_t *id);

    /* For the tracer. A flush hands over the records that are complete, without waiting for the
     * GPU. The finish waits a while, hands over all that is left, and stops recording. */
    const char *(*start_records)(void);
    void (*switch_records)(bool on); /* for the launches from now on, of any thread */
    void (*flush_records)(void);
    void (*finish_records)(void);
    uint64_t (*now)(void); /* by the records' clock; 0 if it cannot be read */

    /* Around a graph's launch. The end gives false if some of its work may go untraced. */
    struct graph_facts (*begin_graph)(const struct gpu_call *call);
    bool (*end_graph)(const struct gpu_call *call);

    /* For sweeps. */
    const struct rig_operations *rig;
    const struct repeat_operations *repeats;

    const struct sampling_operations *sampling;
};

#endif
