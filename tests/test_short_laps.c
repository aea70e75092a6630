/* Laps that call no hook, as those of a region with only the clock and many laps do, must behave as
 * any other. */
#include "harness.h"

#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    WARM = 20
};

static tmr_bundle *bundle(const char *label) {
    return tmr_bundle_get(label, NULL);
}

/* The counter's rate takes some milliseconds to learn. */
static void learn_rate(void) {
    for (int i = 0; i < 5; i++) {
        lap("first");
        spin(20 * MS);
    }
}

static void warm(const char *label) {
    for (int i = 0; i < WARM; i++)
        lap_of(bundle(label));
}

static void visit(const char *parent, const char *children) {
    tmr_bundle_start(bundle(parent));
    for (; *children; children++)
        lap_of(bundle((char[]){*children, '\0'}));
    CHECK(tmr_bundle_stop(bundle(parent)) == TMR_OK);
}

SCENARIO(change_the_order) {
    learn_rate();
    for (int i = 0; i < WARM; i++) {
        visit("x", "abc");
        visit("y", "abc");
    }
    visit("x", "acb");
    visit("x", "aad");
    visit("z", "bc");
    visit("y", "c");
    CHECK(tmr_push("x") == TMR_OK && tmr_bundle_start(bundle("a")) == TMR_OK);
    CHECK(tmr_pop("a") == TMR_OK && tmr_bundle_stop(bundle("x")) == TMR_OK);
}

TEST(a_wrong_guess_at_the_next_region_puts_no_lap_in_the_wrong_place) {
    const tmr_profile *profile = RUN(change_the_order)->profile;
    assert_laps(profile, "x", WARM + 3);
    assert_laps(profile, "x/a", WARM + 4);
    assert_laps(profile, "x/b", WARM + 1);
    assert_laps(profile, "x/c", WARM + 1);
    assert_laps(profile, "x/d", 1);
    assert_laps(profile, "y/b", WARM);
    assert_laps(profile, "y/c", WARM + 1);
    assert_laps(profile, "z/c", 1);
    assert_int_equal(problems(profile, NULL), 0);
}

SCENARIO(change_the_components) {
    learn_rate();
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < WARM; i++)
            visit("x", "ab");
        tmr_bundle_start(bundle("x"));
        tmr_set("TMR_COMPONENTS", "wall_clock, cpu_clock");
        tmr_bundle_stop(bundle("x"));
    }
}

TEST(a_change_of_the_default_components_holds_from_the_next_lap) {
    const tmr_profile *profile = RUN(change_the_components)->profile;
    assert_exactly(value(at(profile, "x"), "cpu_clock", TMR_STAT_COUNT), WARM + 1);
    assert_exactly(value(at(profile, "x/a"), "cpu_clock", TMR_STAT_COUNT), WARM);
    assert_exactly(value(at(profile, "x/b"), "cpu_clock", TMR_STAT_COUNT), WARM);
    assert_exactly(value(at(profile, "x/b"), "wall_clock", TMR_STAT_COUNT), 2 * WARM);
}

SCENARIO(take_a_component_away) {
    warm("a");
    tmr_set("TMR_COMPONENTS", "wall_clock");
    warm("a");
}

TEST(so_does_a_change_from_several_components_to_the_clock) {
    const tmr_profile *profile =
        RUN(take_a_component_away, "TMR_COMPONENTS=wall_clock, cpu_clock")->profile;
    assert_exactly(value(at(profile, "a"), "cpu_clock", TMR_STAT_COUNT), WARM);
    assert_exactly(value(at(profile, "a"), "wall_clock", TMR_STAT_COUNT), 2 * WARM);
}

static double last(const char *label) {
    double nanoseconds = NAN;
    CHECK(tmr_bundle_last(bundle(label), "wall_clock", &nanoseconds) == TMR_OK);
    return nanoseconds;
}

SCENARIO(rare_things_in_a_short_lap) {
    learn_rate();
    warm("a");
    double began = now_ns();
    tmr_bundle_start(bundle("a"));
    spin(5 * MS);
    tmr_profile *open = snapshot();
    CHECK(tmr_profile_has_flag(at(open, "a"), "open") &&
          tmr_profile_laps(at(open, "a")) == WARM + 1);
    CHECK(value(at(open, "a"), "wall_clock", TMR_STAT_MAX) >= 4.99 * MS);
    tmr_profile_free(open);
    tmr_bundle_stop(bundle("a"));
    CHECK(last("a") >= 4.99 * MS && last("a") <= 1.001 * (now_ns() - began));
    CHECK(tmr_bundle_last(bundle("a"), "tool_time", &began) == TMR_ABSENT);

    began = now_ns();
    tmr_bundle_start(bundle("a"));
    tmr_mute();
    lap_of(bundle("a"));
    spin(50 * MS);
    tmr_unmute();
    tmr_bundle_stop(bundle("a"));
    CHECK(last("a") <= now_ns() - began - 49.9 * MS);

    warm("a");
    tmr_bundle_start(bundle("a"));
    CHECK(tmr_bundle_start(NULL) == TMR_INVALID && tmr_bundle_stop(NULL) == TMR_INVALID);
    tmr_set("TMR_ENABLED", "off");
    lap_of(bundle("a"));
    tmr_set("TMR_ENABLED", "on");
    CHECK(tmr_here() && tmr_bundle_stop(bundle("a")) == TMR_OK && !tmr_here());
    tmr_bundle_start(bundle("a"));
}

TEST(a_short_lap_can_be_peeked_at_muted_paused_and_left_open) {
    const tmr_profile *profile = RUN(rare_things_in_a_short_lap)->profile;
    assert_laps(profile, "a", 2 * WARM + 4);
    assert_exactly(value(at(profile, "a"), "wall_clock", TMR_STAT_COUNT), 2 * WARM + 4);
    assert_true(tmr_profile_has_flag(at(profile, "a"), "open"));
    assert_int_equal(child_count(at(profile, "a")), 0);
}

static void *reset(void *unused) {
    tmr_reset();
    return unused;
}

SCENARIO(start_again) {
    learn_rate();
    for (int i = 0; i < WARM; i++)
        visit("x", "ab");
    tmr_bundle_start(bundle("x"));
    if (!getenv("FORK")) {
        join(start_thread(reset, NULL));
    } else if (fork() != 0) {
        (void)wait(NULL);
        _exit(0);
    } else {
        tmr_set("TMR_OUTPUT", "none");
    }
    for (int i = 0; i < 3; i++)
        lap_of(bundle("b"));
    tmr_bundle_stop(bundle("x"));
    tmr_write("again.json");
}

TEST(a_reset_or_a_fork_forgets_short_laps_and_their_buckets) {
    for (int forks = 0; forks <= 1; forks++) {
        RUN(start_again, forks ? "FORK=1" : "FORK");
        const tmr_profile *profile = load("again.json");
        assert_laps(profile, "x", 1);
        assert_laps(profile, "x/b", 3);
        assert_null(find(profile, "x/a"));
        assert_true(tmr_profile_has_flag(at(profile, "x"), "before_reset") == !forks);
        assert_true(value(at(profile, "x/b"), "wall_clock", TMR_STAT_P50) >= 0);
    }
}

static atomic_bool done;

static void *run_laps(void *unused) {
    while (!done)
        visit("x", "ab");
    return unused;
}

SCENARIO(snapshots_of_a_busy_thread) {
    learn_rate();
    pthread_t thread = start_thread(run_laps, NULL);
    for (int taken = 0; taken < 50;) {
        tmr_profile *profile = snapshot();
        const tmr_profile_node *node = find(profile, "x/a");
        if (tmr_profile_laps(node) > WARM) {
            double median = value(node, "wall_clock", TMR_STAT_P50);
            CHECK(value(node, "wall_clock", TMR_STAT_COUNT) == (double)tmr_profile_laps(node));
            CHECK(median >= value(node, "wall_clock", TMR_STAT_MIN));
            CHECK(median <= value(node, "wall_clock", TMR_STAT_P99));
            CHECK(value(at(profile, "x"), "wall_clock", TMR_STAT_SELF) >= 0);
            taken++;
        }
        tmr_profile_free(profile);
    }
    done = true;
    join(thread);
}

static void *count_on(void *unused) {
    warm("counting");
    TMR_SCOPE("counting");
    while (!done) {
        tmr_count("steps", 1);
        spin(200);
    }
    return unused;
}

SCENARIO(snapshots_of_a_counting_thread) {
    learn_rate();
    pthread_t thread = start_thread(count_on, NULL);
    int open = 0;
    for (int taken = 0; taken < 200;) {
        tmr_profile *profile = snapshot();
        const tmr_profile_node *node = find(profile, "counting");
        if (value(node, "steps", TMR_STAT_SUM) > 0) {
            open += tmr_profile_has_flag(node, "open");
            taken++;
        }
        tmr_profile_free(profile);
    }
    done = true;
    join(thread);
    printf("%d", open);
}

TEST(a_record_on_an_open_lap_is_not_taken_for_its_end) {
    assert_string_equal(RUN(snapshots_of_a_counting_thread)->out, "200");
}

TEST(a_snapshot_of_a_thread_that_never_rests_is_whole) {
    assert_int_equal(problems(RUN(snapshots_of_a_busy_thread)->profile, NULL), 0);
}
