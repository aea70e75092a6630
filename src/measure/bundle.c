/* Bundles: interning them, and reading their last lap. */
#include "core/diagnostics.h"
#include "measure/fold.h"
#include "measure/thread.h"
#include "support/guard.h"

static struct arena arena;
static struct index bundles;

static uint32_t hash_of(const void *item) {
    const tmr_bundle *bundle = item;
    return bundle->name->hash ^ hash_pointer(bundle->selection);
}

static bool matches(const void *item, const void *key) {
    return memcmp(item, key, sizeof(tmr_bundle)) == 0;
}

static tmr_bundle *intern(const tmr_bundle *key) {
    tmr_bundle *bundle = index_find(&bundles, hash_of(key), matches, key);
    if (bundle)
        return bundle;
    HOLD(LOCK_REGISTRY);
    bundle = index_find(&bundles, hash_of(key), matches, key);
    if (bundle || !(bundle = ARENA_NEW(&arena, tmr_bundle)))
        return bundle;
    *bundle = *key;
    return index_add(&bundles, bundle, hash_of) ? bundle : NULL;
}

tmr_bundle *tmr_bundle_get(const char *label, const char *components) {
    if (!label) {
        (void)refuse_null(__func__);
        return NULL;
    }
    GUARD_THREAD();
    FOLD_ROOM(room);
    tmr_bundle key = {name_intern(KIND_REGION, fold_at_start(&room, label)),
                      selection_intern(components)};
    key.label_bits = key.name ? label_bits(key.name->hash) : 0;
    tmr_bundle *bundle = key.name && key.selection ? intern(&key) : NULL;
    if (!bundle)
        (void)report_no_memory();
    return bundle;
}

/* A metric that no component asked for in its `init` may be any deferred one's. */
static bool is_deferred(const struct plan *plan, const tmr_metric *metric) {
    uint64_t owners = load_relaxed(&metric->owners);
    return (owners ? owners & plan->deferred : plan->deferred) != 0;
}

/* One that was made before tmr had read its settings keeps its numbers. */
static bool is_of_bundle(const struct frame *frame, const tmr_bundle *bundle) {
    FOLD_ROOM(room);
    const char *label = bundle->name->text;
    return frame_has_either_label(frame, label, fold_at_stop(&room, label));
}

tmr_status tmr_bundle_last(const tmr_bundle *bundle, const char *metric, double *value) {
    if (!bundle || !metric || !value)
        return refuse_null(__func__);
    const struct thread *thread = local.thread;
    const struct frame *frame = local.last_lap;
    const tmr_metric *wanted = metric_find(metric);
    bool is_latest = frame && frame == thread_top(thread)->above;
    if (!wanted || !is_latest || !is_of_bundle(frame, bundle))
        return TMR_ABSENT;
    bool was_short = frame_kind(frame) == FRAME_SHORT_LAP;
    if (was_short && wanted == &metric_wall_clock) {
        *value = (double)ticks_in_nanoseconds(frame->totals->latest);
        return TMR_OK;
    }

    double total = 0;
    bool found = false;
    for (size_t i = 0; !was_short && i < thread->last_record_count; i++) {
        if (thread->last_records[i].metric == wanted) {
            total = thread->last_records[i].value + (wanted->kind == TMR_GAUGE ? 0 : total);
            found = true;
        }
    }
    if (!found)
        return is_deferred(load_relaxed(&frame->plan), wanted) ? TMR_PENDING : TMR_ABSENT;
    *value = total;
    return TMR_OK;
}
