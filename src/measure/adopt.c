/* Adoption: a thread puts its regions below a node of the thread that handed it the work. */
#include "core/diagnostics.h"
#include "measure/nodes.h"
#include "measure/stack.h"
#include "support/guard.h"

/* A pool that never calls tmr_unadopt() must not grow without end. */
enum {
    TALLEST_STACK = 4096
};

/* Where this thread's own regions would go. */
static const struct frame *innermost_lap(const struct frame *frame) {
    while (frame->below && frame_is_barrier(frame))
        frame = frame->below;
    return frame;
}

static bool is_adoption(const struct frame *frame) {
    return frame_kind(frame) == FRAME_ADOPTION || frame_kind(frame) == FRAME_MUTED_ADOPTION;
}

static bool push_adoption(struct thread *thread, tmr_node *adopter) {
    struct frame *top = thread_top(thread);
    tmr_node *node = frame_node(top);
    if (adopter != tmr_here() && !process_is_finalized())
        node = node_for_adoption(frame_node(innermost_lap(top)), adopter);
    bool replace = top->height >= TALLEST_STACK && is_adoption(top);
    struct frame *frame = replace ? top : thread_next_frame(thread, 0);
    if (!node || !frame)
        return false;
    store_release(&frame->adopter, adopter);
    frame->replaced = replace ? frame->replaced + 1 : 0;
    bool muted = frame_is_muted(top) ||
                 (adopter && frame_is_muted(load_acquire(&thread_of_node(adopter)->top)));
    stack_push_barrier(frame, muted ? FRAME_MUTED_ADOPTION : FRAME_ADOPTION, node);
    return true;
}

tmr_status tmr_adopt(tmr_node *parent) {
    GUARD_THREAD();
    tmr_status status = TMR_OK;
    (void)stack_enter(&status);
    /* Even while tmr is off, so that each tmr_unadopt() ends the right one. */
    if (thread_is_attached() && push_adoption(local.thread, parent))
        return status;
    local.skipped_adoptions++;
    return thread_is_attached() ? report_no_memory() : status;
}

tmr_status tmr_unadopt(void) {
    GUARD_THREAD();
    bool measuring = process_start();
    stack_catch_up();
    struct frame *frame = thread_top(local.thread);
    while (!frame_is_barrier(frame))
        frame = frame->below;
    if (is_adoption(frame)) {
        bool left_open = stack_unwind_to(frame, "the adoption around it");
        if (frame->replaced > 0)
            frame->replaced--;
        else
            stack_pop();
        local.last_lap = NULL;
        return left_open ? TMR_MISMATCH : process_stopped_status();
    }
    if (local.skipped_adoptions > 0)
        local.skipped_adoptions--;
    else if (measuring) {
        warn("unadopt_without_adopt", "tmr_unadopt() was called with no adoption to end");
        return TMR_MISMATCH;
    }
    return process_stopped_status();
}
