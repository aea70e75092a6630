#include "output/snapshot.h"

#include "core/diagnostics.h"
#include "core/settings.h"
#include "measure/peek.h"
#include "measure/stack.h"
#include "output/facts.h"
#include "profile/derive.h"
#include "profile/merge.h"
#include "profile/percentiles.h"
#include "profile/view.h"
#include "storage/node_copy.h"
#include "support/private_table.h"

#include <stdlib.h>

/* Functions that give bool or a pointer give false or NULL if memory runs out. */
struct snapshot {
    tmr_profile *profile;
    struct profile_metric **metrics; /* by the live metric's number */
    struct node_copy copy;
    bool is_described;
};

/* ---- One node ---- */

/* Gives whether the copy includes an open lap. Children are copied before their parent. So if the
 * parent's lap ends under us, a second copy covers all that they hold, and the lap after it can be
 * left out. */
static bool read_own(const tmr_node *node, bool cleared, struct node_copy *copy) {
    bool patient = node->tree != &local.thread->tree; /* or it could wait for itself */
    struct peek peek = {node};
    bool is_whole = node_read_own(node, copy, patient);
    const struct frame *frame = load_acquire(&node->running);
    bool is_open = frame && peek_at_lap(&peek, frame, copy->laps);
    if (!is_open && is_whole && !node_is_still(node, NULL, copy->laps))
        (void)node_read_own(node, copy, patient);
    if (!cleared)
        node_copy_clear(copy);
    FOR_EACH_READING(reading, &peek) {
        if (is_open)
            node_copy_add(copy, reading);
    }
    buffer_release(&peek.readings);
    copy->laps += is_open;
    return is_open;
}

static bool copy_value(struct snapshot *snapshot, const struct copied_metric *copied,
                       tmr_profile_node *target) {
    const struct reading *reading = &copied->reading;
    const struct remarks *remarks = &reading->remarks;
    if (!reading_has_values(reading) && !remarks->has_gap)
        return true;
    struct profile_metric *metric = snapshot->metrics[reading->metric->number];
    struct value *value = value_get(snapshot->profile, target, metric);
    if (!value || copied->buckets.failed)
        return false;
    value->partial = remarks->has_gap && metric->kind != TMR_GAUGE;
    if (!reading_has_values(reading))
        return true;
    value_set_records(value, &reading->statistics, remarks->summed);
    if (remarks->is_ratio)
        value_set_ratio(value, remarks->numerator, remarks->denominator);
    return copied->buckets.length == 0 ||
           percentiles_set(value, (void *)copied->buckets.bytes,
                           copied->buckets.length / sizeof(struct bucket),
                           &snapshot->profile->arena);
}

static bool copy_node(struct snapshot *snapshot, const struct thread *thread, bool cleared,
                      const tmr_node *node, tmr_profile_node *target) {
    struct arena *arena = &snapshot->profile->arena;
    struct node_copy *copy = &snapshot->copy;
    node_copy_clear(copy);
    bool open = !load_acquire(&thread->abandoned) && read_own(node, cleared, copy);
    open &= node != process.run_root || !process_is_finalized();
    if ((open && !notes_add_flag(&target->notes, FLAG_OPEN, arena)) ||
        (open && !cleared && !notes_add_flag(&target->notes, FLAG_BEFORE_RESET, arena)) ||
        !node_read_shared(node, copy, &target->notes, arena))
        return false;
    target->laps += copy->laps;
    for (const struct copied_metric *copied = copy->first; copied; copied = copied->next)
        if (!copy_value(snapshot, copied, target))
            return false;
    return true;
}

/* ---- One thread ---- */

static void copy_coverage(const tmr_node *node, tmr_profile_node *target) {
    const struct coverage *coverage = load_acquire(&node->coverage);
    uint64_t lacked_around =
        target->parent->parent ? target->parent->components_lacked : UINT64_MAX;
    target->components_had = coverage ? coverage->some : 0;
    target->components_lacked =
        lacked_around & (coverage ? ~coverage->some | coverage->missed : UINT64_MAX);
}

/* Gives each node its place in the profile. A mirrored path starts again from the root. */
static bool copy_shape(tmr_profile *profile, tmr_node **nodes, tmr_profile_node **targets,
                       size_t count, bool *has_mirrors) {
    targets[0] = profile_add_node(profile, NULL, "", "");
    for (size_t i = 1; i < count && targets[i - 1]; i++) {
        const struct name *name = nodes[i]->name;
        tmr_profile_node *parent = targets[nodes[i]->parent->number];
        if (name == &NAME_MIRROR_BEGIN || name == &NAME_MIRROR_END) {
            targets[i] = name == &NAME_MIRROR_BEGIN ? targets[0] : parent;
            *has_mirrors = true;
        } else {
            targets[i] = profile_add_node(profile, parent, name->kind,
                                          name == &NAME_OVERFLOW ? OVERFLOW_LABEL : name->text);
            if (targets[i])
                copy_coverage(nodes[i], targets[i]);
        }
    }
    return targets[count - 1] != NULL;
}

static tmr_profile_node *copy_tree(struct snapshot *snapshot, struct thread *thread) {
    tmr_profile *profile = snapshot->profile;
    bool cleared = !tree_needs_clearing(&thread->tree);
    bool has_mirrors = false;
    size_t count = 0;
    tmr_node **nodes = tree_list_nodes(&thread->tree, &count);
    tmr_profile_node **targets = calloc(count, sizeof(tmr_profile_node *));
    bool copied = nodes && targets && copy_shape(profile, nodes, targets, count, &has_mirrors);
    for (size_t i = count - 1; copied && i > 0; i--)
        copied = copy_node(snapshot, thread, cleared, nodes[i], targets[i]);
    tmr_profile_node *root = copied ? targets[0] : NULL;
    free(nodes);
    free(targets);
    if (!root || !derive_tree(profile, root))
        return NULL;
    return has_mirrors ? merge_repeated_paths(profile, root) : root;
}

/* Descriptions come from files in /proc and /sys. */
struct thread_description {
    struct thread *thread;
    json_t *json;
};

static void read_thread_description(void *given) {
    struct thread_description *description = given;
    description->json = thread_describe(description->thread);
}

static json_t *describe_thread(struct thread *thread) {
    struct thread_description description = {thread};
    private_table_call(read_thread_description, &description);
    return description.json;
}

static bool copy_threads(struct snapshot *snapshot) {
    FOR_EACH_THREAD(thread) {
        tmr_profile_node *root = copy_tree(snapshot, thread);
        if (!root || (root->first_child &&
                      !profile_add_thread(snapshot->profile, describe_thread(thread), root)))
            return false;
    }
    snapshot->profile->root = merge_threads(snapshot->profile);
    return snapshot->profile->root &&
           view_sort(snapshot->profile->root, (struct order){SORT_CALL_PATHS});
}

/* ---- The profile ---- */

static bool copy_metrics(struct snapshot *snapshot) {
    if (!node_copy_init(&snapshot->copy))
        return false;
    size_t count = snapshot->copy.metric_count;
    if (!(snapshot->metrics = calloc(count, sizeof(struct profile_metric *))))
        return false;
    const tmr_metric *metric = &metric_wall_clock;
    for (size_t i = 0; i < count; i++, metric = load_acquire(&metric->next)) {
        snapshot->metrics[i] =
            profile_add_metric(snapshot->profile, metric->name, metric->unit, metric->kind);
        if (!snapshot->metrics[i])
            return false;
        snapshot->metrics[i]->sporadic = metric->sporadic;
        snapshot->metrics[i]->owners = load_relaxed(&metric->owners);
    }
    return true;
}

/* The cost of measuring goes after what was measured. */
static bool list_metrics(struct snapshot *snapshot) {
    return profile_list_measured(snapshot->profile, snapshot->metrics[metric_tool_time.number]);
}

static bool describe_run(tmr_profile *profile) {
    bool complete = process_is_finalized();
    return json_object_set_new(profile->description, "process",
                               host_describe_process(complete, process.began)) == 0 &&
           json_object_set_new(profile->description, "hardware", host_describe_hardware()) == 0 &&
           json_object_set_new(profile->description, "settings", settings_describe()) == 0 &&
           facts_describe(profile->description);
}

static void read_run_description(void *given) {
    struct snapshot *snapshot = given;
    snapshot->is_described = describe_run(snapshot->profile);
}

tmr_profile *snapshot_take(void) {
    stack_catch_up();
    struct snapshot snapshot = {.profile = profile_new()};
    if (snapshot.profile && copy_metrics(&snapshot) && copy_threads(&snapshot))
        private_table_call(read_run_description, &snapshot);
    bool taken =
        snapshot.is_described && diagnostics_copy(snapshot.profile) && list_metrics(&snapshot);
    if (!taken)
        tmr_profile_free(snapshot.profile);
    free(snapshot.metrics);
    node_copy_release(&snapshot.copy);
    return taken ? snapshot.profile : NULL;
}
