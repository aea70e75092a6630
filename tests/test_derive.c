/* What a snapshot hands to the profile: buckets, ratios and the run's beginning. */
#include "harness.h"

#include "profile/derive.h"
#include "profile/host.h"
#include "profile/merge.h"
#include "profile/percentiles.h"
#include "profile/timestamp.h"
#include "support/clock.h"

#define WALL "wall_clock"

static tmr_profile *profile;
static const struct profile_metric *metric;

static void begin_profile(tmr_metric_kind kind) {
    tmr_profile_free(profile);
    profile = profile_new();
    metric = profile_add_metric(profile, WALL, "ns", kind);
}

/* The records are 1,000 times each of the numbers from `first` to `last`. */
static struct value *add_step(tmr_profile_node *root, int first, int last, bool summed) {
    struct statistics records = {0};
    struct bucket buckets[1000];
    for (int i = first; i <= last; i++) {
        statistics_add(&records, 1000.0 * i);
        buckets[last - i] = (struct bucket){bucket_of(1000.0 * i), 1};
    }
    tmr_profile_node *node = profile_add_node(profile, root, "region", "step");
    node->laps = (uint64_t)records.count;
    struct value *added = value_get(profile, node, metric);
    value_set_records(added, &records, summed);
    assert_true(percentiles_set(added, buckets, node->laps, &profile->arena));
    return added;
}

static tmr_profile_node *add_thread(void) {
    tmr_profile_node *root = profile_add_node(profile, NULL, "", "");
    assert_true(
        profile_add_thread(profile, host_describe_thread(&(struct thread_identity){0}), root));
    return root;
}

static const tmr_profile_node *step_of_all_threads(void) {
    for (const struct profile_thread *thread = profile->threads; thread; thread = thread->next)
        assert_true(derive_tree(profile, thread->root));
    profile->root = merge_threads(profile);
    assert_true(profile_list_measured(profile, metric));
    assert_int_equal(tmr_profile_save(profile, "saved.json", NULL), TMR_OK);
    return at(load("saved.json"), "step");
}

static void assert_percentiles_of_1000(const tmr_profile_node *node) {
    assert_near(value(node, WALL, TMR_STAT_P50), 500e3, 0.032);
    assert_near(value(node, WALL, TMR_STAT_P90), 900e3, 0.032);
    assert_near(value(node, WALL, TMR_STAT_P99), 990e3, 0.032);
}

TEST(percentiles_merge_over_threads_and_survive_the_file) {
    begin_profile(TMR_INCLUSIVE);
    add_step(add_thread(), 700, 700, false);
    add_step(add_thread(), 701, 1000, false);
    add_step(add_thread(), 1, 699, false);
    assert_percentiles_of_1000(step_of_all_threads());
    const tmr_profile_node *alone = find_below(tmr_profile_thread_root(profile, 0), "step");
    assert_exactly(value(alone, WALL, TMR_STAT_P50), 700e3);
    assert_exactly(value(alone, WALL, TMR_STAT_P99), 700e3);
    assert_int_equal(occurrences(read_text("saved.json"), "histogram"), 3);
}

TEST(percentiles_merge_over_repeated_paths) {
    begin_profile(TMR_EXCLUSIVE);
    tmr_profile_node *root = add_thread();
    for (int i = 1000; i > 0; i -= 2)
        add_step(root, i - 1, i, false);
    assert_true(derive_tree(profile, root));
    assert_percentiles_of_1000(find_below(merge_repeated_paths(profile, root), "step"));
}

TEST(percentiles_are_absent_unless_the_buckets_hold_every_record) {
    begin_profile(TMR_INCLUSIVE);
    assert_false(value_has(add_step(add_thread(), 1, 10, true), TMR_STAT_P50));
    begin_profile(TMR_INCLUSIVE);
    add_step(add_thread(), 1, 10, false);
    struct value *step = add_step(add_thread(), 1, 10, false);
    for (uint64_t count = 9; count <= 11; count++) {
        assert_true(
            percentiles_set(step, &(struct bucket){bucket_of(5e3), count}, 1, &profile->arena));
        assert_int_equal(value_has(step, TMR_STAT_P50), count == 10);
    }
    assert_absent(value(step_of_all_threads(), WALL, TMR_STAT_P90));
}

TEST(ratios_merge_over_threads_as_their_sums_do) {
    begin_profile(TMR_GAUGE);
    struct value *idle = add_step(add_thread(), 1, 5, true);
    value_set_ratio(idle, 0, 0);
    assert_true(value_has(idle, TMR_STAT_MEAN) && value_at(idle, TMR_STAT_MEAN) == 0);
    value_set_ratio(add_step(add_thread(), 1, 9, true), 100, 1);
    value_set_ratio(add_step(add_thread(), 1, 1, true), 60, 3);
    assert_exactly(value(step_of_all_threads(), WALL, TMR_STAT_MEAN), 40);
    assert_contains(read_text("saved.json"), "\"weight\": 4");
}

TEST(timestamps_follow_the_calendar) {
    for (time_t moment = 0; moment < 5000000000; moment += 86400 - 7) {
        char expected[64];
        struct tm parts;
        assert_true(
            strftime(expected, sizeof expected, "%FT%T.000999Z", gmtime_r(&moment, &parts)));
        assert_string_equal(timestamp_of((uint64_t)moment * SECOND + 999999).text, expected);
    }
}

SCENARIO(sleep_in_a_region) {
    TMR_SCOPE("sleep");
    clock_sleep(50 * MILLISECOND);
    printf("%s", timestamp_of(clock_read(CLOCK_REALTIME) - 40 * MILLISECOND).text);
}

static const char *moment_after(const char *key) {
    const char *found = strstr(read_text("run.json"), text_of("\"%s\": \"", key));
    assert_non_null(found);
    return found + strlen(key) + strlen("\"\": \"");
}

TEST(a_profile_says_when_the_run_began_and_ended) {
    struct timestamp before = timestamp_of(clock_read(CLOCK_REALTIME));
    const char *during = RUN(sleep_in_a_region, "TZ=EST5", "TMR_OUTPUT=run.json")->out;
    struct timestamp after = timestamp_of(clock_read(CLOCK_REALTIME));
    assert_int_equal(timestamp_compare(before.text, moment_after("began")), -1);
    assert_int_equal(timestamp_compare(moment_after("began"), during), -1);
    assert_int_equal(timestamp_compare(during, moment_after("ended")), -1);
    assert_int_equal(timestamp_compare(moment_after("ended"), after.text), -1);
}
