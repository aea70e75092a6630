/* The tools that have subscribed, and calling them. */
#include "core/diagnostics.h"
#include "core/plan.h"
#include "core/state.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/loaded_code.h"
#include "support/locks.h"
#include "support/sized.h"
#include "tools/gpu_events.h"

#include <limits.h>
enum {
    MOST_SUBSCRIPTIONS = 32
};

/* Never freed, so that a handle and a dispatch in progress stay safe. */
struct tmr_subscription {
    tmr_subscriber subscriber;
    uint64_t number; /* from 1, in order of subscribing */
    _Atomic bool ended;
    _Atomic int callbacks_running;
};

static _Atomic(tmr_subscription *) slots[MOST_SUBSCRIPTIONS];
static _Atomic uint64_t newest_number;
static _Atomic unsigned wanted;
static struct component *region_events, *life_cycle;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct arena arena;
static _Atomic bool closed;

static THREAD_LOCAL bool in_callback;

/* ---- Calling ---- */

/* Gives the next subscription from a slot on, with its callback counted as running. */
static tmr_subscription *begin_next(size_t *slot) {
    while (!in_callback && *slot < MOST_SUBSCRIPTIONS) {
        tmr_subscription *subscription = load_acquire(&slots[(*slot)++]);
        if (!subscription)
            continue;
        subscription->callbacks_running++;
        if (!subscription->ended) {
            in_callback = true;
            return subscription;
        }
        subscription->callbacks_running--;
    }
    return NULL;
}

static void end_callback(tmr_subscription *subscription) {
    in_callback = false;
    subscription->callbacks_running--;
}

static bool subscribers_want(unsigned domains) {
    return (load_relaxed(&wanted) & domains) != 0;
}

static void publish_up_to(const tmr_event *event, uint64_t last_number) {
    GUARD_THREAD();
    size_t slot = 0;
    for (tmr_subscription *subscription; (subscription = begin_next(&slot));
         end_callback(subscription)) {
        const tmr_subscriber *to = &subscription->subscriber;
        unsigned domains = event->phase == TMR_PHASE_ENTER ? to->enter_domains : to->exit_domains;
        if (to->on_event && (domains & event->domain) && subscription->number <= last_number)
            to->on_event(to->context, event);
    }
}

static void publish_event(const tmr_event *event) {
    publish_up_to(event, UINT64_MAX);
}

static void publish_completion(const tmr_completion *completion) {
    size_t slot = 0;
    for (tmr_subscription *subscription; (subscription = begin_next(&slot));
         end_callback(subscription))
        if (subscription->subscriber.on_completion)
            subscription->subscriber.on_completion(subscription->subscriber.context, completion);
}

static void publish_sample(const tmr_gpu_sample *sample) {
    size_t slot = 0;
    for (tmr_subscription *subscription; (subscription = begin_next(&slot));
         end_callback(subscription))
        if (subscription->subscriber.on_sample)
            subscription->subscriber.on_sample(subscription->subscriber.context, sample);
}

static const struct publisher publisher = {subscribers_want, publish_event, publish_completion,
                                           publish_sample};

/* ---- Regions and diagnostics ---- */

/* Region events come from a component that is in every plan while someone wants them, so they cost
 * nothing otherwise. A lap notes who had subscribed, so that nobody sees only its exit. */
static void on_lap_start(void *context, void *lap, tmr_node *node) {
    *(uint64_t *)lap = load_acquire(&newest_number);
    publish_up_to(&(tmr_event){sizeof(tmr_event), TMR_DOMAIN_REGION, TMR_PHASE_ENTER, .node = node},
                  *(uint64_t *)lap);
}

static void on_lap_stop(void *context, void *lap, tmr_node *node) {
    publish_up_to(&(tmr_event){sizeof(tmr_event), TMR_DOMAIN_REGION, TMR_PHASE_EXIT, .node = node},
                  *(uint64_t *)lap);
}

static void on_problem(tmr_node *node, tmr_severity severity, const char *code,
                       const char *message) {
    tmr_problem problem = {sizeof problem, severity, code, message};
    publish_event(&(tmr_event){sizeof(tmr_event), TMR_DOMAIN_DIAGNOSTIC, TMR_PHASE_ENTER, node,
                               .problem = &problem});
}

/* ---- The table ---- */

static unsigned wants_of(const tmr_subscriber *subscriber) {
    unsigned domains =
        (subscriber->enter_domains | subscriber->exit_domains) & ~(unsigned)(COMPLETIONS | SAMPLES);
    return (subscriber->on_event ? domains : 0) | (subscriber->on_completion ? COMPLETIONS : 0) |
           (subscriber->on_sample ? SAMPLES : 0);
}

/* Needs the lock. */
static void follow_subscribers(void) {
    unsigned domains = 0;
    for (size_t slot = 0; slot < MOST_SUBSCRIPTIONS; slot++) {
        const tmr_subscription *subscription = load_relaxed(&slots[slot]);
        if (subscription && subscription->ended)
            store_relaxed(&slots[slot], NULL);
        else if (subscription)
            domains |= wants_of(&subscription->subscriber);
    }
    store_relaxed(&wanted, domains);
    diagnostics_observe(domains & TMR_DOMAIN_DIAGNOSTIC ? on_problem : NULL);
    plans_include_always(domains & TMR_DOMAIN_REGION ? region_events->bit : 0);
}

static tmr_status add(const tmr_subscriber *subscriber, tmr_subscription **added) {
    HOLD_MUTEX(&lock);
    size_t slot = 0;
    while (slot < MOST_SUBSCRIPTIONS && load_relaxed(&slots[slot]))
        slot++;
    if (slot == MOST_SUBSCRIPTIONS)
        return TMR_UNAVAILABLE;
    if (!(*added = ARENA_NEW(&arena, tmr_subscription)))
        return TMR_NO_MEMORY;
    (*added)->subscriber = *subscriber;
    (*added)->number = ++newest_number;
    store_release(&slots[slot], *added);
    follow_subscribers();
    return TMR_OK;
}

static void end(tmr_subscription *subscription, uint64_t deadline) {
    if (!subscription->ended) {
        HOLD_MUTEX(&lock);
        subscription->ended = true;
        follow_subscribers();
    }
    /* Two callbacks that waited for each other would hang. */
    while (!in_callback && subscription->callbacks_running > 0 && clock_now() < deadline)
        clock_sleep(10 * MICROSECOND);
}

tmr_status tmr_unsubscribe(tmr_subscription *subscription) {
    if (!subscription)
        return refuse_null(__func__);
    GUARD_THREAD();
    end(subscription, UINT64_MAX);
    return TMR_OK;
}

/* ---- Start and finish ---- */

static void flush(void *context) {
    gpu_events_flush();
    size_t slot = 0;
    for (tmr_subscription *subscription; (subscription = begin_next(&slot));
         end_callback(subscription))
        if (subscription->subscriber.on_flush)
            subscription->subscriber.on_flush(subscription->subscriber.context);
}

static void finish(void *context) {
    gpu_events_finish();
    closed = true;
    for (size_t slot = 0; slot < MOST_SUBSCRIPTIONS; slot++) {
        tmr_subscription *subscription = load_acquire(&slots[slot]);
        if (subscription) /* the exit may come from a signal that has interrupted a callback */
            end(subscription, clock_now() + 2 * SECOND);
        if (subscription && subscription->subscriber.on_finish)
            subscription->subscriber.on_finish(subscription->subscriber.context);
    }
}

/* A tool's state is the parent's. */
static void end_all_after_fork(void *context) {
    closed = true;
    for (size_t slot = 0; slot < MOST_SUBSCRIPTIONS; slot++) {
        tmr_subscription *subscription = atomic_exchange(&slots[slot], NULL);
        if (subscription) {
            subscription->ended = true;
            subscription->callbacks_running = 0;
        }
    }
    follow_subscribers();
}

static void register_components(void) {
    region_events = registry_add_hidden(&(tmr_component){.size = sizeof(tmr_component),
                                                         .name = "tmr.region_events",
                                                         .lap_size = sizeof(uint64_t),
                                                         .start_priority = INT_MIN,
                                                         .start = on_lap_start,
                                                         .stop = on_lap_stop});
    life_cycle = registry_add_hidden(&(tmr_component){.size = sizeof(tmr_component),
                                                      .name = "tmr.tools",
                                                      .finalize_priority = INT_MAX,
                                                      .flush = flush,
                                                      .finalize = finish,
                                                      .after_fork = end_all_after_fork});
}

tmr_status tmr_subscribe(const tmr_subscriber *subscriber, tmr_subscription **subscription) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    tmr_subscriber copy = {0};
    tmr_subscription *added = NULL;
    if (subscription)
        *subscription = NULL;
    if (!subscriber)
        return refuse_null(__func__);
    if (!copy_sized(&copy, sizeof copy, subscriber))
        return TMR_INVALID;
    GUARD_THREAD();
    if (!process_load_tools())
        return process_is_finalized() ? TMR_FINALIZED : TMR_UNAVAILABLE;
    (void)pthread_once(&once, register_components);
    if (closed || !region_events || !life_cycle)
        return TMR_UNAVAILABLE;
    (void)component_start(region_events);
    (void)component_start(life_cycle);
    if (copy.on_finish)
        process_take_on(DUTY_FINALIZE); /* before this tool's statics go */
    keep_loaded((code_address)copy.on_event);
    keep_loaded((code_address)copy.on_completion);
    keep_loaded((code_address)copy.on_finish);
    keep_loaded((code_address)copy.on_flush);
    keep_loaded((code_address)copy.on_sample);

    tmr_status status = add(&copy, &added);
    const char *why_not = NULL;
    if (status == TMR_OK && (wants_of(&copy) & (GPU_DOMAINS | COMPLETIONS | SAMPLES)))
        why_not = gpu_events_start(&publisher, wants_of(&copy));
    if (why_not && !copy.gpu_is_optional)
        warn("gpu_events_unavailable", "tools get no GPU events: %s", why_not);
    if (subscription)
        *subscription = added;
    return status;
}
