/* tmr's allocations, and jansson's, seen through the linker's --wrap. Under AddressSanitizer a leak
 * fails the scenario. */
#include "harness.h"

#include <errno.h>
#include <stdatomic.h>
#include <tmr/component.h>
#include <unistd.h>

static atomic_long allocations, locks;
static long failing = -1;
static bool keeps_failing, is_interrupted;

static bool fails(void) {
    if (is_interrupted) { /* as by a signal whose handler exits */
        is_interrupted = false;
        exit(0);
    }
    long number = allocations++;
    bool failure = failing >= 0 && (keeps_failing ? number >= failing : number == failing);
    if (failure)
        errno = ENOMEM;
    return failure;
}

static pthread_mutex_t *counted(pthread_mutex_t *mutex) {
    locks++;
    return mutex;
}

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names
#define WRAP(type, function, parameters, result)                                                   \
    type __real_##function parameters;                                                             \
    type __wrap_##function parameters;                                                             \
    type __wrap_##function parameters {                                                            \
        return result;                                                                             \
    }
WRAP(void *, malloc, (size_t size), fails() ? NULL : __real_malloc(size))
WRAP(void *, calloc, (size_t count, size_t size), fails() ? NULL : __real_calloc(count, size))
WRAP(void *, realloc, (void *old, size_t size), fails() ? NULL : __real_realloc(old, size))
WRAP(char *, strndup, (const char *text, size_t size), fails() ? NULL : __real_strndup(text, size))
WRAP(int, pthread_mutex_lock, (pthread_mutex_t * mutex), __real_pthread_mutex_lock(counted(mutex)))
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

static void visit_many(void) {
    TMR_SCOPE("outer");
    for (int i = 0; i < 1000; i++) {
        char label[16];
        (void)snprintf(label, sizeof label, "%d", i % 500);
        lap(label);
        lap_of(tmr_bundle_get(label, i < 500 ? "wall_clock, cpu_clock" : "wall_clock"));
    }
}

SCENARIO(revisit) {
    visit_many();
    allocations = locks = 0;
    visit_many();
    printf("%ld allocations, %ld locks", allocations, locks);
}

TEST(a_revisit_takes_no_lock_and_no_memory) {
    assert_string_equal(RUN(revisit, "TMR_REPORT=none")->out, "0 allocations, 0 locks");
}

static void *work_adopted(void *parent) {
    tmr_adopt(parent);
    TMR_SCOPE("task");
    return NULL;
}

static void record_notes(void *context, void *lap, tmr_node *node) {
    tmr_node *child = tmr_node_child(node, "job", "child \xff");
    tmr_node_add_laps(child, 1);
    tmr_node_record_total(child, tmr_metric_get("bytes", "bytes", TMR_EXCLUSIVE), 5, 1);
    tmr_node_annotate_text(child, "text", "one");
    tmr_node_annotate_text(child, "text", "two");
}

static void use_everything(void) {
    static const tmr_setting settings[] = {{"TMR_NOTES", TMR_SETTING_PATH, "notes-%p", ""}, {NULL}};
    tmr_component_register(&(tmr_component){.size = sizeof(tmr_component),
                                            .name = "notes",
                                            .lap_size = 3000,
                                            .stop = record_notes,
                                            .settings = settings});
    tmr_set("TMR_MAX_DEPTH", "nonsense");
    tmr_push("outer");
    for (int i = 0; i < 12; i++) {
        char label[200];
        (void)snprintf(label, sizeof label, "%190d", i % 10);
        tmr_bundle_execute(tmr_bundle_get(label, i < 11 ? NULL : "cpu_clock, notes, unknown"), free,
                           NULL);
    }
    tmr_span span;
    tmr_span_begin(&span, "span");
    join(start_thread(work_adopted, tmr_here()));
    tmr_span_end(&span);
    tmr_pop("stray");
    tmr_write("snapshot.json");
    tmr_pop("outer");
    tmr_finalize();
}

static void fail_as_told(void (*work)(void)) {
    const char *which = getenv("FAIL");
    keeps_failing = getenv("KEEP_FAILING") != NULL;
    allocations = 0;
    failing = which ? strtol(which, NULL, 10) : -1;
    work();
    failing = -1;
    printf("%ld", allocations);
}

SCENARIO(measure_and_write) {
    fail_as_told(use_everything);
}

static void finalize(void) {
    tmr_finalize();
}

SCENARIO(run_out_at_the_end) {
    lap("region");
    fail_as_told(finalize);
}

TEST(a_profile_that_is_lost_for_want_of_memory_gets_an_error) {
    long count = strtol(RUN(run_out_at_the_end)->out, NULL, 10);
    size_t lost = 0;
    for (long i = 0; i < count; i += 3) {
        const struct run *run = RUN(run_out_at_the_end, text_of("FAIL=%ld", i),
                                    i % 2 ? "KEEP_FAILING=1" : "KEEP_FAILING");
        assert_int_equal(occurrences(run->err, "tmr: error: no profile was written: out of memory"),
                         !run->profile);
        lost += !run->profile;
    }
    assert_true(lost > 5);
}

static void load_and_print(void) {
    tmr_profile *profile = NULL;
    tmr_status status = tmr_profile_load(getenv("INPUT"), &profile, &(tmr_error){""});
    CHECK(status == TMR_OK || (status == TMR_NO_MEMORY && !profile));
    tmr_profile_print(profile, stderr);
    tmr_profile_free(profile);
}

SCENARIO(read_back) {
    CHECK(setenv("INPUT", SOURCE_FOLDER "/tests/data/version_1.json", 1) == 0);
    fail_as_told(load_and_print);
}

SCENARIO(read_every_key) {
    CHECK(setenv("INPUT", SOURCE_FOLDER "/tests/fuzz/reader/merged.json", 1) == 0);
    fail_as_told(load_and_print);
}

/* jansson's buffer must grow, which is where a failure would make it overrun. */
SCENARIO(read_a_long_text) {
    FILE *file = fopen("long.json", "w");
    (void)fprintf(file, "{\"format\": \"tmr\", \"version\": 1, \"tree\": [], \"x\": \"%*s\"}",
                  2000000, "");
    CHECK(fclose(file) == 0 && setenv("INPUT", "long.json", 1) == 0);
    fail_as_told(load_and_print);
}

/* Any file that does get written must load, which wait_for() sees to for profile.json. */
static void fail_each_allocation(const char *scenario) {
    const struct run *whole =
        succeeded(wait_for(start_program("/proc/self/exe", scenario, (char *)NULL)));
    long count = strtol(whole->out, NULL, 10);
    assert_true(count > 10);
    for (long i = 0; i < count; i++) {
        for (int lasting = 0; lasting <= (i % 8 == 0); lasting++) {
            succeeded(wait_for(start_program("/proc/self/exe", scenario, text_of("FAIL=%ld", i),
                                             lasting ? "KEEP_FAILING=1" : NULL, (char *)NULL)));
            if (access("snapshot.json", F_OK) == 0)
                assert_true(load("snapshot.json") && unlink("snapshot.json") == 0);
        }
    }
}

TEST(each_allocation_may_fail_while_measuring_and_writing) {
    fail_each_allocation("measure_and_write");
}

TEST(each_allocation_may_fail_while_reading) {
    fail_each_allocation("read_back");
    fail_each_allocation("read_every_key");
    fail_each_allocation("read_a_long_text");
}

SCENARIO(exit_while_a_histogram_widens) {
    tmr_metric *metric = tmr_metric_get("size", "bytes", TMR_EXCLUSIVE);
    CHECK(tmr_metric_keep_histogram(metric) == TMR_OK && tmr_push("region") == TMR_OK);
    for (int i = 0; i < 100; i++)
        tmr_node_record(tmr_here(), metric, 1);
    is_interrupted = true;
    tmr_node_record(tmr_here(), metric, 1e12);
    CHECK(!is_interrupted);
}

TEST(an_exit_from_the_middle_of_a_laps_allocation_leaves_the_heap_alone) {
    const struct run *run = RUN(exit_while_a_histogram_widens);
    assert_contains(run->err, "exit() interrupted tmr");
    assert_null(run->profile);
}
