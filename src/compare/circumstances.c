#include "compare/circumstances.h"

#include "profile/host.h"
#include "profile/processes.h"
#include "support/words.h"

#include <stdlib.h>

/* They say where results go, which differs for each run. */
#define OUTPUT_SETTINGS "settings.TMR_OUTPUT,settings.TMR_REPORT,settings.TMR_SWEEP_LOG"

/* ---- Facts: {name: {side: {text: true}}}, since an object is a set ---- */

static bool add_text(json_t *facts, const char *side, const char *name, const char *text) {
    json_t *texts = json_object_within(json_object_within(facts, name), side);
    return json_object_set_new(texts, text, json_true()) == 0;
}

/* Objects and lists are taken apart, so that only what differs in them is told. */
static bool add_json(json_t *facts, const char *side, struct buffer *name, json_t *json) {
    size_t length = name->length;
    bool added = true;
    const char *key;
    size_t place;
    json_t *member;
    json_object_foreach(json, key, member) {
        buffer_format(name, ".%s", key);
        added &= add_json(facts, side, name, member);
        buffer_truncate(name, length);
    }
    json_array_foreach(json, place, member) {
        buffer_format(name, "[%zu]", place);
        added &= add_json(facts, side, name, member);
        buffer_truncate(name, length);
    }
    if (!json || json_is_object(json) || json_is_array(json))
        return added;
    if (json_is_string(json))
        return add_text(facts, side, buffer_text(name), json_string_value(json));
    char text[32];
    if (json_is_number(json))
        (void)snprintf(text, sizeof text, "%.15g", json_number_value(json));
    else
        (void)snprintf(text, sizeof text, "%s", json_is_true(json) ? "true" : "false");
    return add_text(facts, side, buffer_text(name), text);
}

static bool add_run(json_t *facts, const char *side, const tmr_profile *run) {
    static const char *const sections[] = {"settings", "metadata", "hardware"};
    struct buffer text = {0};
    profile_add_command(&text, run);
    bool added = add_text(facts, side, "command", text.length > 0 ? text.bytes + 1 : "");
    buffer_truncate(&text, 0);
    buffer_format(&text, "%ju", (uintmax_t)profile_process_count(run));
    added &= add_text(facts, side, "processes", buffer_text(&text));
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        buffer_truncate(&text, 0);
        buffer_add(&text, sections[i]);
        added &= add_json(facts, side, &text, json_object_get(run->description, sections[i]));
    }
    added &= !text.failed;
    buffer_release(&text);
    return added;
}

/* ---- Differences ---- */

/* A setting that one side lacks is of another release of tmr. */
static bool is_worth_telling(const char *name, const json_t *old, const json_t *new) {
    return !json_equal(old, new) && !word_is_listed(OUTPUT_SETTINGS, name) &&
           ((old && new) || !text_begins(name, "settings."));
}

static json_t *keys_of(json_t *object) {
    json_t *keys = json_array();
    const char *key;
    json_t *unused;
    json_object_foreach(object, key, unused) {
        json_array_append_new(keys, json_from_text(key));
    }
    return keys;
}

json_t *circumstances_that_differ(const struct comparison *comparison) {
    json_t *facts = json_object();
    json_t *differences = json_object();
    bool whole = facts && differences;
    for (size_t run = 0; whole && run < comparison->paths.run_count; run++)
        whole = add_run(facts, run < comparison->new.first ? "old" : "new",
                        comparison->paths.runs[run].profile);
    const char *name;
    json_t *fact;
    json_object_foreach(facts, name, fact) {
        json_t *old = json_object_get(fact, "old");
        json_t *new = json_object_get(fact, "new");
        if (whole && is_worth_telling(name, old, new))
            whole = json_object_set_new(
                        differences, name,
                        json_pack("{so so}", "old", keys_of(old), "new", keys_of(new))) == 0;
    }
    json_decref(facts);
    if (whole)
        return differences;
    json_decref(differences);
    return NULL;
}
