/* TMR_FOLD. */
#include "harness.h"

#include <tmr/component.h>

static char label[1000];
#define NUMBERED(format, number) ((void)snprintf(label, sizeof label, format, number), label)

static void step(int i) {
    CHECK(tmr_push(NUMBERED("step %d", i)) == TMR_OK);
    tmr_bundle *solve = tmr_bundle_get(NUMBERED("solve_%d", i), NULL);
    lap_of(solve);
    double time = 0;
    CHECK(tmr_bundle_last(solve, "wall_clock", &time) == TMR_OK);
    tmr_span span;
    CHECK(tmr_span_begin(&span, NUMBERED("request %#x", i + 1)) == TMR_OK);
    CHECK(tmr_span_end(&span) == TMR_OK);
    { TMR_SCOPE(NUMBERED("add, seq = %d", i)); }
    CHECK(tmr_pop(NUMBERED("step %d", i)) == TMR_OK);
}

SCENARIO(few_steps) {
    for (int i = 0; i < 20; i++)
        step(i);
    lap("log10");
    lap("conv2d fp16");
    lap(NUMBERED("long %500d", 1));
    lap(NUMBERED("long %500d", 2));
}

TEST(numbered_labels_become_laps) {
    const tmr_profile *profile = RUN(few_steps, "TMR_FOLD=on")->profile;
    assert_laps(profile, "step *", 20);
    assert_laps(profile, "step */solve_*", 20);
    assert_laps(profile, "step */request *", 20);
    assert_laps(profile, "step */add, seq = *", 20);
    assert_true(value(at(profile, "step *"), "wall_clock", TMR_STAT_P90) > 0);
    assert_laps(profile, "log10", 1);
    assert_laps(profile, "conv2d fp16", 1);
    assert_int_equal(
        tmr_profile_laps(tmr_profile_child(tmr_profile_root(profile), text_of("long %500s", "*"))),
        2);
    assert_int_equal(problems(profile, NULL), 0);
}

TEST(nothing_is_folded_by_default) {
    assert_laps(RUN(few_steps)->profile, "step 19/solve_19", 1);
}

SCENARIO(many_steps) {
    double before = 0;
    for (int i = 0; i < 200000; i++) {
        before = i == 1000 ? resident_bytes() : before;
        step(i);
    }
    CHECK(SANITIZED || EMULATED || resident_bytes() - before < 1e6);
}

TEST(memory_stays_flat) {
    assert_laps(RUN(many_steps, "TMR_FOLD=on")->profile, "step */solve_*", 200000);
}

SCENARIO(mixed_stops) {
    tmr_bundle *early = tmr_bundle_get("step 1", NULL);
    lap_of(early);
    double time = 0;
    CHECK(tmr_bundle_last(early, "wall_clock", &time) == TMR_OK);
    tmr_bundle *late = tmr_bundle_get("step 2", NULL);
    CHECK(tmr_bundle_start(late) == TMR_OK && tmr_pop("step 2") == TMR_OK);
    CHECK(tmr_push("step 2") == TMR_OK && tmr_bundle_stop(late) == TMR_OK);

    CHECK(tmr_push("step 3") == TMR_OK);
    for (int i = 0; i < 3; i++) /* the first overflows, and the others are skipped */
        CHECK(tmr_push(NUMBERED("level %d", i)) == TMR_OK);
    for (int i = 3; i-- > 0;)
        CHECK(tmr_pop(NUMBERED("level %d", i)) == TMR_OK);
    tmr_set("TMR_ENABLED", "off");
    CHECK(tmr_bundle_start(early) == TMR_OK && tmr_push("step 2") == TMR_OK);
    tmr_set("TMR_ENABLED", "on");
    CHECK(tmr_bundle_stop(late) == TMR_OK && tmr_bundle_stop(early) == TMR_OK);
    CHECK(tmr_pop("stop 3") == TMR_MISMATCH);
    CHECK(tmr_pop("step 3") == TMR_OK);
}

TEST(stops_match_however_the_region_began) {
    const tmr_profile *profile = RUN(mixed_stops, "TMR_FOLD=on", "TMR_MAX_DEPTH=1")->profile;
    assert_laps(profile, "step *", 4);
    assert_laps(profile, "step */(overflow)", 3);
    assert_int_equal(problems(profile, "stop_without_start"), 1);
    assert_int_equal(problems(profile, "unclosed_region"), 0);
}

SCENARIO(change_while_open) {
    tmr_push("outer 1");
    tmr_set("TMR_FOLD", "on");
    tmr_push("inner 1");
    tmr_set("TMR_FOLD", "off");
    CHECK(tmr_pop("inner 1") == TMR_OK);
    CHECK(tmr_pop("outer 1") == TMR_OK);
}

TEST(the_setting_may_change_while_regions_are_open) {
    const tmr_profile *profile = RUN(change_while_open)->profile;
    assert_laps(profile, "outer 1/inner *", 1);
    assert_int_equal(problems(profile, NULL), 0);
}
