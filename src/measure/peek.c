#include "measure/peek.h"

#include "measure/lap.h"
#include "storage/node_copy.h"
#include "support/racing.h"

#include <stdlib.h>

static void copy_scratch(const struct frame *frame, void *scratch, size_t size) {
    struct beginning began;
    if (load_acquire(&frame->kind) == FRAME_SHORT_LAP) {
        copy_racing(&began, &frame->began, sizeof began);
        short_lap_fill_scratch(&began, scratch);
    } else {
        copy_racing(scratch, frame->scratch, size);
    }
}

static void call_hooks(struct peek *peek, const struct plan *plan, unsigned char *scratch) {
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

bool peek_at_lap(struct peek *peek, const struct frame *frame, uint64_t laps) {
    const struct plan *plan = load_acquire(&frame->plan);
    bool fits = plan && plan->lap_bytes <= frame->capacity; /* unless the lap is over */
    unsigned char *scratch = fits ? malloc(plan->lap_bytes) : NULL;
    if (scratch)
        copy_scratch(frame, scratch, plan->lap_bytes);
    if (scratch && node_is_still(peek->node, frame, laps))
        call_hooks(peek, plan, scratch);
    free(scratch);
    for (const struct deduction *each = load_acquire(&frame->deductions); each; each = each->next) {
        double left = each->amount;
        FOR_EACH_READING(reading, peek) {
            left -= reading->metric == each->metric ? reading_deduct(reading, left) : 0;
        }
    }
    return node_is_still(peek->node, frame, laps);
}
