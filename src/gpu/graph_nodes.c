#include "gpu/graph_nodes.h"

#include "support/aging_map.h"
#include "support/locks.h"
#include "support/sorted.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_NEW_REPLACEMENTS = 15000
};

/* A capture that an update has replaced. Records of the launches before that are still to come. */
struct replaced {
    uint64_t until;
    tmr_node *region;
};

struct graph_node {
    uint64_t id;
    tmr_node *region;
    struct graph_bodies bodies;
    struct replaced *history; /* the oldest first */
    uint32_t history_length;
    uint32_t history_flushed; /* how much of it there was at the last flush */
    bool destroyed, records_flushed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct aging_map nodes = {.item_size = sizeof(struct graph_node)};
static _Atomic size_t new_replacements;

/* Needs the lock. */
static struct graph_node *find_or_add(uint64_t id) {
    return id ? aging_map_get(&nodes, id) : NULL;
}

void graph_node_captured(uint64_t id, tmr_node *region) {
    HOLD_MUTEX(&lock);
    struct graph_node *node = region ? find_or_add(id) : NULL;
    if (node) {
        node->region = region;
        node->destroyed = node->records_flushed = false; /* the driver hands ids on */
    }
}

bool graph_node_recaptured(uint64_t id, tmr_node *region, uint64_t time) {
    HOLD_MUTEX(&lock);
    struct graph_node *node = region ? find_or_add(id) : aging_map_find(&nodes, id);
    if (!node || node->region == region)
        return false;
    struct replaced *history =
        reallocarray(node->history, node->history_length + 1, sizeof *history);
    if (history) {
        history[node->history_length++] = (struct replaced){time, node->region};
        node->history = history;
        new_replacements++;
    }
    node->region = history ? region : NULL;
    return true;
}

void graph_node_destroyed(uint64_t id) {
    HOLD_MUTEX(&lock);
    struct graph_node *node = aging_map_find(&nodes, id);
    if (node)
        node->destroyed = true;
}

tmr_node *graph_node_region(uint64_t id, uint64_t time) {
    HOLD_MUTEX(&lock);
    const struct graph_node *node = aging_map_find(&nodes, id);
    if (!node)
        return NULL;
    size_t past =
        sorted_count_up_to(node->history, node->history_length, sizeof *node->history, time);
    return past < node->history_length ? node->history[past].region : node->region;
}

void graph_node_set_bodies(uint64_t id, struct graph_bodies bodies) {
    HOLD_MUTEX(&lock);
    struct graph_node *node = find_or_add(id);
    if (node)
        node->bodies = bodies;
}

struct graph_bodies graph_node_bodies(uint64_t id) {
    HOLD_MUTEX(&lock);
    const struct graph_node *node = aging_map_find(&nodes, id);
    return node ? node->bodies : (struct graph_bodies){0};
}

/* ---- Forgetting. What is destroyed or replaced may still be running, so it stays for one more
 * round. ---- */

bool graph_nodes_are_many(void) {
    return load_relaxed(&nodes.full) || load_relaxed(&new_replacements) >= MOST_NEW_REPLACEMENTS;
}

static void shorten_history(struct graph_node *node) {
    node->history_length -= node->history_flushed;
    if (node->history)
        memmove(node->history, node->history + node->history_flushed,
                node->history_length * sizeof *node->history);
    node->history_flushed = node->history_length;
}

static bool is_wanted(void *item) {
    struct graph_node *node = item;
    bool wanted = !node->records_flushed;
    node->records_flushed = node->destroyed;
    return wanted;
}

static void release(void *item) {
    free(((struct graph_node *)item)->history);
}

void graph_nodes_forget_old(void) {
    HOLD_MUTEX(&lock);
    if (!graph_nodes_are_many())
        return;
    new_replacements = 0;
    size_t cursor = 0;
    for (struct graph_node *node; (node = aging_map_next(&nodes, &cursor));)
        shorten_history(node);
    aging_map_age(&nodes, is_wanted, release);
}
