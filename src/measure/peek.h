/* Reading a lap that is still open, through its components' `peek` hooks. */
#ifndef TMR_MEASURE_PEEK_H
#define TMR_MEASURE_PEEK_H

#include "measure/types.h"

/* What the hooks record on the node goes here, and nowhere else. */
struct peek {
    const tmr_node *node;
    struct buffer readings; /* the caller releases it */
};

#define FOR_EACH_READING(each, peek)                                                               \
    for (struct reading *each = (void *)(peek)->readings.bytes;                                    \
         each && (char *)each < (peek)->readings.bytes + (peek)->readings.length; each++)

/* From any thread, for the lap that is open in this frame after the node has had `laps`. False if
 * it has ended meanwhile: the readings are then of no use. */
bool peek_at_lap(struct peek *peek, const struct frame *frame, uint64_t laps);

#endif
