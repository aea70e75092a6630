#include "components/cupti_activity/idle.h"

#include "components/gpu_settings.h"
#include "paths/call_tree.h"
#include "paths/sightings.h"
#include "support/clock.h"
#include "support/index.h"
#include "support/locks.h"
#include "support/words.h"

/* Any loop of outermost regions spends some moments between them, which are not worth a node. */
#define LEAST_UNPLACED_TIME MILLISECOND
#define LEAST_UNPLACED_SHARE 0.005

/* ---- Time outside all regions ---- */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct outside {
    uint64_t first_time, held_back;
    tmr_node *node; /* once there is enough */
} outside;

/* As for work, "(unplaced)" takes it only if the component is asked for everywhere. */
static tmr_node *node_for_outside(const struct gap *gap, uint64_t nanoseconds) {
    HOLD_MUTEX(&lock);
    if (outside.node)
        return outside.node;
    outside.first_time = outside.first_time ? outside.first_time : gap->from;
    uint64_t total = outside.held_back + nanoseconds;
    if (total >= LEAST_UNPLACED_TIME &&
        (double)total >= LEAST_UNPLACED_SHARE * ((double)gap->to - (double)outside.first_time) &&
        word_is_listed(tmr_setting_get("TMR_COMPONENTS"), ACTIVITY) &&
        (outside.node = tmr_node_unplaced()) && outside.held_back > 0)
        tmr_node_record_total(outside.node, work_metrics[GPU_IDLE], (double)outside.held_back, 1);
    outside.held_back = total;
    return outside.node;
}

void idle_reset(void) {
    HOLD_MUTEX(&lock);
    outside = (struct outside){0};
}

/* ---- Sums ---- */

static void record(const struct idle_sum *sum) {
    if (sum->site)
        estimates_add(sum->site, sum->node, GPU_IDLE, (double)sum->nanoseconds);
    if (!sum->node)
        return;
    if (sum->site != SITE_OF_PAUSES)
        tmr_node_record_total(sum->node, work_metrics[GPU_IDLE], (double)sum->nanoseconds,
                              sum->stays);
    if (sum->is_in_doubt)
        tmr_node_flag(sum->node, IDLE_IN_DOUBT);
    if (sum->is_rough)
        tmr_node_flag(sum->node, "estimated");
}

struct addition {
    struct idle_sums *sums;
    const struct gap *gap;
    bool is_rough; /* the stay in hand */
};

static void add_part(void *context, tmr_node *node, uint64_t nanoseconds) {
    const struct addition *addition = context;
    const struct gap *gap = addition->gap;
    struct idle_sum *slots = addition->sums->slots;
    struct idle_sum *sum = &slots[(hash_pointer(node) ^ 3 * hash_pointer(gap->site)) %
                                  COUNT_OF(addition->sums->slots)];
    if (sum->node != node || sum->site != gap->site) {
        record(sum);
        *sum = (struct idle_sum){node, gap->site};
    }
    sum->nanoseconds += nanoseconds;
    sum->stays++;
    sum->is_in_doubt |= gap->is_in_doubt;
    sum->is_rough |= addition->is_rough;
}

/* The launch's region stands in where there is no trail, and may be one of its functions. */
static tmr_node *region_of(const struct visited_stay *stay, const struct gap *gap) {
    if (stay->place == LEFT_OUT)
        return NULL;
    if (!stay->place)
        return node_for_outside(gap, stay->to - stay->from);
    return stay->place == gap->region ? call_tree_region_of(stay->place) : stay->place;
}

static void add_stay(void *context, const struct visited_stay *stay) {
    struct addition *addition = context;
    if (stay->from == stay->to)
        return;
    addition->is_rough = stay->is_rough;
    sightings_share_out(
        &(struct stretch){stay->thread, region_of(stay, addition->gap), stay->from, stay->to},
        add_part, addition);
}

void idle_begin(struct idle_sums *sums) {
    *sums = (struct idle_sums){tmr_setting_number("TMR_ADOPT_MAIN") != 0};
}

void idle_add(struct idle_sums *sums, const struct gap *gap) {
    trail_visit(gap->trail,
                &(struct trail_query){gap->from, gap->to, sums->borrows_main, gap->region, add_stay,
                                      &(struct addition){sums, gap}});
}

static void doubt_stay(void *unused, const struct visited_stay *stay) {
    if (stay->place && stay->place != LEFT_OUT)
        tmr_node_flag(stay->place, IDLE_IN_DOUBT);
}

void idle_doubt(const struct idle_sums *sums, const struct gap *gap) {
    trail_visit(gap->trail, &(struct trail_query){gap->from, gap->to, sums->borrows_main,
                                                  gap->region, doubt_stay});
}

void idle_end(struct idle_sums *sums) {
    for (size_t i = 0; i < COUNT_OF(sums->slots); i++)
        record(&sums->slots[i]);
}
