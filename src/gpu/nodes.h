/* The one owner of the nodes of kernels, copies and memsets: it finds them, gives them their
 * attributes, and counts each lap once, however many components measure it. Thread-safe. */
#ifndef TMR_GPU_NODES_H
#define TMR_GPU_NODES_H

#include "gpu/records.h"

/* For a component that measures a kernel around its call: its node, below the region. NULL if
 * the region is. */
tmr_node *gpu_node_of_kernel(tmr_node *region, const tmr_kernel *kernel);

/* For the same, as the call returns: counts the lap now, unless its record will. */
void gpu_node_count_call(tmr_node *node);

/* ---- For the tracer ---- */

/* Whether the call that this thread is entering will be counted by its record. */
void gpu_nodes_expect_record(bool is_expected);

/* Gives the node, below the launch's region. If memory runs out, flags that and gives NULL. */
tmr_node *gpu_node_count_record(tmr_node *region, const struct gpu_record *record);

/* After a reset, which clears the nodes' attributes. */
void gpu_nodes_forget(void);

#endif
