#include "measure/nodes.h"

#include "core/diagnostics.h"
#include "core/settings.h"
#include "measure/thread.h"
#include "support/guard.h"

/* Components hang their nodes below the deepest region too. The reader loads more levels. */
enum {
    DEEPEST_CHILD = 900
};

static struct tree_limits limits_of_settings(void) {
    return (struct tree_limits){setting_number(SETTING_MAX_DEPTH),
                                setting_number(SETTING_MAX_NODES),
                                setting_number(SETTING_MAX_FUNCTIONS)};
}

static tmr_node *warn_if_overflow(tmr_node *node, const char *label) {
    if (node && node->name == &NAME_OVERFLOW)
        warn("overflow",
             "\"%.80s\" is past TMR_MAX_DEPTH (%zu) or TMR_MAX_NODES (%zu); such laps are counted "
             "in nodes named " OVERFLOW_LABEL,
             label, limits_of_settings().depth, limits_of_settings().nodes);
    return node;
}

tmr_node *node_for_label(tmr_node *parent, const char *interned_kind, const char *label) {
    return warn_if_overflow(node_child(parent, interned_kind, label, limits_of_settings()), label);
}

tmr_node *node_for_adoption(tmr_node *anchor, const tmr_node *adopter) {
    return warn_if_overflow(node_mirror(anchor, adopter, limits_of_settings()), "tmr_adopt");
}

tmr_node *tmr_node_child(tmr_node *parent, const char *kind, const char *label) {
    if (!parent || !kind || !label) {
        (void)refuse_null(__func__);
        return NULL;
    }
    GUARD_THREAD();
    const char *interned_kind = kind_intern(kind);
    struct tree_limits limits = limits_of_settings();
    limits.depth = DEEPEST_CHILD;
    tmr_node *child = interned_kind ? node_child(parent, interned_kind, label, limits) : NULL;
    if (!child)
        (void)report_no_memory();
    if (!kind_is_of_call_paths(interned_kind))
        return warn_if_overflow(child, label);
    if (child && child->name == &NAME_OVERFLOW)
        warn(
            "function_overflow",
            "call paths are past TMR_MAX_FUNCTIONS (%zu); new ones are cut short, and end in nodes "
            "named " OVERFLOW_LABEL,
            limits.functions);
    return child;
}

const char *tmr_node_label(const tmr_node *node) {
    if (!(node = node_on_path(node)))
        return "";
    return node->name == &NAME_OVERFLOW ? OVERFLOW_LABEL : node->name->text;
}

tmr_node *tmr_node_parent(const tmr_node *node) {
    node = node_on_path(node);
    return node ? (tmr_node *)node_path_parent(node) : NULL;
}

tmr_node *tmr_node_unplaced(void) {
    struct thread *first = threads_first();
    return first ? tmr_node_child(&first->tree.root, "unplaced", "(unplaced)") : NULL;
}

HOT tmr_node *tmr_here(void) {
    tmr_node *node = frame_node(thread_top(local.thread));
    return node_on_path(node) ? node : NULL;
}
