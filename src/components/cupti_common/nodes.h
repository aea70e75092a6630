/* Finds and describes the node for a piece of GPU work. Thread-safe. */
#ifndef TMR_COMPONENTS_CUPTI_COMMON_NODES_H
#define TMR_COMPONENTS_CUPTI_COMMON_NODES_H

#include "gpu/cuda/records.h"

/* Below the region that launched it. NULL if memory runs out. */
tmr_node *gpu_node_for(tmr_node *region, const struct gpu_record *record);

/* After a reset, which clears the nodes' attributes. */
void gpu_nodes_forget(void);

#endif
