#include "gpu/paths.h"

#include <string.h>

static size_t depth_of(const tmr_node *node) {
    size_t depth = 0;
    for (; node; node = tmr_node_parent(node))
        depth++;
    return depth;
}

static bool same_path(const tmr_node *a, const tmr_node *b) {
    for (; a && b; a = tmr_node_parent(a), b = tmr_node_parent(b))
        if (strcmp(tmr_node_label(a), tmr_node_label(b)) != 0)
            return false;
    return a == b;
}

bool path_is_around(const tmr_node *outer, const tmr_node *node) {
    for (size_t depth = depth_of(node), outer_depth = depth_of(outer); depth > outer_depth; depth--)
        node = tmr_node_parent(node);
    return same_path(outer, node);
}
