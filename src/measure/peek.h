/* Reading a lap that is still open, through its components' `peek` hooks. */
#ifndef TMR_MEASURE_PEEK_H
#define TMR_MEASURE_PEEK_H

#include "measure/types.h"

/* What the hooks record on the frame's node goes to `take`, and nowhere else. */
struct peek {
    struct frame *frame;
    const tmr_node *node;
    void (*take)(void *context, struct frame *frame, const struct reading *reading);
    void *context;
};

/* From any thread. False if the node has changed since it had this sequence number: what was taken
 * is then of no use. */
bool peek_at_lap(struct peek *peek, uint32_t sequence);

#endif
