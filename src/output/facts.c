#include "output/facts.h"

#include "core/diagnostics.h"
#include "profile/host.h"
#include "storage/name.h"
#include "support/guard.h"
#include "support/locks.h"

/* A tally's number, metadata's text, or a GPU's index and name. */
struct fact {
    _Atomic(struct fact *) next;
    const char *key;
    _Atomic(const char *) text;
    _Atomic uint64_t number;
};

static struct arena arena;
static _Atomic(struct fact *) tallies, metadata, gpus;

static tmr_status store_fact(_Atomic(struct fact *) *link, const char *key, const char *text,
                             uint64_t number) {
    GUARD_THREAD();
    if (!(key = text_intern(key)) || !(text = text_intern(text)))
        return report_no_memory();
    struct fact *fact;
    {
        HOLD(LOCK_SETTINGS);
        while ((fact = load_relaxed(link)) && fact->key != key)
            link = &fact->next;
        if (!fact && (fact = ARENA_NEW(&arena, struct fact)))
            fact->key = key;
        if (fact) {
            store_release(&fact->text, text);
            store_relaxed(&fact->number, number);
            store_release(link, fact);
        }
    }
    return fact ? TMR_OK : report_no_memory();
}

tmr_status tmr_tally(const char *name, uint64_t count) {
    return name ? store_fact(&tallies, name, "", count) : refuse_null(__func__);
}

tmr_status tmr_metadata(const char *key, const char *text) {
    return key && text ? store_fact(&metadata, key, text, 0) : refuse_null(__func__);
}

tmr_status tmr_gpu_used(uint32_t index, const char *name, const char *pci_bus_id) {
    return name && pci_bus_id ? store_fact(&gpus, pci_bus_id, name, index) : refuse_null(__func__);
}

static json_t *describe_entries(const struct fact *fact, bool as_text) {
    json_t *object = json_object();
    for (; fact; fact = load_acquire(&fact->next)) {
        json_t *key = json_from_text(fact->key);
        json_object_set_new(object, json_string_value(key),
                            as_text ? json_from_text(load_acquire(&fact->text))
                                    : json_integer((json_int_t)load_relaxed(&fact->number)));
        json_decref(key);
    }
    return object;
}

static json_t *describe_gpus(const struct fact *fact) {
    json_t *array = json_array();
    for (; fact; fact = load_acquire(&fact->next))
        json_array_append_new(array, host_describe_gpu((uint32_t)load_relaxed(&fact->number),
                                                       load_acquire(&fact->text), fact->key));
    return array;
}

bool facts_describe(json_t *description) {
    json_t *hardware = json_object_get(description, "hardware");
    return (!gpus || json_object_set_new(hardware, "gpus", describe_gpus(gpus)) == 0) &&
           (!metadata ||
            json_object_set_new(description, "metadata", describe_entries(metadata, true)) == 0) &&
           (!tallies ||
            json_object_set_new(description, "tallies", describe_entries(tallies, false)) == 0);
}

void facts_after_fork(void) {
    store_relaxed(&tallies, NULL);
    store_relaxed(&gpus, NULL);
}
