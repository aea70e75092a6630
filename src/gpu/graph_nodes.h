/* The region that was open when each node of a graph was captured. Thread-safe.
 *
 * Nodes go by the ids that records carry, and times are by the records' clock. */
#ifndef TMR_GPU_GRAPH_NODES_H
#define TMR_GPU_GRAPH_NODES_H

#include <stdbool.h>
#include <tmr/component.h>

#define GRAPH_NOW UINT64_MAX

/* For a new node. The region may be NULL. */
void graph_node_captured(uint64_t id, tmr_node *region);

/* The node has taken on another's work, for the launches from this time on. False if that changes
 * nothing. */
bool graph_node_recaptured(uint64_t id, tmr_node *region, uint64_t time);

void graph_node_destroyed(uint64_t id);

/* For a launch at this time. NULL if it was captured outside any region, or not in our sight. */
tmr_node *graph_node_region(uint64_t id, uint64_t time);

/* The graphs that a conditional node may run. The array is the driver's, and lasts with the node.
 */
struct graph_bodies {
    const void *graphs;
    size_t count;
};

void graph_node_set_bodies(uint64_t id, struct graph_bodies bodies);
struct graph_bodies graph_node_bodies(uint64_t id);

/* When there is much to forget, flush the records, and then forget what only they needed. */
bool graph_nodes_are_many(void);
void graph_nodes_forget_old(void);

#endif
