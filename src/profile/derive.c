#include "profile/derive.h"

#include "storage/name.h"

#include <math.h>
#include <string.h>

void value_set_records(struct value *value, const struct statistics *records, bool summed) {
    value_set(value, TMR_STAT_COUNT, records->count);
    if (value->metric->kind == TMR_GAUGE) {
        value_set(value, TMR_STAT_MEAN, records->sum / records->count);
    } else {
        value_set(value, TMR_STAT_SUM, records->sum);
        value_set(value, TMR_STAT_SELF, records->sum);
    }
    if (!summed) {
        value_set(value, TMR_STAT_MIN, records->min);
        value_set(value, TMR_STAT_MAX, records->max);
        value_set(value, TMR_STAT_STDDEV, sqrt(records->spread / records->count));
    }
}

void value_set_ratio(struct value *value, double numerator, double denominator) {
    value_set(value, TMR_STAT_MEAN, denominator != 0 ? numerator / denominator : 0);
    value_set(value, STAT_WEIGHT, denominator);
}

static void drop_empty_children(tmr_profile_node *node) {
    node->last_child = NULL;
    for (tmr_profile_node **link = &node->first_child; *link;) {
        tmr_profile_node *child = *link;
        if (child->laps > 0 || child->values || child->notes || child->first_child) {
            node->last_child = child;
            link = &child->next_sibling;
        } else {
            *link = child->next_sibling;
        }
    }
}

static bool add_to_parent(tmr_profile *profile, tmr_profile_node *parent, const struct value *own) {
    struct value *total = value_get(profile, parent, own->metric);
    if (!total)
        return false;
    if (!own->present)
        return true;
    /* Read regardless of presence, so that a sum that overflowed stays absent up the tree. */
    value_set(total, TMR_STAT_THREADS, 1);
    value_set(total, TMR_STAT_SUM, value_at(total, TMR_STAT_SUM) + value_at(own, TMR_STAT_SUM));
    return true;
}

/* A component flags a node partial when it has lost some of that node's work. */
static bool pass_up_exclusive(tmr_profile *profile, tmr_profile_node *node) {
    bool has_parent = node->parent->parent != NULL;
    bool lost_work = notes_find(node->notes, NOTE_FLAG, FLAG_PARTIAL) != NULL;
    for (struct value *value = node->values; value; value = value->next) {
        if (value->metric->kind != TMR_EXCLUSIVE)
            continue;
        value->partial |= lost_work && !value->metric->sporadic;
        if (has_parent && !add_to_parent(profile, node->parent, value))
            return false;
    }
    return !lost_work || !has_parent ||
           notes_add_flag(&node->parent->notes, FLAG_PARTIAL, &profile->arena);
}

/* The laps that fold into an overflow node while it is open are timed by the lap around them. */
static bool misses_laps(const tmr_profile_node *node, const struct value *value) {
    return value_has(value, TMR_STAT_COUNT) &&
           value_at(value, TMR_STAT_COUNT) < (double)node->laps &&
           value->metric->kind != TMR_GAUGE && !value->metric->sporadic &&
           !node_is_kind(node, KIND_OVERFLOW);
}

/* A component that records below a region, as tracing does, leaves no count to show a gap. */
static bool lacks_component(const tmr_profile_node *node, const struct value *value) {
    return value->metric->kind == TMR_EXCLUSIVE &&
           (value->metric->owners & node->components_had & node->components_lacked);
}

bool derive_partial_flags(tmr_profile *profile, tmr_profile_node *root) {
    for (tmr_profile_node *node = first_leaf(root); node; node = next_children_first(node)) {
        for (struct value *value = node->values; value; value = value->next) {
            value->partial |= misses_laps(node, value) || lacks_component(node, value);
            if (!value->partial)
                continue;
            struct value *total = value_find(node->parent, value->metric);
            if (total && value->metric->kind == TMR_EXCLUSIVE)
                total->partial = true;
            if (value->present && !notes_add_flag(&node->notes, FLAG_PARTIAL, &profile->arena))
                return false;
        }
    }
    return true;
}

static void take_out_of_ancestor(const tmr_profile_node *node, const struct value *inner) {
    struct value *outer = NULL;
    while (!outer && (node = node->parent))
        outer = value_find(node, inner->metric);
    if (!value_has(outer, TMR_STAT_SELF))
        return;
    value_set(outer, TMR_STAT_SELF, value_at(outer, TMR_STAT_SELF) - value_at(inner, TMR_STAT_SUM));
    bool negative_time =
        value_at(outer, TMR_STAT_SELF) < 0 && strcmp(outer->metric->unit, "ns") == 0;
    if (inner->partial || outer->partial || negative_time)
        value_unset(outer, TMR_STAT_SELF);
}

bool derive_tree(tmr_profile *profile, tmr_profile_node *root) {
    for (tmr_profile_node *node = first_leaf(root); node; node = next_children_first(node)) {
        drop_empty_children(node);
        if (!pass_up_exclusive(profile, node))
            return false;
    }
    drop_empty_children(root);
    if (!derive_partial_flags(profile, root))
        return false;
    for (tmr_profile_node *node = first_leaf(root); node; node = next_children_first(node)) {
        for (struct value *value = node->values; value; value = value->next) {
            if (value->metric->kind == TMR_INCLUSIVE && !node_is_kind(node, KIND_SPAN))
                take_out_of_ancestor(node, value);
            value_complete(value);
        }
    }
    return true;
}
