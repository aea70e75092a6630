/* What mutes and tool time take out of a lap. */
#include "harness.h"

#include <unistd.h>

/* ---- A component that measures a number which the test moves ---- */

static double meter;

static void read_meter(void *context, void *lap, tmr_node *node) {
    *(double *)lap = meter;
}

static void record_meter(void *context, void *lap, tmr_node *node) {
    tmr_node_record(node, tmr_metric_get("meter", "", TMR_INCLUSIVE), meter - *(double *)lap);
}

static void register_meter(void) {
    for (int i = 0; i < 100; i++) /* so that its metric is not among the first */
        tmr_metric_get((char[]){'m', (char)('0' + i / 10), (char)('0' + i % 10), '\0'}, "",
                       TMR_GAUGE);
    CHECK(tmr_component_register(&(tmr_component){
              sizeof(tmr_component), "meter", .lap_size = sizeof meter, .start = read_meter,
              .stop = record_meter, .peek = record_meter}) == TMR_OK);
}

static void run_muted(double amount) {
    CHECK(tmr_mute() == TMR_OK && tmr_mute() == TMR_OK);
    meter += amount;
    CHECK(tmr_unmute() == TMR_OK);
    meter += amount;
    CHECK(tmr_unmute() == TMR_OK);
}

SCENARIO(mute_some_laps) {
    register_meter();
    tmr_bundle *inner = tmr_bundle_get("inner", "meter");
    start_bundle("outer", "meter");
    for (int i = 1; i <= 5; i++) {
        double measured = 0;
        tmr_bundle_start(inner);
        meter += i;
        for (int mutes = 0; mutes < i % 3; mutes++)
            run_muted(100);
        tmr_bundle_stop(inner);
        CHECK(tmr_bundle_last(inner, "meter", &measured) == TMR_OK && measured == i);
    }
    tmr_profile *profile = snapshot();
    CHECK(value(at(profile, "outer"), "meter", TMR_STAT_MAX) == 15);
    tmr_profile_free(profile);
    tmr_pop("outer");
}

TEST(a_mute_comes_off_its_own_lap_and_leaves_all_statistics) {
    const tmr_profile *profile = RUN(mute_some_laps)->profile;
    const tmr_profile_node *inner = at(profile, "outer/inner");
    assert_exactly(value(inner, "meter", TMR_STAT_SUM), 15);
    assert_exactly(value(inner, "meter", TMR_STAT_MIN), 1);
    assert_exactly(value(inner, "meter", TMR_STAT_MAX), 5);
    assert_near(value(inner, "meter", TMR_STAT_STDDEV), sqrt(2), 1e-12);
    assert_exactly(value(at(profile, "outer"), "meter", TMR_STAT_MAX), 15);
}

static void record_two_halves(void *context, void *lap, tmr_node *node) {
    for (int half = 0; half < 2; half++)
        tmr_node_record(node, tmr_metric_get("halves", "", TMR_INCLUSIVE),
                        (meter - *(double *)lap) / 2);
}

SCENARIO(reset_while_muted) {
    register_meter();
    tmr_component_register(&(tmr_component){sizeof(tmr_component), "halves",
                                            .lap_size = sizeof meter, .start = read_meter,
                                            .stop = record_two_halves, .peek = record_two_halves});
    start_bundle("region", "wall_clock, meter, halves");
    tmr_mute();
    meter += 1000;
    usleep(100000);
    tmr_reset();
    meter += 1000;
    tmr_unmute();
    meter += 2;
    usleep(20000);
    tmr_profile *profile = snapshot();
    CHECK(value(at(profile, "region"), "halves", TMR_STAT_SUM) == 2);
    tmr_profile_free(profile);
    tmr_pop("region");
}

TEST(a_mute_comes_off_several_records_of_a_lap_and_outlasts_a_reset) {
    const tmr_profile_node *region = at(RUN(reset_while_muted)->profile, "region");
    assert_exactly(value(region, "meter", TMR_STAT_SUM), 2);
    assert_exactly(value(region, "halves", TMR_STAT_SUM), 2);
    assert_true(value(region, "wall_clock", TMR_STAT_SUM) >= 19 * MS);
}

static void mute_briefly(void *context, void *lap, tmr_node *node) {
    run_muted(100);
}

static void scribble(void *context, void *lap, tmr_node *node) {
    memset(lap, 'A', 256);
}

SCENARIO(mute_in_hooks) {
    register_meter();
    tmr_component_register(&(tmr_component){sizeof(tmr_component), "muter", .start_priority = -1,
                                            .start = mute_briefly, .stop = mute_briefly});
    tmr_component_register(
        &(tmr_component){sizeof(tmr_component), "scribbler", .lap_size = 256, .start = scribble});
    start_bundle("outer", "meter");
    lap_of(tmr_bundle_get("scribbled", "scribbler"));
    for (int i = 0; i < 3; i++) {
        start_bundle("inner", "muter, io, meter");
        meter++;
        CHECK(tmr_pop("inner") == TMR_OK);
    }
    tmr_pop("outer");
}

TEST(a_hook_may_mute_while_its_lap_has_not_begun_or_is_over) {
    const tmr_profile *profile = RUN(mute_in_hooks)->profile;
    assert_exactly(value(at(profile, "outer/inner"), "meter", TMR_STAT_SUM), 3);
    assert_exactly(value(at(profile, "outer"), "meter", TMR_STAT_SUM), 3);
    assert_int_equal(problems(profile, NULL), 0);
}

/* ---- Tool time ---- */

enum {
    WAITERS = 20
};

static double wait_began;

static void *report_wait(void *node) {
    tmr_tool_time_add(node, (uint64_t)(now_ns() - wait_began));
    return NULL;
}

SCENARIO(wait_together) {
    tmr_push("together");
    for (int round = 0; round < 2; round++) {
        pthread_t threads[WAITERS];
        wait_began = now_ns();
        usleep(60000);
        for (int i = 0; i < WAITERS; i++)
            threads[i] = start_thread(report_wait, tmr_here());
        for (int i = 0; i < WAITERS; i++)
            join(threads[i]);
        usleep(50000);
    }
    tmr_pop("together");

    tmr_push("muted meanwhile");
    usleep(30000);
    wait_began = now_ns();
    tmr_mute();
    usleep(30000);
    tmr_unmute();
    join(start_thread(report_wait, tmr_here()));
    tmr_pop("muted meanwhile");

    tmr_push("reported late");
    uint64_t before = tmr_tool_time(tmr_here());
    usleep(30000);
    for (int i = 0; i < 3; i++)
        tmr_tool_time_add(tmr_here(), 5000000);
    CHECK(tmr_tool_time(tmr_here()) - before == 15000000);
    tmr_pop("reported late");

    tmr_push("too much");
    usleep(1000);
    tmr_tool_time_add(tmr_here(), 3000000000);
    tmr_pop("too much");
}

TEST(an_instant_of_tool_time_is_left_out_once) {
    double began = now_ns();
    const tmr_profile *profile = RUN(wait_together)->profile;
    assert_between(value(at(profile, "together"), "wall_clock", TMR_STAT_SUM), 99 * MS,
                   now_ns() - began - 150 * MS);
    assert_true(value(at(profile, "muted meanwhile"), "wall_clock", TMR_STAT_SUM) >= 29 * MS);
    assert_false(tmr_profile_has_flag(at(profile, "together"), "distorted"));
    assert_true(tmr_profile_has_flag(at(profile, "too much"), "distorted"));
}
