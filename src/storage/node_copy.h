/* Reading a node while its thread runs on: the reader tries again until it has a copy that no write
 * overlapped. */
#ifndef TMR_STORAGE_NODE_COPY_H
#define TMR_STORAGE_NODE_COPY_H

#include "storage/cells.h"

/* All that a node has of one metric. */
struct copied_metric {
    struct copied_metric *next;
    struct reading reading;
    struct buffer buckets; /* of `struct bucket`, in no order */
};

/* One is used for node after node. */
struct node_copy {
    uint64_t laps;
    struct copied_metric *first; /* of those that the node has */
    struct copied_metric *by_number;
    size_t metric_count; /* metrics that are newer than the copy are passed over */
};

/* False if memory runs out. */
bool node_copy_init(struct node_copy *copy);
void node_copy_release(struct node_copy *copy);
void node_copy_clear(struct node_copy *copy);

/* Adds one value, or a total. */
void node_copy_add(struct node_copy *copy, const struct reading *reading);

/* Replaces the copy with what the node's own thread has written. A reader that is not `patient`
 * does not wait for a write to end. False if one went on: a lap may then lack its values. */
bool node_read_own(const tmr_node *node, struct node_copy *copy, bool patient);

/* Those that its own thread has ended. */
uint64_t node_laps(const tmr_node *node);

/* Whether no lap has ended or begun since the node had this many, and this open one or NULL. If so,
 * all that was read of the open lap before this call is true. */
bool node_is_still(const tmr_node *node, const struct frame *running, uint64_t laps);

/* Adds what other threads wrote, with the notes copied into `arena`. False if memory runs out. */
bool node_read_shared(const tmr_node *node, struct node_copy *copy, struct note **notes,
                      struct arena *arena);

#endif
