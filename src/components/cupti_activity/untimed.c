#include "components/cupti_activity/untimed.h"

#include "components/cupti_activity/forecast.h"
#include "components/cupti_activity/idle.h"
#include "components/gpu_settings.h"
#include "gpu/listeners.h"
#include "gpu/tracer.h"
#include "gpu/windows.h"
#include "paths/gpu_caller.h"
#include "support/fast_clock.h"

#include <limits.h>

#define SHORTEST_TIME_BETWEEN_FLUSHES (20 * MILLISECOND)

static THREAD_LOCAL struct {
    struct site *site;
    bool is_adopted;
} this_call;

/* Records wait until their buffer is full, which takes long if launches are few. */
static OUT_OF_LINE void fetch_first_times(void) {
    static _Atomic uint64_t last_try;
    uint64_t now = fast_clock_now();
    if (now < load_relaxed(&last_try) + SHORTEST_TIME_BETWEEN_FLUSHES)
        return;
    store_relaxed(&last_try, now);
    tracer_flush();
}

/* A sample would miss a rare pause, such as for a checkpoint, or count it many times over. So where
 * no record will tell of one, it is inferred from the calls. */
static OUT_OF_LINE void add_pause(struct outlook before, uint64_t now, tmr_node *region) {
    struct idle_sums sums;
    idle_begin(&sums);
    idle_add(&sums, &(struct gap){before.free_from, now, trail_note_launch(), region,
                                  SITE_OF_PAUSES, before.is_unsure});
    idle_end(&sums);
}

static HOT void on_enter(const struct gpu_call *call) {
    if (!call_gives_work(call) || call->own)
        return;
    tmr_node *requester = NULL;
    tmr_node *region = gpu_caller_in(tmr_locate_work(ACTIVITY, &requester), call->correlation);
    struct decoded_call decoded;
    call_decode(call, &decoded);
    struct site *site = this_call.site = estimates_find_site(&decoded.call, region);
    this_call.is_adopted = requester && !tmr_here();
    if (!site && region)
        tmr_node_flag(region, "partial");
    if (site && estimates_await_first_time(site))
        fetch_first_times();

    uint64_t now = fast_clock_now();
    struct outlook before = forecast_add_launch(call->device, decoded.call.stream, now,
                                                site ? estimates_usual_time(site) : 0);
    if (region && before.free_from > 0 && now >= before.free_from + LONG_PAUSE &&
        !windows_await_witness(call->device))
        add_pause(before, now, region);
}

static HOT void on_return(const struct gpu_call *call) {
    struct site *site = this_call.site;
    if (!call_gives_work(call) || call->own || call->failed || call->captured || !site)
        return;
    enum timing_role role = windows_timing_of_call().role;
    if (role == TIMED)
        estimates_expect_record(site);
    else
        estimates_count_untimed(site, this_call.is_adopted);
    if (role == UNTIMED)
        forecast_mark_unseen();
}

/* Just before the tracer, whose consumers need the site. */
void untimed_listen(void) {
    static struct gpu_listener listener = {INT_MAX - 1, on_enter, on_return,
                                           .waited = forecast_note_wait};
    gpu_listen(&listener);
}

struct site *untimed_site_of_call(void) {
    return this_call.site;
}
