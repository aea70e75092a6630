/* Lists a graph's nodes in the order in which an update pairs them with another graph's. */
#ifndef TMR_GPU_CUDA_GRAPH_WALK_H
#define TMR_GPU_CUDA_GRAPH_WALK_H

#include "gpu/cuda/library.h"

/* CUPTI's id, which records carry too; 0 for NULL. */
uint64_t graph_node_id(CUgraphNode node);

struct walked_node {
    uint64_t id;
    size_t nested;     /* how many of the nodes after it are of its child graph or its bodies */
    bool gives_record; /* in every launch, unless it is disabled */
};

/* All zeros is empty. */
struct graph_walk {
    struct walked_node *nodes;
    size_t count;
    bool has_bodies;
    bool failed;
};

/* Calls the driver, so not from a resource callback. Free the nodes afterwards. */
struct graph_walk graph_walk(CUgraph graph);

/* The id of the node that runs before all others, if there is one and it gives a record; or 0. */
uint64_t graph_opening_node(CUgraph graph);

#endif
