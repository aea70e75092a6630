/* tmr lives in a process from start-up to exit, so a test runs a scenario in a process of its own
 * and then judges what that left behind. A test program runs all its TESTs, or those that match the
 * pattern given as its argument. */
#ifndef TMR_TESTS_HARNESS_H
#define TMR_TESTS_HARNESS_H

#include <math.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <tmr/profile.h>

#ifdef __cplusplus
extern "C" {
#endif

#include <cmocka.h>

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#elif defined(__has_feature)
#define SANITIZED (__has_feature(address_sanitizer) || __has_feature(thread_sanitizer))
#else
#define SANITIZED 0
#endif

#if defined(__SANITIZE_THREAD__)
#define THREAD_SANITIZED 1
#elif defined(__has_feature)
#define THREAD_SANITIZED __has_feature(thread_sanitizer)
#else
#define THREAD_SANITIZED 0
#endif

/* An emulator has threads and memory of its own in the process. */
#define EMULATED (sizeof EMULATOR > 1)

#define MS 1e6 /* in nanoseconds */

/* ---- Declaring ---- */

void register_test(const char *name, void (*test)(void **));
void register_scenario(const char *name, void (*scenario)(void));

#define TEST(name)                                                                                 \
    static void name(void **state);                                                                \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_test(#name, name);                                                                \
    }                                                                                              \
    static void name(void **state)

#define SCENARIO(name)                                                                             \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_scenario(#name, name);                                                            \
    }                                                                                              \
    static void name(void)

/* If a test program defines this and it gives a reason, the whole program is skipped. */
const char *reason_to_skip(void);

/* ---- In a scenario ---- */

#define CHECK(condition) ((condition) ? (void)0 : check_failed(#condition, __FILE__, __LINE__))
__attribute__((noreturn)) void check_failed(const char *condition, const char *file, int line);

double now_ns(void);
void spin(double nanoseconds);
void start_bundle(const char *label, const char *components);
void lap(const char *label);
void lap_of(tmr_bundle *bundle);
tmr_profile *snapshot(void);
double resident_bytes(void);
pthread_t start_thread(void *(*run)(void *), void *argument);
void join(pthread_t thread);

/* ---- In a test, whose folder is fresh and is the current one ---- */

/* Lasts until the end of the test. */
struct run {
    pid_t pid;
    int exit_status, signal;
    char *out, *err;
    tmr_profile *profile; /* profile.json, where TMR_OUTPUT points unless the test says otherwise */
};

/* Settings are "NAME=value" words, and end with NULL. A bare "NAME" unsets one. */
struct run *start_program(const char *program, const char *scenario, ...);
struct run *wait_for(struct run *run);
struct run *succeeded(struct run *run);

#define START(...) START_(__VA_ARGS__, (char *)NULL)
#define START_(scenario, ...)                                                                      \
    start_program("/proc/self/exe", ((void)(scenario), #scenario), __VA_ARGS__)
#define RUN(...) succeeded(wait_for(START(__VA_ARGS__)))
#define RUN_PROGRAM(...) RUN_PROGRAM_(__VA_ARGS__, (char *)NULL)
#define RUN_PROGRAM_(program, ...) succeeded(wait_for(start_program(program, NULL, __VA_ARGS__)))

/* These last until the end of the test too. A missing file reads as NULL. */
char *read_text(const char *path);
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);
tmr_profile *load(const char *path);
void write_text(const char *path, const char *text);

/* ---- In both ---- */

/* A path is labels joined by '/'. `find` gives NULL where `at` fails. */
const tmr_profile_node *find_below(const tmr_profile_node *node, const char *path);
const tmr_profile_node *find(const tmr_profile *profile, const char *path);
const tmr_profile_node *at(const tmr_profile *profile, const char *path);

/* NAN if absent. */
double value(const tmr_profile_node *node, const char *metric, tmr_statistic statistic);
double sum(const tmr_profile *profile, const char *path, const char *metric);

size_t child_count(const tmr_profile_node *node);
size_t thread_count(const tmr_profile *profile);
size_t occurrences(const char *text, const char *part);

/* How often a problem was counted; with no code, all problems. */
uint64_t problems(const tmr_profile *profile, const char *code);

/* Of the last run's profile. NAN if absent. */
double tally(const char *name);
double attribute(const tmr_profile_node *node, const char *name);

#define assert_tallies(traced, timed, invalid, dropped)                                            \
    (assert_exactly(tally("gpu_traced"), traced), assert_exactly(tally("gpu_timed"), timed),       \
     assert_exactly(tally("gpu_invalid"), invalid), assert_exactly(tally("gpu_dropped"), dropped))
#define assert_laps(profile, path, laps) assert_int_equal(tmr_profile_laps(at(profile, path)), laps)
#define assert_absent(number) assert_true(isnan(number))
#define assert_exactly(number, expected) assert_between(number, expected, expected)
#define assert_near(number, expected, share)                                                       \
    assert_between(number, (expected) * (1 - (share)), (expected) * (1 + (share)))
#define assert_between(number, low, high)                                                          \
    check_between(number, low, high, #number, __FILE__, __LINE__)
#define assert_contains(text, part) check_contains(text, part, __FILE__, __LINE__)

void check_between(double number, double low, double high, const char *what, const char *file,
                   int line);
void check_contains(const char *text, const char *part, const char *file, int line);

#ifdef __cplusplus
}
#endif
#endif
