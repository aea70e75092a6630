#include "components/cupti_pc_sampling/recording.h"

#include "components/cupti_pc_sampling/shares.h"
#include "support/buffer.h"

#include <inttypes.h>
#include <string.h>

static tmr_metric *all_samples, *samples_by_reason[STALL_REASONS];

static bool get_metric(tmr_metric **metric, const char *name) {
    *metric = tmr_metric_get(name, "", TMR_EXCLUSIVE);
    return *metric && tmr_metric_set_sporadic(*metric) == TMR_OK;
}

bool recording_init(void) {
    bool has_all = get_metric(&all_samples, GPU_SAMPLES_METRIC);
    for (size_t i = 0; i < STALL_REASONS && has_all; i++)
        has_all = get_metric(&samples_by_reason[i], STALLS[i].metric);
    return has_all;
}

void record_missing_samples(tmr_node *node) {
    tmr_node_record_gap(node, all_samples);
    for (size_t i = 0; i < STALL_REASONS; i++)
        tmr_node_record_gap(node, samples_by_reason[i]);
}

/* ---- Nodes ---- */

static tmr_node *node_of_place(tmr_node *parent, const struct place *place) {
    struct buffer label = {0};
    if (place->file)
        buffer_format(&label, "%s:%" PRIu64, place->shown_file, place->number);
    else
        buffer_format(&label, "+0x%04" PRIx64, place->number);
    tmr_node *node =
        tmr_node_child(parent, place->file ? "line" : "instruction", buffer_text(&label));
    bool is_own = node && strcmp(tmr_node_label(node), buffer_text(&label)) == 0;
    buffer_release(&label);
    if (is_own && place->file)
        tmr_node_annotate_text(node, "file", place->file);
    if (is_own)
        tmr_node_annotate_number(node, place->file ? "line" : "offset", (double)place->number);
    return node ? node : parent;
}

static uint64_t unrecorded_at(const struct place *place) {
    uint64_t samples = 0;
    for (size_t i = 0; i < STALL_REASONS; i++)
        samples += place->unrecorded[i];
    return samples;
}

static void record_place(tmr_node *node, const struct place *place, double share) {
    tmr_node_record_total(node, all_samples, share * (double)unrecorded_at(place), 1);
    for (size_t i = 0; i < STALL_REASONS; i++)
        if (place->unrecorded[i])
            tmr_node_record_total(node, samples_by_reason[i], share * (double)place->unrecorded[i],
                                  1);
}

static void record_places(const struct sampled_function *function, tmr_node *parent, double share,
                          bool is_estimate) {
    struct place not_shown = {0};
    for (const struct place *place = function->places; place; place = place->next) {
        for (size_t i = 0; i < STALL_REASONS && !place->is_shown; i++)
            not_shown.unrecorded[i] += place->unrecorded[i];
        if (!place->is_shown || !unrecorded_at(place))
            continue;
        tmr_node *node = node_of_place(parent, place);
        record_place(node, place, share);
        if (is_estimate)
            tmr_node_flag(node, "estimated");
    }
    if (unrecorded_at(&not_shown))
        record_place(parent, &not_shown, share);
}

static void record_share(struct sampled_function *function, tmr_node *kernel, double share,
                         bool is_estimate) {
    tmr_node *parent = function->is_kernel || share == 0
                           ? kernel
                           : tmr_node_child(kernel, "function", function->name->readable);
    if (parent && share > 0)
        record_places(function, parent, share, is_estimate);
    for (tmr_node *node = parent; node && is_estimate; node = tmr_node_parent(node))
        tmr_node_flag(node, "estimated");
}

/* Its kernel's records were lost, or another kernel launched it. */
static void record_as_unplaced(struct sampled_function *function) {
    tmr_node *parent = tmr_node_unplaced();
    if (parent && function->is_kernel)
        parent = tmr_node_child(parent, "kernel", function->name->readable);
    if (parent)
        record_share(function, parent, 1, false);
}

void record_samples(bool is_last_time) {
    for (struct sampled_function *function = places_functions(); function;
         function = function->next) {
        if (!function->unrecorded)
            continue;
        places_show_hottest(function);
        bool is_placed = shares_divide(function, record_share);
        if (!is_placed && !is_last_time)
            continue;
        if (!is_placed)
            record_as_unplaced(function);
        function->unrecorded = 0;
        for (struct place *place = function->places; place; place = place->next)
            memset(place->unrecorded, 0, sizeof place->unrecorded);
    }
}
