#include "core/registry.h"

#include "core/diagnostics.h"
#include "core/settings.h"
#include "core/state.h"
#include "storage/name.h"
#include "support/locks.h"
#include "support/sized.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-."

enum {
    LARGEST_LAP = 1 << 20
};

static struct component components[MOST_COMPONENTS];
static _Atomic size_t component_count;

struct component *registry_at(size_t index) {
    return index < load_acquire(&component_count) ? &components[index] : NULL;
}

#define FOR_EACH_COMPONENT(component)                                                              \
    for (struct component *component = registry_at(0); component;                                  \
         (component) = registry_at((size_t)((component)-components) + 1))

struct component *registry_find(struct word name) {
    FOR_EACH_COMPONENT(component) {
        if (word_is(name, component->hooks.name))
            return component;
    }
    return NULL;
}

const char *registry_nearest_name(struct word name) {
    struct guess guess = {.typed = name};
    FOR_EACH_COMPONENT(component) {
        if (strncmp(component->hooks.name, "tmr.", strlen("tmr.")) != 0)
            guess_consider(&guess, component->hooks.name);
    }
    return guess.nearest ? guess.nearest : "none";
}

/* ---- Registration. The checks give what is wrong, or NULL. ---- */

static const char *copy_hooks(const tmr_component *given, tmr_component *hooks) {
    if (!copy_sized(hooks, sizeof *hooks, given))
        return "its size is not sizeof(tmr_component), or it uses fields of a newer tmr";
    if (!hooks->name || !*hooks->name || hooks->name[strspn(hooks->name, NAME_CHARACTERS)])
        return "a name is made of letters, digits, '_', '-' and '.'";
    if (hooks->lap_size > LARGEST_LAP)
        return "its lap_size is over 1 MiB";
    for (const tmr_setting *setting = hooks->settings; setting && setting->name; setting++)
        if (settings_declare(setting) == TMR_INVALID)
            return "a setting needs a name that begins with TMR_, a type and a default";
    hooks->settings = NULL;
    return NULL;
}

static const char *append(const tmr_component *hooks) {
    HOLD(LOCK_REGISTRY);
    size_t index = load_relaxed(&component_count);
    if (registry_find(word_trimmed(hooks->name)))
        return "the name is taken";
    if (index == MOST_COMPONENTS)
        return "there are 63 components already";
    components[index].hooks = *hooks;
    components[index].bit = UINT64_C(1) << index;
    long_lock_init(&components[index].init_lock);
    store_release(&component_count, index + 1);
    return NULL;
}

tmr_status registry_add(const tmr_component *given) {
    tmr_component hooks = {0};
    const char *objection = copy_hooks(given, &hooks);
    if (!objection) {
        hooks.name = text_intern(hooks.name);
        hooks.description = text_intern(hooks.description ? hooks.description : "");
        if (!hooks.name || !hooks.description)
            return report_no_memory();
        objection = append(&hooks);
    }
    if (!objection)
        return TMR_OK;
    diagnose_each(TMR_WARNING, "bad_component", "component \"%.80s\" is not registered: %s",
                  hooks.name ? hooks.name : "", objection);
    return TMR_INVALID;
}

struct component *registry_add_hidden(const tmr_component *hooks) {
    return registry_add(hooks) == TMR_OK ? registry_find(word_trimmed(hooks->name)) : NULL;
}

/* ---- States ---- */

enum component_state component_start(struct component *component) {
    enum component_state state = load_acquire(&component->state);
    if (state > COMPONENT_STARTING)
        return state;
    HOLD_LONG(&component->init_lock);
    state = load_acquire(&component->state);
    if (state != COMPONENT_UNTRIED)
        return state;
    store_relaxed(&component->starter, pthread_self());
    store_release(&component->state, COMPONENT_STARTING);

    const tmr_component *hooks = &component->hooks;
    const char *why_not = NULL;
    tmr_status status = hooks->init ? hooks->init(hooks->context, &why_not) : TMR_OK;
    if (status != TMR_OK && !(why_not && (component->why_not = text_intern(why_not))))
        component->why_not = status == TMR_UNAVAILABLE
                                 ? "it gave no reason, but an earlier warning may"
                                 : tmr_status_text(status);
    if (status == TMR_OK && component_is_deferred(component))
        process_take_on(DUTY_FINALIZE);
    state = status == TMR_OK ? COMPONENT_READY : COMPONENT_UNAVAILABLE;
    store_release(&component->state, state);
    return state;
}

uint64_t components_starting_here(void) {
    uint64_t starting = 0;
    FOR_EACH_COMPONENT(component) {
        if (load_acquire(&component->state) == COMPONENT_STARTING &&
            pthread_equal(load_relaxed(&component->starter), pthread_self()))
            starting |= component->bit;
    }
    return starting;
}

static bool is_ready(const struct component *component) {
    return load_acquire(&component->state) == COMPONENT_READY;
}

uint64_t components_with_finalize(void) {
    uint64_t found = 0;
    FOR_EACH_COMPONENT(component) {
        if (component->hooks.finalize && is_ready(component))
            found |= component->bit;
    }
    return found;
}

/* Takes the ready one with the lowest finalize priority out of the set; NULL when none is left. */
static struct component *take_next(uint64_t *set) {
    struct component *next = NULL;
    FOR_EACH_COMPONENT(component) {
        if ((*set & component->bit) && is_ready(component) &&
            (!next || component->hooks.finalize_priority < next->hooks.finalize_priority))
            next = component;
    }
    if (next)
        *set &= ~next->bit;
    return next;
}

static bool in_hook; /* under the output lock: a hook may take a snapshot itself */

void components_flush(void) {
    if (in_hook)
        return;
    in_hook = true;
    uint64_t left = UINT64_MAX;
    for (struct component *component; (component = take_next(&left));)
        if (component->hooks.flush)
            component->hooks.flush(component->hooks.context);
    in_hook = false;
}

void components_reset(void) {
    components_flush();
    uint64_t left = UINT64_MAX;
    for (struct component *component; (component = take_next(&left));)
        if (component->hooks.reset)
            component->hooks.reset(component->hooks.context);
}

void components_finalize(uint64_t left) {
    if (in_hook)
        return;
    components_flush();
    in_hook = true;
    for (struct component *component; (component = take_next(&left));) {
        store_release(&component->state, COMPONENT_FINISHED);
        component->hooks.finalize(component->hooks.context);
    }
    in_hook = false;
}

static bool cannot_go_on_in_child(const struct component *component) {
    const tmr_component *hooks = &component->hooks;
    return is_ready(component) && component_is_deferred(component) &&
           !(hooks->survives_fork && hooks->survives_fork(hooks->context));
}

uint64_t components_after_fork(void) {
    uint64_t left_behind = 0;
    in_hook = false;
    FOR_EACH_COMPONENT(component) {
        const tmr_component *hooks = &component->hooks;
        long_lock_init(&component->init_lock);
        bool half_started = load_relaxed(&component->state) == COMPONENT_STARTING;
        if (is_ready(component) && hooks->after_fork) {
            hooks->after_fork(hooks->context);
        } else if (half_started || cannot_go_on_in_child(component)) {
            component->why_not = "it does not carry over to the child of a fork";
            store_relaxed(&component->state, COMPONENT_UNAVAILABLE);
            left_behind |= component->bit;
        }
    }
    return left_behind;
}
