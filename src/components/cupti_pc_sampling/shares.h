/* Which nodes a function's samples belong to. A sample does not say which launch it belongs to, so
 * the nodes of the kernels in which the function can run share them by their GPU time. Not
 * thread-safe. */
#ifndef TMR_COMPONENTS_CUPTI_PC_SAMPLING_SHARES_H
#define TMR_COMPONENTS_CUPTI_PC_SAMPLING_SHARES_H

#include "components/cupti_pc_sampling/places.h"

/* A launch with no node only keeps its share from the others. False if memory runs out. */
bool shares_add_time(const struct kernel_name *kernel, tmr_node *node, uint64_t nanoseconds);

/* `is_estimate` says that there are others. The share is 0 for one that has had too much. */
typedef void share_taker(struct sampled_function *function, tmr_node *kernel, double share,
                         bool is_estimate);

/* Divides the function's unrecorded samples, such that all of them so far follow the time so far.
 * So it does not matter how late they come. False if none of its kernels is known to have run. */
bool shares_divide(struct sampled_function *function, share_taker *take);

void shares_visit_nodes(void (*visit)(tmr_node *kernel));

void shares_forget(void);

#endif
