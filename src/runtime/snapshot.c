#include "runtime/snapshot.h"

#include "profile/derive.h"
#include "profile/merge.h"
#include "runtime/diagnostics.h"
#include "runtime/facts.h"
#include "runtime/lifecycle.h"
#include "runtime/settings.h"
#include "runtime/stack.h"
#include "runtime/whole_run.h"
#include "support/clock.h"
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

/* Adds the running lap to the copy. False if that lap ended meanwhile, which spoils the copy. */
static bool peek_at_lap(const tmr_node *node, uint32_t sequence, const struct frame *frame,
                        struct node_copy *copy) {
    const struct plan *plan = load_acquire(&frame->plan);
    unsigned char *laps = plan->lap_bytes > 0 ? malloc(plan->lap_bytes) : NULL;
    if (laps)
        copy_racing(laps, frame->laps, plan->lap_bytes);
    if (laps && node_unchanged(node, sequence)) {
        local.peek = &(struct peek){node, copy};
        for (const struct step *step = plan->end; step-- != plan->steps;) {
            const struct component *component = step->component;
            if (component->hooks.peek && load_acquire(&component->state) == COMPONENT_READY)
                component->hooks.peek(step->context, laps + step->lap_offset, (tmr_node *)node);
        }
        local.peek = NULL;
    }
    free(laps);
    copy->laps++;
    return node_unchanged(node, sequence);
}

void snapshot_peek(const struct frame *frame, struct node_copy *copy) {
    (void)peek_at_lap(frame_node(frame), load_relaxed(&frame_node(frame)->sequence), frame, copy);
}

/* Children are copied before their parent. So if the parent's lap ends under us, a second copy
 * covers all that they hold, and the lap after it can be left out. */
static bool read_own(const tmr_node *node, bool cleared, struct node_copy *copy) {
    bool patient = node != local.thread->stopping; /* or it would wait for itself */
    uint32_t sequence = node_read_own(node, copy, patient);
    if (!cleared)
        copy->laps = copy->count = 0;
    const struct frame *frame = load_acquire(&node->running);
    if (frame && peek_at_lap(node, sequence, frame, copy))
        return true;
    if (frame || !node_unchanged(node, sequence))
        (void)node_read_own(node, copy, patient);
    if (!cleared)
        copy->laps = copy->count = 0;
    return false;
}

static bool copy_node(struct snapshot *snapshot, const struct thread *thread, bool cleared,
                      const tmr_node *node, tmr_profile_node *target) {
    struct arena *arena = &snapshot->profile->arena;
    struct node_copy *copy = &snapshot->copy;
    copy->laps = copy->count = 0;
    bool open = !load_acquire(&thread->abandoned) && read_own(node, cleared, copy);
    open &= !whole_run_is_root(node) || load_relaxed(&runtime_mode) != MODE_FINALIZED;
    if ((open && !notes_add_flag(&target->notes, FLAG_OPEN, arena)) ||
        (open && !cleared && !notes_add_flag(&target->notes, FLAG_BEFORE_RESET, arena)) ||
        !node_read_shared(node, copy, &target->notes, arena))
        return false;
    target->laps += copy->laps;
    for (const struct reading *reading = copy->readings; reading < copy->readings + copy->count;
         reading++) {
        struct profile_metric *metric = snapshot->metrics[reading->metric->number];
        struct value *value = value_get(snapshot->profile, target, metric);
        if (!value)
            return false;
        value->partial = reading->has_gap && metric->kind != TMR_GAUGE;
        if (reading_has_values(reading))
            value_set_records(value, &reading->statistics, reading->summed);
    }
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
    for (struct thread *thread = threads_first(); thread; thread = load_acquire(&thread->next)) {
        tmr_profile_node *root = copy_tree(snapshot, thread);
        if (!root || (root->first_child &&
                      !profile_add_thread(snapshot->profile, describe_thread(thread), root)))
            return false;
    }
    snapshot->profile->root = merge_threads(snapshot->profile);
    return snapshot->profile->root != NULL;
}

/* ---- The profile ---- */

static bool copy_metrics(struct snapshot *snapshot) {
    size_t count = 1;
    for (const tmr_metric *metric = metric_first(); (metric = load_acquire(&metric->next));)
        count++;
    snapshot->metrics = calloc(count, sizeof(struct profile_metric *));
    snapshot->copy.readings = calloc(count, sizeof(struct reading));
    snapshot->copy.metric_count = count;
    if (!snapshot->metrics || !snapshot->copy.readings)
        return false;
    const tmr_metric *metric = metric_first();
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
    return profile_list_measured(snapshot->profile, snapshot->metrics[metric_tool_time()->number]);
}

static uint64_t began;

__attribute__((constructor)) static void note_beginning(void) {
    began = clock_read(CLOCK_REALTIME);
}

static bool describe_run(tmr_profile *profile) {
    bool complete = load_relaxed(&runtime_mode) == MODE_FINALIZED;
    return json_object_set_new(profile->description, "process",
                               host_describe_process(complete, began)) == 0 &&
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
    free(snapshot.copy.readings);
    return taken ? snapshot.profile : NULL;
}
