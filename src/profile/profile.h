/* The result model: plain trees of values, in one arena.
 *
 * Whatever makes something gives NULL or false if memory runs out.
 */
#ifndef TMR_PROFILE_PROFILE_H
#define TMR_PROFILE_PROFILE_H

#include "profile/value.h"
#include "storage/notes.h"
#include "support/index.h"

#include <jansson.h>

enum {
    MOST_PROFILE_METRICS = 4000000 /* in a file or a merge; one process has far fewer */
};

struct tmr_profile_node {
    tmr_profile_node *parent, *first_child, *last_child, *next_sibling;
    const char *label, *kind;
    uint64_t laps;
    struct value *values;            /* in no order */
    struct value_index *value_index; /* if they are many */
    struct note *notes;
    struct rank_times *rank_times; /* see rank_times.h; mostly NULL */
    bool hidden;                   /* from a report, with all below it */

    /* In a snapshot: the components that some lap had, and those that some lap lacked even around
     * it. */
    uint64_t components_had, components_lacked;
};

struct profile_thread {
    struct profile_thread *next;
    tmr_profile_node *root;
    const char *description; /* as JSON members: jansson's object would outweigh a small tree */
    const char *name;
    double id;
};

struct profile_diagnostic {
    struct profile_diagnostic *next;
    tmr_severity severity;
    const char *code, *message;
    uint64_t count;
};

struct tmr_profile {
    struct arena arena;
    json_t *description; /* "process", "hardware" and the like: shown, never computed with */

    /* The listed metrics come first, in the order in which they are shown. Readers of the profile
     * see no others: those have no values, or only ones that mark gaps. */
    struct profile_metric **metrics;
    size_t listed_count, metric_count, metric_capacity;
    struct index metrics_by_name;

    struct value_index *value_indexes;
    tmr_profile_node *root;
    struct profile_thread *threads, *last_thread;
    struct profile_diagnostic *diagnostics, *last_diagnostic;
};

tmr_profile *profile_new(void);

/* These keep the text that they are given, which must last as long as the profile. A node with no
 * parent is a root. A new metric is not listed yet. */
struct profile_metric *profile_add_metric(tmr_profile *profile, const char *name, const char *unit,
                                          tmr_metric_kind kind);
tmr_profile_node *profile_add_node(tmr_profile *profile, tmr_profile_node *parent, const char *kind,
                                   const char *label);
bool profile_add_diagnostic(tmr_profile *profile, const struct profile_diagnostic *diagnostic);

/* Takes over the description, even if it fails. */
bool profile_add_thread(tmr_profile *profile, json_t *description, tmr_profile_node *root);

/* ---- Metrics ---- */

static inline bool profile_lists(const tmr_profile *profile, const struct profile_metric *metric) {
    return metric->number < profile->listed_count;
}

/* The first finds only those that are listed. */
struct profile_metric *profile_find_metric(const tmr_profile *profile, const char *name);
struct profile_metric *profile_find_any_metric(const tmr_profile *profile, const char *name);

/* Listing changes metrics' numbers. This puts one at the end of the list, unless it is on it. */
void profile_list_metric(tmr_profile *profile, const struct profile_metric *metric);

/* Lists only those that are marked in an array by number, and keeps their order. */
void profile_list_marked(tmr_profile *profile, const bool *marks);

/* Lists those that have statistics in the merged tree, in the order of their adding, but for one
 * that goes last. */
bool profile_list_measured(tmr_profile *profile, const struct profile_metric *last);

/* ---- A node's values ---- */

/* The metric may be NULL. */
struct value *value_find(const tmr_profile_node *node, const struct profile_metric *metric);

/* Passes over a value with no statistics. The node may be NULL. */
const struct value *value_named(const tmr_profile_node *node, const char *metric);

/* value_elapsed() of its wall time; NaN if it has none. */
double node_elapsed(const tmr_profile_node *node);

/* For a metric that the node has no value of; see value_new(). */
struct value *value_add(tmr_profile *profile, tmr_profile_node *node,
                        const struct profile_metric *metric, unsigned statistics);

/* Finds the node's value, or adds one that can take all statistics of a single process. */
struct value *value_get(tmr_profile *profile, tmr_profile_node *node,
                        const struct profile_metric *metric);

/* ---- Nodes ---- */

bool node_is_kind(const tmr_profile_node *node, const char *kind);

/* Without the root. */
size_t count_nodes(const tmr_profile_node *root);

/* Makes it the last child. It must name that parent already, and not be among its children. */
void node_append(tmr_profile_node *parent, tmr_profile_node *child);

/* For an index of nodes by parent, kind and label. */
uint32_t node_hash_path(const void *item);
bool node_has_same_path(const void *item, const void *wanted);

/* Walks that need no stack. Both leave out the root. */
tmr_profile_node *next_parents_first(const tmr_profile_node *node);
tmr_profile_node *first_leaf(tmr_profile_node *root);
tmr_profile_node *next_children_first(const tmr_profile_node *node);

#endif
