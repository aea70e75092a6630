/* Following threads from region to region, as a component does with tmr_follow_threads(). */
#include "harness.h"

#include <tmr/component.h>

static void print_place(void *context, tmr_node *region, int is_left_out, uint64_t time) {
    printf("%s%s%s ", (const char *)context, region ? tmr_node_label(region) : "-",
           is_left_out ? "!" : "");
}

static void *work_for(void *parent) {
    CHECK(tmr_adopt(parent) == TMR_OK);
    lap("part");
    CHECK(tmr_unadopt() == TMR_OK);
    return NULL;
}

SCENARIO(every_change) {
    CHECK(tmr_follow_threads(NULL, NULL) == TMR_INVALID);
    lap("before");
    CHECK(tmr_follow_threads(print_place, "") == TMR_OK);
    start_bundle("outer", "cpu_clock");
    lap("inner");
    tmr_mute();
    tmr_unmute();
    CHECK(tmr_tool_time_add(tmr_here(), 1) == TMR_OK);
    join(start_thread(work_for, tmr_here()));
    tmr_pop("outer");
    CHECK(tmr_follow_threads(print_place, "also:") == TMR_OK);
    lap("last");
}

TEST(a_follower_hears_of_regions_mutes_tool_time_and_adoption) {
    assert_string_equal(RUN(every_change)->out,
                        "outer inner outer outer! outer outer! outer outer part outer - - "
                        "also:last last also:- - ");
}

static struct {
    tmr_node *region;
    uint64_t since, changes;
    double time_in_b;
} followed;

static void add_up(void *unused, tmr_node *region, int is_left_out, uint64_t time) {
    if (followed.region && strcmp(tmr_node_label(followed.region), "b") == 0)
        followed.time_in_b += (double)time - (double)followed.since;
    followed.region = region;
    followed.since = time;
    followed.changes++;
}

/* Long enough for the laps to become short ones, which call no hook. */
SCENARIO(many_laps) {
    CHECK(tmr_follow_threads(add_up, NULL) == TMR_OK);
    for (int i = 0; i < 1000; i++) {
        lap_of(tmr_bundle_get("a", NULL));
        CHECK(tmr_push("b") == TMR_OK && followed.region == tmr_here());
        spin(0.3 * MS);
        CHECK(tmr_pop("b") == TMR_OK && !followed.region);
    }
    CHECK(followed.changes == 4000);
    printf("%.0f", followed.time_in_b);
}

TEST(the_times_that_a_follower_hears_agree_with_the_laps) {
    const struct run *run = RUN(many_laps);
    assert_near(strtod(run->out, NULL), value(at(run->profile, "b"), "wall_clock", TMR_STAT_SUM),
                0.05);
}
