#include "core/plan.h"

#include "core/diagnostics.h"
#include "core/settings.h"
#include "core/state.h"
#include "storage/metric.h"
#include "storage/name.h"
#include "support/buffer.h"
#include "support/invariant.h"
#include "support/locks.h"

#include <string.h>

struct selection default_selection; /* the head of the list of all */

/* All under LOCK_REGISTRY. */
static struct arena arena;
static struct plan *plans;
static const struct coverage *mixed_coverages;
static uint64_t retired, always, warned_of;

/* ---- Selections ---- */

static struct selection *find_selection(const char *interned_list) {
    struct selection *selection = &default_selection;
    while (selection && selection->list != interned_list)
        selection = load_acquire(&selection->next);
    return selection;
}

struct selection *selection_intern(const char *list) {
    if (list && !(list = text_intern(list)))
        return NULL;
    struct selection *selection = find_selection(list);
    if (selection)
        return selection;
    HOLD(LOCK_REGISTRY);
    if (!(selection = find_selection(list)) && (selection = ARENA_NEW(&arena, struct selection))) {
        selection->list = list;
        store_relaxed(&selection->next, load_relaxed(&default_selection.next));
        store_release(&default_selection.next, selection);
    }
    return selection;
}

void plans_invalidate(void) {
    HOLD(LOCK_REGISTRY);
    for (struct selection *selection = &default_selection; selection;
         selection = load_relaxed(&selection->next))
        store_relaxed(&selection->plan, NULL);
    process_advance_generation();
}

void plans_include_always(uint64_t components) {
    {
        HOLD(LOCK_REGISTRY);
        always = components;
    }
    plans_invalidate();
}

/* ---- Plans ---- */

static void do_nothing(void *context, void *lap, tmr_node *node) {
    (void)context, (void)lap, (void)node;
}

static void start_all(void *context, void *laps, tmr_node *node) {
    const struct plan *plan = context;
    for (const struct step *step = plan->steps; step != plan->end; step++)
        load_acquire (&step->start)(step->context, (char *)laps + step->lap_offset, node);
}

static void stop_all(void *context, void *laps, tmr_node *node) {
    const struct plan *plan = context;
    for (const struct step *step = plan->end; step != plan->steps;) {
        step--;
        load_acquire (&step->stop)(step->context, (char *)laps + step->lap_offset, node);
    }
}

static const struct component *take_first_to_start(uint64_t *set) {
    const struct component *first = NULL;
    const struct component *component;
    for (size_t i = 0; (component = registry_at(i)); i++)
        if ((*set & component->bit) &&
            (!first || component->hooks.start_priority < first->hooks.start_priority))
            first = component;
    if (first)
        *set &= ~first->bit;
    return first;
}

static struct plan *new_plan(uint64_t components) {
    size_t size =
        sizeof(struct plan) + (size_t)__builtin_popcountll(components) * sizeof(struct step);
    struct plan *plan = arena_allocate(&arena, size, _Alignof(struct plan));
    if (!plan)
        return NULL;
    plan->coverage.some = components;
    plan->end = plan->steps;
    for (const struct component *component; (component = take_first_to_start(&components));) {
        const tmr_component *hooks = &component->hooks;
        plan->deferred |= component_is_deferred(component) ? component->bit : 0;
        if (!hooks->start && !hooks->stop && !hooks->peek && !hooks->pass)
            continue;
        *plan->end++ = (struct step){hooks->start ? hooks->start : do_nothing,
                                     hooks->stop ? hooks->stop : do_nothing, hooks->context,
                                     plan->lap_bytes, component};
        plan->lap_bytes += (hooks->lap_size + LAP_ALIGNMENT - 1) / LAP_ALIGNMENT * LAP_ALIGNMENT;
    }
    bool only_one = plan->end == plan->steps + 1;
    plan->whole = only_one ? plan->steps[0] : (struct step){start_all, stop_all, plan, 0, NULL};
    plan->is_clock_alone =
        only_one && strcmp(plan->whole.component->hooks.name, metric_wall_clock.name) == 0;
    if (plan->lap_bytes == 0)
        plan->lap_bytes = LAP_ALIGNMENT;
    plan->next = plans;
    return plans = plan;
}

static const struct plan *plan_for(uint64_t components) {
    INVARIANT(lock_is_held(LOCK_REGISTRY));
    for (const struct plan *plan = plans; plan; plan = plan->next)
        if (plan->coverage.some == components)
            return plan;
    return new_plan(components);
}

static void retire(struct step *step, uint64_t components) {
    if (step->component && (step->component->bit & components)) {
        /* In this order, so that no lap is stopped that was not started. */
        store_release(&step->stop, do_nothing);
        store_release(&step->start, do_nothing);
    }
}

void plans_retire(uint64_t components) {
    HOLD(LOCK_REGISTRY);
    retired |= components;
    for (struct plan *plan = plans; plan; plan = plan->next) {
        retire(&plan->whole, components);
        for (struct step *step = plan->steps; step < plan->end; step++)
            retire(step, components);
    }
}

const struct coverage *coverage_with(const struct coverage *coverage, const struct plan *plan) {
    if (!coverage)
        return &plan->coverage;
    if (coverage_includes(coverage, plan))
        return coverage;
    uint64_t some = coverage->some | plan->coverage.some;
    uint64_t missed = coverage->missed | (coverage->some ^ plan->coverage.some);
    HOLD(LOCK_REGISTRY);
    for (coverage = mixed_coverages; coverage; coverage = coverage->next)
        if (coverage->some == some && coverage->missed == missed)
            return coverage;
    struct coverage *mixed = ARENA_NEW(&arena, struct coverage);
    if (mixed) {
        *mixed = (struct coverage){some, missed, mixed_coverages};
        mixed_coverages = mixed;
    }
    return mixed;
}

/* ---- Resolving a list ---- */

/* Components that fail for one reason, such as having no GPU, share one line. */
static void warn_of_unavailable(uint64_t components) {
    {
        HOLD(LOCK_REGISTRY);
        components &= ~warned_of;
        warned_of |= components;
    }
    const struct component *first;
    for (size_t i = 0; (first = registry_at(i)); i++) {
        if (!(components & first->bit))
            continue;
        struct buffer others = {0};
        const struct component *other;
        for (size_t j = i + 1; (other = registry_at(j)); j++) {
            if ((components & other->bit) && strcmp(other->why_not, first->why_not) == 0) {
                buffer_format(&others, " and %s", other->hooks.name);
                components &= ~other->bit;
            }
        }
        diagnose_each(TMR_WARNING, "component_unavailable", "%s%s %s unavailable: %s",
                      first->hooks.name, buffer_text(&others), others.length ? "are" : "is",
                      first->why_not);
        buffer_release(&others);
    }
}

/* Gives the ready ones. `settled` stays true unless one of them is still in its `init`. */
static uint64_t start_components(const char *list, bool *settled) {
    uint64_t in_state[COMPONENT_FINISHED + 1] = {0};
    for (struct word name; word_next(&list, WORD_LIST_SEPARATORS, &name);) {
        struct component *component = registry_find(name);
        if (component)
            in_state[component_start(component)] |= component->bit;
        else if (!word_is(name, "none"))
            diagnose_each(TMR_WARNING, "unknown_component",
                          "there is no component \"%.*s\" (the nearest is %s)",
                          name.length < 80 ? (int)name.length : 80, name.text,
                          registry_nearest_name(name));
    }
    warn_of_unavailable(in_state[COMPONENT_UNAVAILABLE]);
    *settled = in_state[COMPONENT_STARTING] == 0;
    return in_state[COMPONENT_READY];
}

const struct plan *selection_resolve(struct selection *selection) {
    uint64_t generation = process.generation;
    bool settled;
    uint64_t components = start_components(
        selection->list ? selection->list : setting_text(SETTING_COMPONENTS), &settled);
    HOLD(LOCK_REGISTRY);
    const struct plan *plan = plan_for((components | always) & ~retired);
    if (settled && process.generation == generation)
        store_release(&selection->plan, plan);
    return plan;
}
