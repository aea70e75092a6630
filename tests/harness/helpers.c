/* Making regions, and looking things up in profiles. */
#include "harness.h"

#include <time.h>
#include <unistd.h>

void check_failed(const char *condition, const char *file, int line) {
    (void)fprintf(stderr, "%s:%d: check failed: %s\n", file, line, condition);
    _exit(99);
}

void check_between(double number, double low, double high, const char *what, const char *file,
                   int line) {
    if (number >= low && number <= high)
        return;
    print_error("%s is %.17g, not from %.17g to %.17g\n", what, number, low, high);
    _fail(file, line);
}

void check_contains(const char *text, const char *part, const char *file, int line) {
    if (text && strstr(text, part))
        return;
    print_error("\"%s\" is not in:\n%s\n", part, text ? text : "(nothing)");
    _fail(file, line);
}

double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

void spin(double nanoseconds) {
    for (double end = now_ns() + nanoseconds; now_ns() < end;)
        ;
}

void start_bundle(const char *label, const char *components) {
    CHECK(tmr_bundle_start(tmr_bundle_get(label, components)) == TMR_OK);
}

void lap(const char *label) {
    CHECK(tmr_push(label) == TMR_OK && tmr_pop(label) == TMR_OK);
}

void lap_of(tmr_bundle *bundle) {
    CHECK(tmr_bundle_start(bundle) == TMR_OK && tmr_bundle_stop(bundle) == TMR_OK);
}

tmr_profile *snapshot(void) {
    tmr_profile *profile = NULL;
    CHECK(tmr_profile_snapshot(&profile) == TMR_OK);
    return profile;
}

double resident_bytes(void) {
    return 1024 * strtod(strstr(read_text("/proc/self/status"), "VmRSS:") + strlen("VmRSS:"), NULL);
}

const tmr_profile_node *find_below(const tmr_profile_node *node, const char *path) {
    while (node && *path) {
        char label[256];
        size_t length = strcspn(path, "/");
        (void)snprintf(label, sizeof label, "%.*s", (int)length, path);
        node = tmr_profile_child(node, label);
        path += length + (path[length] == '/');
    }
    return node;
}

const tmr_profile_node *find(const tmr_profile *profile, const char *path) {
    return find_below(tmr_profile_root(profile), path);
}

const tmr_profile_node *at(const tmr_profile *profile, const char *path) {
    const tmr_profile_node *node = find(profile, path);
    if (!node) {
        (void)tmr_profile_print(profile, stderr);
        fail_msg("there is no node %s", path);
    }
    return node;
}

double value(const tmr_profile_node *node, const char *metric, tmr_statistic statistic) {
    double found = NAN;
    (void)tmr_profile_value(node, metric, statistic, &found);
    return found;
}

double sum(const tmr_profile *profile, const char *path, const char *metric) {
    return value(at(profile, path), metric, TMR_STAT_SUM);
}

size_t child_count(const tmr_profile_node *node) {
    size_t count = 0;
    for (node = tmr_profile_first_child(node); node; node = tmr_profile_next_sibling(node))
        count++;
    return count;
}

size_t thread_count(const tmr_profile *profile) {
    size_t count = 0;
    while (tmr_profile_thread_root(profile, count))
        count++;
    return count;
}

size_t occurrences(const char *text, const char *part) {
    size_t count = 0;
    for (; (text = strstr(text, part)); text += strlen(part))
        count++;
    return count;
}

uint64_t problems(const tmr_profile *profile, const char *code) {
    CHECK(profile);
    uint64_t total = 0;
    uint64_t count = 0;
    const char *found;
    for (size_t i = 0; (found = tmr_profile_diagnostic(profile, i, NULL, &count, NULL)); i++)
        total += !code || strcmp(found, code) == 0 ? count : 0;
    return total;
}

pthread_t start_thread(void *(*run)(void *), void *argument) {
    pthread_t thread;
    CHECK(pthread_create(&thread, NULL, run, argument) == 0);
    return thread;
}

void join(pthread_t thread) {
    CHECK(pthread_join(thread, NULL) == 0);
}

double tally(const char *name) {
    const char *key = text_of("\"%s\": ", name);
    const char *found = strstr(read_text("last.json"), key);
    return found ? strtod(found + strlen(key), NULL) : NAN;
}

double attribute(const tmr_profile_node *node, const char *name) {
    double found = NAN;
    (void)tmr_profile_attribute_number(node, name, &found);
    return found;
}
