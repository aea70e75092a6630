#include "gpu/cuda/graphs.h"

#include "gpu/cuda/graph_walk.h"
#include "gpu/graph_nodes.h"
#include "gpu/windows.h"
#include "paths/gpu_caller.h"
#include "support/aging_map.h"
#include "support/index.h"
#include "support/locks.h"

#include <stdlib.h>

/* One node of an executable. */
struct member {
    struct walked_node source; /* in the graph that it was instantiated from */
    uint64_t id;
    bool disabled;
};

struct executable {
    uint64_t id;
    struct member *members; /* in the order of a walk */
    size_t count;
    size_t certain_records; /* in each launch */
    uint64_t opening_node;
    uint32_t revision;
    bool has_bodies, destroyed;
};

/* Never held across a call to CUDA. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct aging_map executables = {.item_size = sizeof(struct executable)};

static uint32_t executable_id(CUgraphExec handle) {
    uint32_t id = 0;
    bool known = handle && cuda.cuptiGetGraphExecId &&
                 cuda.cuptiGetGraphExecId(handle, &id) == CUPTI_SUCCESS;
    return known ? id : 0;
}

static struct member *member_from(const struct executable *executable, uint64_t source) {
    for (size_t i = 0; executable && i < executable->count; i++)
        if (executable->members[i].source.id == source)
            return &executable->members[i];
    return NULL;
}

/* ---- Instantiation ---- */

/* The driver clones each node, and then moves those of inner graphs into the outermost, where they
 * get new ids with no callback. So a clone is asked for its id at the last moment. */
struct clone {
    uint64_t source;
    CUgraphNode handle; /* NULL once the id is known */
    uint64_t id;
};

static THREAD_LOCAL struct instantiation {
    bool is_running;
    struct clone *clones;
    size_t count;
} instantiation;

void graphs_on_node_captured(CUgraphNode node) {
    graph_node_captured(graph_node_id(node),
                        gpu_caller_in(tmr_locate_work(NULL, NULL), NO_CALL_ID));
}

void graphs_on_node_cloned(CUgraphNode clone, CUgraphNode original) {
    uint64_t source = graph_node_id(original);
    struct clone *clones =
        instantiation.is_running
            ? reallocarray(instantiation.clones, instantiation.count + 1, sizeof *clones)
            : NULL;
    if (clones) {
        clones[instantiation.count++] = (struct clone){source, clone};
        instantiation.clones = clones;
    } else {
        graph_node_captured(graph_node_id(clone), graph_node_region(source, GRAPH_NOW));
    }
}

/* A clone that the driver replaces, a memset by a kernel say, hands its id on. */
void graphs_on_node_destroyed(CUgraphNode node) {
    uint64_t id = graph_node_id(node);
    graph_node_destroyed(id);
    for (size_t i = 0; i < instantiation.count; i++) {
        struct clone *clone = &instantiation.clones[i];
        if (clone->handle == node)
            *clone = (struct clone){clone->source, NULL, id};
    }
}

static int by_source(const void *a, const void *b) {
    uint64_t first = ((const struct clone *)a)->source;
    uint64_t second = ((const struct clone *)b)->source;
    return (first > second) - (first < second);
}

/* Needs the clones sorted. 0 if there is none. */
static uint64_t clone_of(uint64_t source) {
    const struct clone *clone = instantiation.count > 0
                                    ? bsearch(&(struct clone){source}, instantiation.clones,
                                              instantiation.count, sizeof *clone, by_source)
                                    : NULL;
    return clone ? clone->id : 0;
}

static bool is_alive(void *executable) {
    return !((const struct executable *)executable)->destroyed;
}

static void add_executable(uint32_t id, CUgraph source, const struct graph_walk *walk) {
    struct executable executable = {id, calloc(walk->count + 1, sizeof(struct member)), walk->count,
                                    .has_bodies = walk->has_bodies};
    if (!executable.members)
        return;
    for (size_t i = 0; i < walk->count; i++) {
        executable.members[i] = (struct member){walk->nodes[i], clone_of(walk->nodes[i].id)};
        executable.certain_records += walk->nodes[i].gives_record;
    }
    executable.opening_node = walk->has_bodies ? clone_of(graph_opening_node(source)) : 0;
    HOLD_MUTEX(&lock);
    if (load_relaxed(&executables.full))
        aging_map_age(&executables, is_alive, NULL);
    if (!aging_map_put(&executables, &executable, sizeof executable))
        free(executable.members);
}

static void on_instantiated(const CUpti_CallbackData *data) {
    const cuGraphInstantiateWithFlags_params *in = data->functionParams;
    for (size_t i = 0; i < instantiation.count; i++) {
        struct clone *clone = &instantiation.clones[i];
        if (clone->handle)
            clone->id = graph_node_id(clone->handle);
        graph_node_captured(clone->id, graph_node_region(clone->source, GRAPH_NOW));
    }
    if (instantiation.count > 0)
        qsort(instantiation.clones, instantiation.count, sizeof(struct clone), by_source);
    uint32_t id = in->phGraphExec ? executable_id(*in->phGraphExec) : 0;
    struct graph_walk walk = id ? graph_walk(in->hGraph) : (struct graph_walk){.failed = true};
    if (!walk.failed)
        add_executable(id, in->hGraph, &walk);
    free(walk.nodes);
}

void graphs_on_executable_destroyed(CUgraphExec handle) {
    uint32_t id = executable_id(handle);
    HOLD_MUTEX(&lock);
    struct executable *executable = aging_map_find(&executables, id);
    if (!executable)
        return;
    for (size_t i = 0; i < executable->count; i++)
        graph_node_destroyed(executable->members[i].id);
    free(executable->members);
    *executable = (struct executable){id, .destroyed = true};
}

/* ---- Changes ---- */

/* Where the nodes cannot be paired, no capture is better than a wrong one. */
static void recapture(struct executable *executable, const struct member *members, size_t count,
                      const struct graph_walk *walk, uint64_t now) {
    bool are_paired = !walk->failed && walk->count == count;
    bool changed = false;
    for (size_t i = 0; i < count; i++) {
        tmr_node *region = are_paired ? graph_node_region(walk->nodes[i].id, GRAPH_NOW) : NULL;
        changed |= graph_node_recaptured(members[i].id, region, now);
    }
    executable->revision += changed;
}

/* All the executable's work, or that of one of its child graphs, is now that of this graph. */
static void update(CUgraphExec handle, CUgraphNode child_node, CUgraph graph) {
    uint32_t id = executable_id(handle);
    uint64_t child_id = graph_node_id(child_node);
    struct graph_walk walk = graph_walk(graph);
    uint64_t now = cupti_now();
    HOLD_MUTEX(&lock);
    struct executable *executable = aging_map_find(&executables, id);
    const struct member *child = child_node ? member_from(executable, child_id) : NULL;
    if (child)
        recapture(executable, child + 1, child->source.nested, &walk, now);
    else if (executable && !child_node)
        recapture(executable, executable->members, executable->count, &walk, now);
    free(walk.nodes);
}

static void on_updated(const CUpti_CallbackData *data) {
    const cuGraphExecUpdate_v2_params *in = data->functionParams;
    update(in->hGraphExec, NULL, in->hGraph);
}

static void on_child_set(const CUpti_CallbackData *data) {
    const cuGraphExecChildGraphNodeSetParams_params *in = data->functionParams;
    update(in->hGraphExec, in->hNode, in->childGraph);
}

static void on_node_set(const CUpti_CallbackData *data) {
    const cuGraphExecNodeSetParams_params *in = data->functionParams;
    if (in->nodeParams->type == CU_GRAPH_NODE_TYPE_GRAPH)
        update(in->hGraphExec, in->hNode, in->nodeParams->graph.graph);
}

static void on_node_switched(const CUpti_CallbackData *data) {
    const cuGraphNodeSetEnabled_params *in = data->functionParams;
    uint32_t id = executable_id(in->hGraphExec);
    uint64_t source = graph_node_id(in->hNode);
    HOLD_MUTEX(&lock);
    struct executable *executable = aging_map_find(&executables, id);
    struct member *member = member_from(executable, source);
    if (!member || member->disabled == !in->isEnabled)
        return;
    member->disabled = !in->isEnabled;
    if (member->disabled)
        executable->certain_records -= member->source.gives_record;
    else
        executable->certain_records += member->source.gives_record;
    if (member->id == executable->opening_node)
        executable->opening_node = 0;
}

/* Only this call tells which graphs are a conditional node's bodies. */
static void on_node_added(const CUpti_CallbackData *data) {
    const cuGraphAddNode_params *first_version = data->functionParams;
    const cuGraphAddNode_v2_params *in = data->functionParams;
    const CUgraphNodeParams *node =
        strstr(data->functionName, "_v") ? in->nodeParams : first_version->nodeParams;
    if (node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL)
        graph_node_set_bodies(
            graph_node_id(*in->phGraphNode),
            (struct graph_bodies){node->conditional.phGraph_out, node->conditional.size});
}

void graphs_on_change(const CUpti_CallbackData *data) {
    static const struct change {
        const char
            *prefix; /* of the function's name; its variants begin with the same parameters */
        void (*follow)(const CUpti_CallbackData *data);
    } changes[] = {{"cuGraphInstantiate", on_instantiated},
                   {"cuGraphExecUpdate", on_updated},
                   {"cuGraphExecChildGraphNodeSetParams", on_child_set},
                   {"cuGraphExecNodeSetParams", on_node_set},
                   {"cuGraphNodeSetEnabled", on_node_switched},
                   {"cuGraphAddNode", on_node_added},
                   {"", NULL}};
    const struct change *change = changes;
    while (strncmp(data->functionName, change->prefix, strlen(change->prefix)) != 0)
        change++;
    bool entering = data->callbackSite == CUPTI_API_ENTER;
    if (entering)
        windows_hold_open(); /* CUPTI prepares a conditional node's bodies only while it records */
    else
        windows_let_go();
    if (!entering && change->follow && *(const CUresult *)data->functionReturnValue == CUDA_SUCCESS)
        change->follow(data);
    free(instantiation.clones);
    instantiation = (struct instantiation){entering && change->follow == on_instantiated};
}

/* ---- Launches ---- */

struct graph_facts graphs_describe_launch(const struct gpu_call *call) {
    const cuGraphLaunch_params *in = call->arguments;
    uint32_t id = executable_id(in->hGraph);
    HOLD_MUTEX(&lock);
    const struct executable *executable = aging_map_find(&executables, id);
    if (!executable)
        return (struct graph_facts){id, .least_records = 1};
    return (struct graph_facts){id, executable->revision, (uint32_t)executable->certain_records,
                                executable->has_bodies, executable->opening_node};
}
