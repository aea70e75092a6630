/* Puts samples into the tree, below their kernels. Not thread-safe. */
#ifndef TMR_COMPONENTS_CUPTI_PC_SAMPLING_RECORDING_H
#define TMR_COMPONENTS_CUPTI_PC_SAMPLING_RECORDING_H

#include <stdbool.h>
#include <tmr/component.h>

/* Before all else. False if a metric's name is taken. */
bool recording_init(void);

/* Those whose kernels' records are still to come wait, unless this is the last time. */
void record_samples(bool is_last_time);

/* Some of the node's work has no samples. */
void record_missing_samples(tmr_node *node);

#endif
