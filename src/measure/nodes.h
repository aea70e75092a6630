/* Making nodes, within the limits of the settings. Past them, these give an overflow node and warn.
 * They give NULL if memory runs out. */
#ifndef TMR_MEASURE_NODES_H
#define TMR_MEASURE_NODES_H

#include "storage/tree.h"

tmr_node *node_for_label(tmr_node *parent, const char *interned_kind, const char *label);

/* See node_mirror(). */
tmr_node *node_for_adoption(tmr_node *anchor, const tmr_node *adopter);

#endif
