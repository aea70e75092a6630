/* Follows graphs from their capture to their launch. Thread-safe.
 *
 * A program launches an executable graph, which it has instantiated from a graph and may update
 * from others. Records name the executable's nodes, so each of those must get the capture of the
 * node whose work it does. */
#ifndef TMR_GPU_CUDA_GRAPHS_H
#define TMR_GPU_CUDA_GRAPHS_H

#include "gpu/backend.h"
#include "gpu/cuda/library.h"

/* From the resource callbacks. */
void graphs_on_node_captured(CUgraphNode node);
void graphs_on_node_cloned(CUgraphNode clone, CUgraphNode original);
void graphs_on_node_destroyed(CUgraphNode node);
void graphs_on_executable_destroyed(CUgraphExec handle);

/* For a CALL_CHANGE_GRAPH, on entry and on exit. */
void graphs_on_change(const CUpti_CallbackData *data);

/* An executable that was instantiated out of our sight counts as having no bodies, since CUPTI
 * traces those like its other nodes. */
struct graph_facts graphs_describe_launch(const struct gpu_call *call);

#endif
