/* Percentiles and ratios, from the recording calls to the file. */
#include "harness.h"

enum {
    THREADS = 3,
    MOST_LAPS = 1000
};

static int ascending(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

static bool is_near(double number, double expected, double share) {
    return fabs(number - expected) <= share * expected;
}

/* Sorts the values. Short laps are rounded to nanoseconds one by one here, but not in the sum. */
static void check_statistics(const tmr_profile_node *node, const char *metric, double *values,
                             int count) {
    double sum = 0;
    double squares = 0;
    qsort(values, (size_t)count, sizeof *values, ascending);
    for (int i = 0; i < count; i++)
        sum += values[i];
    for (int i = 0; i < count; i++)
        squares += pow(values[i] - sum / count, 2);
    CHECK(value(node, metric, TMR_STAT_COUNT) == count);
    CHECK(fabs(value(node, metric, TMR_STAT_MEAN) - sum / count) <= 1);
    CHECK(fabs(value(node, metric, TMR_STAT_STDDEV) - sqrt(squares / count)) <= 1);
    CHECK(value(node, metric, TMR_STAT_MIN) == values[0]);
    CHECK(fabs(value(node, metric, TMR_STAT_MAX) - values[count - 1]) <= 1);
    CHECK(is_near(value(node, metric, TMR_STAT_P50), values[(count * 50 + 99) / 100 - 1], 0.05));
    CHECK(is_near(value(node, metric, TMR_STAT_P90), values[(count * 90 + 99) / 100 - 1], 0.05));
    CHECK(is_near(value(node, metric, TMR_STAT_P99), values[(count * 99 + 99) / 100 - 1], 0.05));
}

static double laps[THREADS * MOST_LAPS];
static int lap_count;
static tmr_bundle *uneven;

/* Most take microseconds, and one in 40 stalls. */
static void *run_uneven_laps(void *times) {
    for (int i = 0; i < lap_count; i++) {
        tmr_bundle_start(uneven);
        spin(i % 40 == 5 ? 2 * MS : 1000.0 * (1 + i * 7 % 23));
        tmr_bundle_stop(uneven);
        CHECK(tmr_bundle_last(uneven, "wall_clock", (double *)times + i) == TMR_OK);
    }
    return NULL;
}

SCENARIO(uneven_laps) {
    static const int counts[] = {1, 2, 3, 8, 9, 10, 50, MOST_LAPS};
    for (size_t i = 0; i < sizeof counts / sizeof counts[0]; i++) {
        char label[16];
        (void)snprintf(label, sizeof label, "%d laps", lap_count = counts[i]);
        uneven = tmr_bundle_get(label, NULL);
        for (ptrdiff_t thread = 0; thread < THREADS; thread++)
            join(start_thread(run_uneven_laps, laps + thread * lap_count));
        tmr_profile *profile = NULL;
        CHECK(tmr_write("laps.json") == TMR_OK &&
              tmr_profile_load("laps.json", &profile, NULL) == TMR_OK);
        check_statistics(at(profile, label), "wall_clock", laps, THREADS * lap_count);
        tmr_profile_free(profile);
    }
}

TEST(percentiles_are_those_of_the_laps_however_few_or_many) {
    assert_laps(RUN(uneven_laps)->profile, "1000 laps", THREADS * MOST_LAPS);
    const tmr_profile *profile = RUN(uneven_laps, "TMR_COMPONENTS=wall_clock, cpu_clock")->profile;
    assert_absent(value(at(profile, "50 laps"), "cpu_clock", TMR_STAT_P50));
}

static tmr_metric *sizes;

/* From 0 and a millionth to a million, in no order. */
static double size_number(int i) {
    return i % 10 == 0 ? 0 : pow(10, (i * 37 % 121) / 10.0 - 6);
}

static void *record_later_sizes(void *node) {
    for (int i = MOST_LAPS / 2; i < MOST_LAPS; i++)
        tmr_node_record(node, sizes, laps[i] = size_number(i));
    return NULL;
}

SCENARIO(own_metric) {
    sizes = tmr_metric_get("sizes", "", TMR_GAUGE);
    CHECK(tmr_metric_keep_histogram(sizes) == TMR_OK &&
          tmr_metric_keep_histogram(NULL) == TMR_INVALID);
    TMR_SCOPE("region");
    for (int i = 0; i < MOST_LAPS / 2; i++)
        tmr_node_record(tmr_here(), sizes, laps[i] = size_number(i));
    join(start_thread(record_later_sizes, tmr_here()));
    for (int i = 0; i < 20; i++) {
        tmr_node_record(tmr_node_child(tmr_here(), "job", "negative"), sizes, i == 15 ? -1 : i);
        tmr_node_record(tmr_node_child(tmr_here(), "job", "total"), sizes, i);
        tmr_node_record(tmr_node_child(tmr_here(), "job", "zeros"), sizes, i < 15 ? 0 : i);
    }
    tmr_node_record_total(tmr_node_child(tmr_here(), "job", "total"), sizes, 5, 1);
    tmr_profile *profile = snapshot();
    check_statistics(at(profile, "region"), "sizes", laps, MOST_LAPS);
    tmr_profile_free(profile);
}

TEST(any_metric_can_have_percentiles_but_not_of_values_that_have_no_bucket) {
    const tmr_profile *profile = RUN(own_metric)->profile;
    assert_absent(value(at(profile, "region/negative"), "sizes", TMR_STAT_P50));
    assert_absent(value(at(profile, "region/total"), "sizes", TMR_STAT_P50));
    assert_exactly(value(at(profile, "region/zeros"), "sizes", TMR_STAT_P50), 0);
}

static void move_bytes(double bytes, double seconds) {
    TMR_SCOPE("copy");
    CHECK(tmr_node_record_ratio(tmr_here(), tmr_metric_get("rate", "bytes/s", TMR_GAUGE), bytes,
                                seconds, 1) == TMR_OK);
}

static void *move_slowly(void *unused) {
    move_bytes(100, 8);
    return unused;
}

SCENARIO(rates) {
    move_bytes(1000, 1);
    move_bytes(400, 1);
    join(start_thread(move_slowly, NULL));
    TMR_SCOPE("misuse");
    tmr_metric *rate = tmr_metric_get("rate", "bytes/s", TMR_GAUGE);
    CHECK(tmr_node_record_ratio(tmr_here(), rate, 1, -1, 1) == TMR_INVALID);
    CHECK(tmr_node_record_ratio(tmr_here(), rate, 1, NAN, 1) == TMR_INVALID);
    CHECK(tmr_node_record_ratio(tmr_here(), rate, INFINITY, 1, 1) == TMR_INVALID);
    CHECK(tmr_node_record_ratio(tmr_here(), NULL, 1, 1, 1) == TMR_INVALID);
    CHECK(tmr_node_record_ratio(tmr_here(), tmr_metric_get("sum", "", TMR_EXCLUSIVE), 1, 1, 1) ==
          TMR_INVALID);
}

TEST(a_rate_is_the_ratio_of_its_sums_over_laps_and_threads) {
    const tmr_profile *profile = RUN(rates)->profile;
    assert_near(value(at(profile, "copy"), "rate", TMR_STAT_MEAN), 1500.0 / 10, 1e-12);
    assert_exactly(value(at(profile, "copy"), "rate", TMR_STAT_COUNT), 3);
    assert_absent(value(at(profile, "misuse"), "rate", TMR_STAT_MEAN));
    assert_int_equal(problems(profile, "bad_ratio"), 2);
}
