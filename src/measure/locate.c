/* Finding the region that work issued now belongs to. */
#include "core/settings.h"
#include "measure/thread.h"

/* An adopter's regions are open on another thread, or closed by now: its nodes know what they had.
 */
static tmr_node *requester_on_path(const tmr_node *node, uint64_t component) {
    for (node = node_on_path(node); node; node = node_path_parent(node)) {
        const struct coverage *coverage = load_acquire(&node->coverage);
        if (coverage && (coverage->some & component))
            break;
    }
    return (tmr_node *)node;
}

static tmr_node *find_requester(const struct frame *frame, uint64_t component) {
    for (; frame->below; frame = frame->below) {
        tmr_node *node = load_acquire(&frame->node);
        const struct plan *plan = load_acquire(&frame->plan);
        if (plan && (plan->coverage.some & component))
            return node;
        if (frame_is_barrier(frame) && node != load_acquire(&frame->below->node))
            return requester_on_path(load_acquire(&frame->adopter), component);
    }
    return NULL;
}

static tmr_node *locate(const struct component *component, tmr_node **requester) {
    const struct frame *top = thread_top(local.thread);
    const struct thread *main = top->below ? NULL : threads_main();
    bool has_place = top->below || (main && setting_is_on(SETTING_ADOPT_MAIN));
    if (main)
        top = load_acquire(&main->top);
    tmr_node *node = has_place ? load_acquire(&top->node) : NULL;
    if (!component)
        return node_on_path(node) ? node : NULL;

    tmr_node *innermost = find_requester(top, component->bit);
    *requester = has_place ? innermost : NULL;
    if (frame_is_muted(top))
        return NULL;
    if (*requester)
        return node;
    bool outside_all = !top->below || !has_place;
    bool asked_for = innermost || (outside_all && word_is_listed(setting_text(SETTING_COMPONENTS),
                                                                 component->hooks.name));
    return asked_for ? tmr_node_unplaced() : NULL;
}

/* Each launch asks, and gives each name at the same address every time. */
static const struct component *find_component(const char *name) {
    static _Atomic(const struct component *) by_address[64];
    _Atomic(const struct component *) *guess =
        &by_address[hash_pointer(name) % COUNT_OF(by_address)];
    const struct component *component = load_acquire(guess);
    if (!component || strcmp(component->hooks.name, name) != 0)
        store_release(guess, component = registry_find((struct word){name, strlen(name)}));
    return component;
}

HOT tmr_node *tmr_locate_work(const char *component, tmr_node **requester) {
    const struct component *found = component ? find_component(component) : NULL;
    tmr_node *innermost = NULL;
    tmr_node *node =
        process_is_stopped() || (component && !found) ? NULL : locate(found, &innermost);
    if (node)
        process_take_on(DUTY_WRITE);
    if (requester)
        *requester = innermost;
    return node;
}
