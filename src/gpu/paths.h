/* Compares the call paths of nodes by their labels, since they may be of different threads. */
#ifndef TMR_GPU_PATHS_H
#define TMR_GPU_PATHS_H

#include <stdbool.h>
#include <tmr/component.h>

/* Whether the node's path is the outer one's, or goes through it. */
bool path_is_around(const tmr_node *outer, const tmr_node *node);

#endif
