#include "profile/view.h"

#include "profile/merge.h"
#include "profile/stalls.h"
#include "storage/name.h"
#include "support/words.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* ---- Weights ---- */

static bool is_time(const struct value *value, tmr_statistic statistic) {
    return value_has(value, statistic) && strcmp(value->metric->unit, "ns") == 0 &&
           strcmp(value->metric->name, "tool_time") != 0;
}

/* Negative if the node has no time. */
static double longest_time(const tmr_profile_node *node, tmr_statistic statistic) {
    double longest = -1;
    for (const struct value *value = node->values; value; value = value->next)
        if (is_time(value, statistic))
            longest = fmax(longest, value_at(value, statistic));
    return longest;
}

double node_sum(const tmr_profile_node *node, const char *metric) {
    const struct value *value = value_named(node, metric);
    return value_has(value, TMR_STAT_SUM) ? value_at(value, TMR_STAT_SUM) : 0;
}

const tmr_profile_node *kernel_around(const tmr_profile_node *node) {
    while (node && !node_is_kind(node, "kernel"))
        node = node->parent;
    return node;
}

enum stall_reason commonest_stall(const tmr_profile_node *node) {
    enum stall_reason commonest = STALL_NONE;
    for (enum stall_reason each = STALL_NONE; each < STALL_REASONS; each++)
        if (node_sum(node, STALLS[each].metric) > node_sum(node, STALLS[commonest].metric))
            commonest = each;
    return commonest;
}

/* For a part of a kernel, which has samples but no time: its share of the kernel's. */
static double time_by_samples(const tmr_profile_node *node) {
    double samples = node_sum(node, GPU_SAMPLES_METRIC);
    const tmr_profile_node *kernel = samples > 0 ? kernel_around(node->parent) : NULL;
    double all_samples = node_sum(kernel, GPU_SAMPLES_METRIC);
    return all_samples > 0 ? node_sum(kernel, "gpu_time") * samples / all_samples : 0;
}

double node_weight(const tmr_profile_node *node) {
    if (node_is_kind(node, "trial"))
        return fmax(0, 1 / longest_time(node, TMR_STAT_MEAN));
    double longest = longest_time(node, TMR_STAT_SUM);
    if (longest <= 0)
        longest = time_by_samples(node);
    return longest > 0 ? longest : (double)node->laps;
}

double total_of(const tmr_profile_node *root, const char *metric) {
    double total = 0;
    for (const tmr_profile_node *node = root->first_child; node; node = node->next_sibling)
        total += node_sum(node, metric);
    return total;
}

static bool begins_camel_case(const char *name, const char *prefix) {
    return text_begins(name, prefix) && name[strlen(prefix)] >= 'A' && name[strlen(prefix)] <= 'Z';
}

bool node_is_cuda_call(const tmr_profile_node *node) {
    const char *name = node->label;
    return node_is_kind(node, KIND_FUNCTION) &&
           (begins_camel_case(name, "cu") || begins_camel_case(name, "cuda") ||
            begins_camel_case(name, "__cuda") || text_begins(name, "(libcuda") ||
            text_begins(name, "(libcupti") || text_begins(name, "libcudart_static"));
}

bool node_is_import(const tmr_profile_node *node) {
    return text_begins(node->label, "<module> ") && node_is_of_call_path(node->parent);
}

bool node_is_of_call_path(const tmr_profile_node *node) {
    return node_is_kind(node, KIND_FUNCTION) || node_is_kind(node, KIND_LINE) ||
           node_is_kind(node, "instruction");
}

bool node_has_signature(const tmr_profile_node *node) {
    return node_is_kind(node, "kernel") || node_is_kind(node, KIND_FUNCTION) ||
           (node_is_kind(node, "sweep") && notes_find(node->notes, NOTE_TEXT, "mangled_name"));
}

/* ---- Sorting ---- */

struct ranked {
    tmr_profile_node *node;
    double size;
    size_t place;
};

static double size_of(const tmr_profile_node *node, struct order order) {
    if (order.key == SORT_CALL_PATHS)
        return node_is_of_call_path(node) ? node_weight(node) : HUGE_VAL;
    if (order.key == SORT_TOTAL)
        return node_weight(node);
    if (order.key != SORT_METRIC)
        return order.key == SORT_SELF ? longest_time(node, TMR_STAT_SELF) : (double)node->laps;
    const struct value *value = value_find(node, order.metric);
    tmr_statistic statistic = order.metric->kind == TMR_GAUGE ? TMR_STAT_MEAN : TMR_STAT_SUM;
    return value_has(value, statistic) ? value_at(value, statistic) : -HUGE_VAL;
}

static int by_size(const void *left, const void *right) {
    const struct ranked *a = left;
    const struct ranked *b = right;
    if (a->size != b->size)
        return a->size < b->size ? 1 : -1;
    return a->place < b->place ? -1 : 1;
}

static int by_name(const void *left, const void *right) {
    return strverscmp(((const struct ranked *)left)->node->label,
                      ((const struct ranked *)right)->node->label);
}

static bool sort_children(tmr_profile_node *parent, struct order order) {
    size_t count = 0;
    bool may_move = order.key != SORT_CALL_PATHS;
    for (const tmr_profile_node *child = parent->first_child; child; child = child->next_sibling) {
        count++;
        may_move = may_move || node_is_of_call_path(child);
    }
    if (count <= 1 || !may_move)
        return true;
    struct ranked *list = calloc(count, sizeof *list);
    if (!list)
        return false;
    tmr_profile_node *child = parent->first_child;
    for (size_t i = 0; child; i++, child = child->next_sibling)
        list[i] = (struct ranked){child, size_of(child, order), i};
    qsort(list, count, sizeof *list, order.key == SORT_NAME ? by_name : by_size);
    for (size_t i = 0; i < count; i++)
        list[i].node->next_sibling = i + 1 < count ? list[i + 1].node : NULL;
    parent->first_child = list[0].node;
    parent->last_child = list[count - 1].node;
    free(list);
    return true;
}

bool view_sort(tmr_profile_node *root, struct order order) {
    bool sorted = true;
    for (tmr_profile_node *node = root; node && sorted; node = next_parents_first(node))
        sorted = sort_children(node, order);
    return sorted;
}

/* ---- Cutting ---- */

static bool matches(const char *pattern, const char *label) {
    char anywhere[1024];
    (void)snprintf(anywhere, sizeof anywhere, "*%s*", pattern);
    return strcasestr(label, pattern) || fnmatch(anywhere, label, FNM_CASEFOLD) == 0;
}

static double weight_for(struct cuts cuts, const tmr_profile_node *node) {
    return cuts.by_self ? fmax(0, longest_time(node, TMR_STAT_SELF)) : node_weight(node);
}

/* True if any child stays. A node stays for the sake of one below it: GPU time can outweigh its
 * parent's. */
static bool cut_children(tmr_profile_node *parent, struct cuts cuts, double least_weight,
                         size_t depth) {
    size_t shown = 0;
    for (tmr_profile_node *node = parent->first_child; node; node = node->next_sibling) {
        struct cuts below = cuts;
        if (cuts.pattern && matches(cuts.pattern, node->label))
            below.pattern = NULL;
        bool leads_on = cut_children(node, below, least_weight, depth + 1);
        bool wanted = leads_on || (!below.pattern && weight_for(cuts, node) >= least_weight);
        node->hidden = !wanted || (cuts.depth && depth > cuts.depth) ||
                       (cuts.siblings && shown == cuts.siblings);
        shown += !node->hidden;
    }
    return shown > 0;
}

void view_cut(tmr_profile_node *root, struct cuts cuts) {
    double total = 0;
    for (const tmr_profile_node *node = root->first_child; node; node = node->next_sibling)
        total += weight_for(cuts, node);
    (void)cut_children(root, cuts, cuts.share * total, 1);
}

/* ---- Flattening ---- */

static bool is_recursive(const tmr_profile_node *node) {
    for (const tmr_profile_node *outer = node->parent; outer->parent; outer = outer->parent)
        if (strcmp(outer->label, node->label) == 0 && strcmp(outer->kind, node->kind) == 0)
            return true;
    return false;
}

static bool add_own_values(struct merge *merge, tmr_profile_node *into,
                           const tmr_profile_node *from) {
    struct arena *arena = &merge->profile->arena;
    bool has_partial_sum = false;
    into->laps += from->laps;
    for (const struct value *value = from->values; value; value = value->next) {
        if (!value_has(value, TMR_STAT_COUNT) && !value_is_gap(value))
            continue;
        union whole_value room;
        struct value *own = value_copy(&room, value);
        if (own->metric->kind == TMR_EXCLUSIVE)
            value_set(own, TMR_STAT_SUM, value_at(own, TMR_STAT_SELF));
        else if (is_recursive(from))
            value_set(own, TMR_STAT_SUM, 0);
        own->present = value->present & (OWN_STATISTICS | STATISTIC_BIT(TMR_STAT_SUM));
        const struct value *total = merge_value(merge, into, own);
        if (!total)
            return false;
        has_partial_sum |= total->partial && total->present;
    }
    return notes_add_all(&into->notes, from->notes, arena) &&
           (!has_partial_sum || notes_add_flag(&into->notes, FLAG_PARTIAL, arena));
}

tmr_profile_node *view_flatten(tmr_profile *profile, const tmr_profile_node *root) {
    struct merge merge = {profile, profile_add_node(profile, NULL, "", ""), MERGE_ONE_THREAD};
    bool whole = merge.root != NULL;
    for (const tmr_profile_node *node = root; whole && (node = next_parents_first(node));) {
        tmr_profile_node *into = merge_counterpart(&merge, merge.root, node);
        whole = into && add_own_values(&merge, into, node);
    }
    index_release(&merge.nodes);
    return whole ? merge.root : NULL;
}
