#include "profile/gather.h"

#include "profile/gather_spread.h"
#include "profile/merge.h"
#include "profile/processes.h"

#include <stdlib.h>

#define OUTLYING_SHARE 0.5

/* One tree's way through a plan. Functions that give bool give false if memory runs out. */
struct copying {
    struct gather_plan *plan;
    size_t tree;
    const tmr_profile *profile;
    bool adds_maxima;
    struct gathered *result;
    size_t most_foldable; /* members of the result's `foldable` */
};

/* ---- One node ---- */

static bool add_values(tmr_profile *room, tmr_profile_node *node, const tmr_profile_node *member) {
    struct merge merge = {room, NULL, MERGE_ONE_THREAD};
    for (const struct value *value = member->values; value; value = value->next) {
        if (!value_find(node, value->metric) &&
            !value_add(room, node, value->metric, ALL_STATISTICS))
            return false;
        if (!merge_value(&merge, node, value))
            return false;
    }
    return true;
}

/* A member that ran without being measured leaves a gap in the sum. */
static bool mark_gaps(tmr_profile *room, struct gathering gathering) {
    bool has_gap = false;
    for (struct value *value = gathering.node->values; value; value = value->next) {
        if (value->metric->kind != TMR_INCLUSIVE || value->metric->sporadic)
            continue;
        FOR_EACH_MEMBER(member, gathering)
        value->partial |= member->node->laps > 0 && !value_find(member->node, value->metric);
        has_gap |= value->partial && value->present;
    }
    return !has_gap || notes_add_flag(&gathering.node->notes, FLAG_PARTIAL, &room->arena);
}

static bool fill_node(tmr_profile *room, struct gathering gathering, bool has_own_values) {
    tmr_profile_node *node = gathering.node;
    FOR_EACH_MEMBER(member, gathering) {
        node->laps += member->node->laps;
        if (!notes_add_all(&node->notes, member->node->notes, &room->arena) ||
            (has_own_values && !add_values(room, node, member->node)))
            return false;
    }
    if (has_own_values)
        return mark_gaps(room, gathering);
    node->values = gathering.first->node->values;
    node->value_index = gathering.first->node->value_index;
    node->rank_times = gathering.first->node->rank_times;
    return true;
}

/* A sum would hide that one member has most of the time. */
static bool note_outlier(tmr_profile *room, struct gathering gathering) {
    const struct value *all = value_named(gathering.node, "wall_clock");
    if (!all || gathering.first->next == gathering.end)
        return true;
    FOR_EACH_MEMBER(member, gathering) {
        const struct value *own = value_find(member->node, all->metric);
        if (own && value_at(own, TMR_STAT_SUM) > OUTLYING_SHARE * value_at(all, TMR_STAT_SUM))
            return notes_add(&gathering.node->notes,
                             &(struct note){.type = NOTE_TEXT,
                                            .name = ATTRIBUTE_MOSTLY,
                                            .text = member->node->label},
                             &room->arena);
    }
    return true;
}

static bool note_labels(struct copying *copying, const struct family *family,
                        struct gathering gathering) {
    struct note labels = {.type = NOTE_NUMBER, .name = ATTRIBUTE_GATHERED};
    size_t members = 0;
    FOR_EACH_MEMBER(member, gathering) {
        labels.number += member->of_label->counted_in != copying->tree;
        member->of_label->counted_in = copying->tree;
        members++;
    }
    if (family->likeness == SAME_BUT_FOR_NUMBERS && members > copying->most_foldable) {
        copying->most_foldable = members;
        copying->result->foldable = gathering.node;
    }
    tmr_profile *room = copying->result->room;
    return notes_add(&gathering.node->notes, &labels, &room->arena) &&
           note_outlier(room, gathering);
}

/* ---- A tree ---- */

/* Those of earlier trees are gone by now. */
static struct gathering gathering_of(const struct family *family, size_t tree) {
    struct gathering gathering = {family->node, family->members, family->members};
    while (gathering.end && gathering.end->tree == tree)
        gathering.end = gathering.end->next;
    return gathering;
}

static bool add_node(struct copying *copying, struct family *family) {
    tmr_profile *room = copying->result->room;
    while (family->members && family->members->tree < copying->tree)
        family->members = family->members->next;
    family->node = NULL;
    struct gathering gathering = gathering_of(family, copying->tree);
    if (gathering.first == gathering.end)
        return true;
    const tmr_profile_node *first = gathering.first->node;
    const char *label =
        family->has_many ? arena_copy_text(&room->arena, family->label) : first->label;
    gathering.node = family->node =
        profile_add_node(room, family->parent->node, first->kind, label);
    family->has_own_values = gathering.first->next != gathering.end;
    return label && family->node && fill_node(room, gathering, family->has_own_values) &&
           (!family->has_many || note_labels(copying, family, gathering));
}

static bool add_spreads(const struct copying *copying, const tmr_profile_node *root) {
    const tmr_profile *profile = copying->profile;
    double processes = (double)profile_process_count(profile);
    const tmr_profile_node *parent = NULL;
    bool parent_ran_it = false;
    for (const struct family *family = copying->plan->top.next; family; family = family->next) {
        if (!family->node || !family->has_own_values)
            continue;
        struct gathering gathering = gathering_of(family, copying->tree);
        if (family->node->parent != parent) /* siblings come together */
            parent_ran_it = has_run_its_children(parent = family->node->parent);
        if (!spread_from_members(copying->result->room, gathering, processes, parent_ran_it))
            return false;
        if (copying->adds_maxima)
            spread_add_maxima(gathering);
    }
    bool joins_threads = root == profile->root && profile->threads && profile->threads->next;
    return !joins_threads || spread_from_threads(copying->plan, profile->threads);
}

/* Values can be added only to a profile that has their metrics. */
static tmr_profile *new_room(const tmr_profile *profile) {
    tmr_profile *room = profile_new();
    if (!room)
        return NULL;
    room->metrics = calloc(profile->metric_count + 1, sizeof(struct profile_metric *));
    room->root = profile_add_node(room, NULL, "", "");
    if (!room->metrics || !room->root) {
        tmr_profile_free(room);
        return NULL;
    }
    for (size_t i = 0; i < profile->metric_count; i++)
        room->metrics[room->metric_count++] = profile->metrics[i];
    room->metric_capacity = room->metric_count;
    room->listed_count = profile->listed_count;
    return room;
}

static bool copy_tree(struct copying copying, const tmr_profile_node *root) {
    struct gathered *result = copying.result;
    result->root = (tmr_profile_node *)root;
    if (!copying.plan->gathers)
        return true;
    if (!(result->room = new_room(copying.profile)))
        return false;
    result->root = copying.plan->top.node = result->room->root;
    for (struct family *family = copying.plan->top.next; family; family = family->next)
        if (!add_node(&copying, family))
            return false;
    return add_spreads(&copying, root);
}

bool gather_siblings(const tmr_profile *profile, const tmr_profile_node *root,
                     struct gathered *gathered) {
    struct gather_plan plan = {.gathers = false};
    *gathered = (struct gathered){0};
    bool whole = gather_plan_add_tree(&plan, root) && gather_plan_decide(&plan) &&
                 copy_tree((struct copying){&plan, 1, profile, false, gathered}, root);
    gather_plan_release(&plan);
    return whole;
}

bool gather_alike(const tmr_profile *const *profiles, size_t count, struct gathered *gathered) {
    struct gather_plan plan = {.gathers = false};
    bool any_is_merged = false;
    bool whole = true;
    for (size_t i = 0; i < count; i++) {
        gathered[i] = (struct gathered){0};
        any_is_merged |= !profiles[i]->threads;
        whole = whole && gather_plan_add_tree(&plan, profiles[i]->root);
    }
    whole = whole && gather_plan_decide(&plan);
    for (size_t i = 0; whole && i < count; i++)
        whole = copy_tree((struct copying){&plan, i + 1, profiles[i], any_is_merged, &gathered[i]},
                          profiles[i]->root);
    gather_plan_release(&plan);
    return whole;
}

void gathered_release(struct gathered *gathered) {
    tmr_profile_free(gathered->room);
    *gathered = (struct gathered){0};
}
