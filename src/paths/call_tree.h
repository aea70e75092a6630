/* The nodes of functions and lines, below regions. Thread-safe.
 *
 * When no more nodes can be made, each of these gives the last node that it came to. */
#ifndef TMR_PATHS_CALL_TREE_H
#define TMR_PATHS_CALL_TREE_H

#include "paths/outline.h"

#include <tmr/component.h>

enum path_end {
    ENDS_IN_SAMPLE, /* which goes to an overflow node if there is no room */
    ENDS_IN_FUNCTION,
    ENDS_IN_LINE
};

tmr_node *call_tree_place(tmr_node *parent, const struct outline *outline, enum path_end end);

/* Repeats below the parent the functions and the line that lead to `original`, but for those that
 * lead to the parent too. */
tmr_node *call_tree_repeat(tmr_node *parent, const tmr_node *original);

/* The region that a function or a line is in. Any other node is given back. */
tmr_node *call_tree_region_of(tmr_node *node);

/* After a reset or a fork, which take the nodes' attributes. */
void call_tree_forget(void);

/* Counts those. A node that was found in an earlier epoch must be found again. */
uint32_t call_tree_epoch(void);

#endif
