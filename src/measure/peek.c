#include "measure/peek.h"

#include "measure/lap.h"
#include "storage/node_copy.h"
#include "support/racing.h"

#include <stdlib.h>

static void copy_scratch(const struct frame *frame, void *scratch, size_t size) {
    struct short_lap lap;
    if (frame_kind(frame) == FRAME_SHORT_LAP) {
        copy_racing(&lap, &frame->short_lap, sizeof lap);
        short_lap_fill_scratch(&lap, scratch);
    } else {
        copy_racing(scratch, frame->scratch, size);
    }
}

bool peek_at_lap(struct peek *peek, uint32_t sequence) {
    const struct plan *plan = load_acquire(&peek->frame->plan);
    bool fits = plan && plan->lap_bytes <= peek->frame->capacity; /* unless the lap is over */
    unsigned char *scratch = fits ? malloc(plan->lap_bytes) : NULL;
    if (scratch)
        copy_scratch(peek->frame, scratch, plan->lap_bytes);
    if (scratch && node_unchanged(peek->node, sequence)) {
        struct peek *outer = local.peek;
        local.peek = peek;
        for (const struct step *step = plan->end; step-- != plan->steps;) {
            const struct component *component = step->component;
            if (component->hooks.peek && load_acquire(&component->state) == COMPONENT_READY)
                component->hooks.peek(step->context, scratch + step->lap_offset,
                                      (tmr_node *)peek->node);
        }
        local.peek = outer;
    }
    free(scratch);
    return node_unchanged(peek->node, sequence);
}
