/* Follows graphs from their capture to their launch. Thread-safe.
 *
 * A program launches an executable graph, which it has instantiated from a graph and may update
 * from others. Records name the executable's nodes, so each of those must get the capture of the
 * node whose work it does. */
#ifndef TMR_GPU_CUDA_GRAPHS_H
#define TMR_GPU_CUDA_GRAPHS_H

#include "gpu/cuda/calls.h"

/* From the resource callbacks. */
void graphs_on_node_captured(CUgraphNode node);
void graphs_on_node_cloned(CUgraphNode clone, CUgraphNode original);
void graphs_on_node_destroyed(CUgraphNode node);
void graphs_on_executable_destroyed(CUgraphExec handle);

/* For a CALL_CHANGE_GRAPH, on entry and on exit. */
void graphs_on_change(const CUpti_CallbackData *data);

/* What is known of an executable at a launch. One that was instantiated out of our sight counts as
 * having no bodies, since CUPTI traces those like its other nodes. */
struct graph_facts {
    uint32_t id;       /* as in its records */
    uint32_t revision; /* counts the updates that changed a capture */
    bool gives_records;
    bool has_bodies;       /* of conditional nodes */
    uint64_t opening_node; /* see graph_opening_node() */
};

struct graph_facts graphs_describe_launch(const struct gpu_call *call);

#endif
