/* The reading half of <tmr/profile.h>. */
#include "profile/profile.h"

#include <string.h>

const tmr_profile_node *tmr_profile_root(const tmr_profile *profile) {
    return profile ? profile->root : NULL;
}

const tmr_profile_node *tmr_profile_thread_root(const tmr_profile *profile, size_t index) {
    const struct profile_thread *thread = profile ? profile->threads : NULL;
    for (; thread && index > 0; index--)
        thread = thread->next;
    return thread ? thread->root : NULL;
}

const tmr_profile_node *tmr_profile_first_child(const tmr_profile_node *node) {
    return node ? node->first_child : NULL;
}

const tmr_profile_node *tmr_profile_next_sibling(const tmr_profile_node *node) {
    return node ? node->next_sibling : NULL;
}

const tmr_profile_node *tmr_profile_parent(const tmr_profile_node *node) {
    return node ? node->parent : NULL;
}

const tmr_profile_node *tmr_profile_child(const tmr_profile_node *node, const char *label) {
    const tmr_profile_node *child = node && label ? node->first_child : NULL;
    while (child && strcmp(child->label, label) != 0)
        child = child->next_sibling;
    return child;
}

const char *tmr_profile_label(const tmr_profile_node *node) {
    return node ? node->label : "";
}

const char *tmr_profile_kind(const tmr_profile_node *node) {
    return node ? node->kind : "";
}

uint64_t tmr_profile_laps(const tmr_profile_node *node) {
    return node ? node->laps : 0;
}

static const struct note *find_note(const tmr_profile_node *node, enum note_type type,
                                    const char *name) {
    return node && name ? notes_find(node->notes, type, name) : NULL;
}

int tmr_profile_has_flag(const tmr_profile_node *node, const char *flag) {
    return find_note(node, NOTE_FLAG, flag) != NULL;
}

tmr_status tmr_profile_attribute_number(const tmr_profile_node *node, const char *attribute,
                                        double *number) {
    if (!attribute || !number)
        return TMR_INVALID;
    const struct note *note = find_note(node, NOTE_NUMBER, attribute);
    if (!note)
        return TMR_ABSENT;
    *number = note->number;
    return TMR_OK;
}

const char *tmr_profile_attribute_text(const tmr_profile_node *node, const char *attribute) {
    const struct note *note = find_note(node, NOTE_TEXT, attribute);
    return note ? note->text : NULL;
}

tmr_status tmr_profile_value(const tmr_profile_node *node, const char *metric,
                             tmr_statistic statistic, double *value) {
    if (!metric || !value || (unsigned)statistic > TMR_STAT_P99)
        return TMR_INVALID;
    const struct value *found = value_named(node, metric);
    if (!value_has(found, statistic))
        return TMR_ABSENT;
    *value = value_at(found, statistic);
    return TMR_OK;
}

const char *tmr_profile_metric(const tmr_profile *profile, size_t index, const char **unit,
                               tmr_metric_kind *kind) {
    if (!profile || index >= profile->listed_count)
        return NULL;
    const struct profile_metric *metric = profile->metrics[index];
    if (unit)
        *unit = metric->unit;
    if (kind)
        *kind = metric->kind;
    return metric->name;
}

const char *tmr_profile_diagnostic(const tmr_profile *profile, size_t index, tmr_severity *severity,
                                   uint64_t *count, const char **message) {
    const struct profile_diagnostic *diagnostic = profile ? profile->diagnostics : NULL;
    for (; diagnostic && index > 0; index--)
        diagnostic = diagnostic->next;
    if (!diagnostic)
        return NULL;
    if (severity)
        *severity = diagnostic->severity;
    if (count)
        *count = diagnostic->count;
    if (message)
        *message = diagnostic->message;
    return diagnostic->code;
}
