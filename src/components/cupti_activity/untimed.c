#include "components/cupti_activity/untimed.h"

#include "components/cupti_activity/idle.h"
#include "components/gpu_settings.h"
#include "gpu/listeners.h"
#include "gpu/windows.h"
#include "support/fast_clock.h"

#include <limits.h>

/* A wait that takes this long has been held up by the GPU. */
#define REAL_WAIT MILLISECOND

static THREAD_LOCAL struct {
    struct site *site;
    bool is_adopted;
} this_call;

/* These are guesses anyway, so threads may overwrite each other's. */
static _Atomic uint64_t first_launch;
static _Atomic uint64_t drained; /* when the work that has been launched will probably be over */
static _Atomic bool last_was_timed;

/* A sample would miss a rare pause, such as for a checkpoint, or count it many times over. So where
 * no record will tell of one, it is inferred from the calls. */
static OUT_OF_LINE void add_pause(uint64_t from, uint64_t to, tmr_node *region) {
    struct idle_sums sums;
    idle_begin(&sums);
    idle_add(&sums, &(struct gap){from, to, trail_note_launch(), region, SITE_OF_PAUSES});
    idle_end(&sums);
}

static void on_enter(const struct gpu_call *call) {
    if (!call_gives_work(call) || call->own)
        return;
    tmr_node *requester = NULL;
    tmr_node *region = tmr_locate_work(ACTIVITY, &requester);
    struct site *site = this_call.site = estimates_find_site(call, region);
    this_call.is_adopted = requester && !tmr_here();
    if (!site && region)
        tmr_node_flag(region, "partial");

    uint64_t now = fast_clock_now();
    uint64_t free_from = load_relaxed(&drained);
    if (!load_relaxed(&first_launch))
        store_relaxed(&first_launch, now);
    else if (now >= free_from + LONG_PAUSE && !load_relaxed(&last_was_timed))
        add_pause(free_from, now, region);
    store_relaxed(&drained, (now > free_from ? now : free_from) +
                                (site ? estimates_usual_busy_time(site) : 0));
}

static void on_return(const struct gpu_call *call) {
    if (!call_gives_work(call) || call->own || call->failed || call->captured)
        return;
    bool is_timed = windows_role_of_call() == TIMED;
    store_relaxed(&last_was_timed, is_timed);
    if (!is_timed && this_call.site)
        estimates_count_untimed(this_call.site, this_call.is_adopted);
}

static void on_waited(const struct gpu_wait *wait) {
    uint64_t now = fast_clock_now();
    if (wait->nanoseconds >= REAL_WAIT || now < load_relaxed(&drained))
        store_relaxed(&drained, now);
}

/* Just before the tracer, whose consumers need the site. */
void untimed_listen(void) {
    static struct gpu_listener listener = {INT_MAX - 1, on_enter, on_return, .waited = on_waited};
    gpu_listen(&listener);
}

struct site *untimed_site_of_call(void) {
    return this_call.site;
}

struct device_time untimed_device_time(size_t devices) {
    double count = devices > 0 ? (double)devices : 1;
    double first = (double)first_launch;
    double now = (double)fast_clock_now();
    double last_work = (double)drained < now ? (double)drained : now;
    return (struct device_time){count * (now - first), count * (last_work - first)};
}

void untimed_reset(void) {
    first_launch = 0;
    estimates_reset();
}
