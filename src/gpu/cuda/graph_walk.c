/* The driver pairs the nodes that nothing depends on by their order of creation, and all others by
 * their place among the dependencies of a pair. */
#include "gpu/cuda/graph_walk.h"

#include "gpu/graph_nodes.h"
#include "support/index.h"

#include <stdlib.h>

uint64_t graph_node_id(CUgraphNode node) {
    uint64_t id = 0;
    return node && cuda.cuptiGetGraphNodeId(node, &id) == CUPTI_SUCCESS ? id : 0;
}

/* One graph's own nodes, without those of the graphs inside it. */
struct level {
    size_t size;
    CUgraphNode *scratch;
    CUgraphEdgeData *edges; /* unused, but without them the driver refuses edges that have data */
    CUgraphNode *ordered;
    size_t ordered_count;
    struct index seen;
};

static bool is_same(const void *node, const void *other) {
    return node == other;
}

static bool append_once(struct level *level, CUgraphNode node) {
    if (index_find(&level->seen, hash_pointer(node), is_same, node))
        return true;
    if (level->ordered_count == level->size)
        return false;
    level->ordered[level->ordered_count++] = node;
    return index_add(&level->seen, node, hash_pointer);
}

static bool append_last_nodes(struct level *level, CUgraph graph) {
    size_t count = level->size;
    bool fine = cuda.cuGraphGetNodes(graph, level->scratch, &count) == CUDA_SUCCESS;
    for (size_t i = 0; fine && i < count; i++) {
        size_t dependents = 0;
        fine = cuda.cuGraphNodeGetDependentNodes_v2(level->scratch[i], NULL, NULL, &dependents) ==
                   CUDA_SUCCESS &&
               (dependents > 0 || append_once(level, level->scratch[i]));
    }
    return fine;
}

static bool append_dependencies(struct level *level, CUgraphNode node) {
    size_t count = 0; /* asked first, since the driver would clear all the room that it is given */
    bool fine = cuda.cuGraphNodeGetDependencies_v2(node, NULL, NULL, &count) == CUDA_SUCCESS &&
                count <= level->size &&
                (count == 0 || cuda.cuGraphNodeGetDependencies_v2(
                                   node, level->scratch, level->edges, &count) == CUDA_SUCCESS);
    for (size_t i = 0; fine && i < count; i++)
        fine = append_once(level, level->scratch[i]);
    return fine;
}

static bool put_in_order(struct level *level, CUgraph graph) {
    if (cuda.cuGraphGetNodes(graph, NULL, &level->size) != CUDA_SUCCESS)
        return false;
    if (level->size == 0)
        return true;
    level->scratch = calloc(level->size, sizeof(CUgraphNode));
    level->edges = calloc(level->size, sizeof(CUgraphEdgeData));
    level->ordered = calloc(level->size, sizeof(CUgraphNode));
    bool fine = level->scratch && level->edges && level->ordered && append_last_nodes(level, graph);
    for (size_t i = 0; fine && i < level->ordered_count; i++)
        fine = append_dependencies(level, level->ordered[i]);
    return fine;
}

static CUgraphNodeType type_of(CUgraphNode node) {
    CUgraphNodeType type;
    return cuda.cuGraphNodeGetType(node, &type) == CUDA_SUCCESS ? type : CU_GRAPH_NODE_TYPE_EMPTY;
}

/* A copy may rightly have no record: one within the host, say. */
static bool always_gives_record(CUgraphNodeType type) {
    return type == CU_GRAPH_NODE_TYPE_KERNEL || type == CU_GRAPH_NODE_TYPE_MEMSET;
}

static bool add_graph(struct graph_walk *walk, CUgraph graph, bool is_body);

static bool add_node(struct graph_walk *walk, CUgraphNode node, bool in_body) {
    size_t place = walk->count;
    struct walked_node *nodes = reallocarray(walk->nodes, place + 1, sizeof *nodes);
    if (!nodes)
        return false;
    CUgraphNodeType type = type_of(node);
    nodes[place] =
        (struct walked_node){graph_node_id(node), 0, !in_body && always_gives_record(type)};
    walk->nodes = nodes;
    walk->count++;

    bool fine = true;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH) {
        CUgraph child;
        fine = cuda.cuGraphChildGraphNodeGetGraph(node, &child) == CUDA_SUCCESS &&
               add_graph(walk, child, in_body);
    } else if (type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
        struct graph_bodies bodies = graph_node_bodies(nodes[place].id);
        walk->has_bodies = true;
        for (size_t i = 0; fine && i < bodies.count; i++)
            fine = add_graph(walk, ((const CUgraph *)bodies.graphs)[i], true);
    }
    walk->nodes[place].nested = walk->count - place - 1;
    return fine;
}

static bool add_graph(struct graph_walk *walk, CUgraph graph, bool is_body) {
    struct level level = {0};
    bool fine = put_in_order(&level, graph);
    for (size_t i = 0; fine && i < level.ordered_count; i++)
        fine = add_node(walk, level.ordered[i], is_body);
    free(level.scratch);
    free(level.edges);
    free(level.ordered);
    index_release(&level.seen);
    return fine;
}

struct graph_walk graph_walk(CUgraph graph) {
    struct graph_walk walk = {0};
    walk.failed = !cuda.has_graphs || !add_graph(&walk, graph, false);
    return walk;
}

uint64_t graph_opening_node(CUgraph graph) {
    CUgraphNode roots[2];
    size_t count = COUNT_OF(roots);
    bool is_single = cuda.cuGraphGetRootNodes(graph, roots, &count) == CUDA_SUCCESS && count == 1;
    return is_single && always_gives_record(type_of(roots[0])) ? graph_node_id(roots[0]) : 0;
}
