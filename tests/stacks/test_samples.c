/* Where CPU samples land, in a program that is linked with tmr. */
#include "harness.h"
#include "work.h"

#include <dlfcn.h>
#include <glob.h>
#include <signal.h>
#include <sys/wait.h>
#include <tmr/component.h>
#include <unistd.h>

#define SAMPLED "wall_clock, cpu_sampling"
#define IN_REGION(label, statement) (start_bundle(label, SAMPLED), (statement), tmr_pop(label))

const char *reason_to_skip(void) {
    return THREAD_SANITIZED ? "ThreadSanitizer holds signals back, and delivers them elsewhere"
                            : NULL;
}

static double sampled(const tmr_profile *profile, const char *path) {
    return sum(profile, path, "sampled_time");
}

static const tmr_profile_node *find_anywhere(const tmr_profile_node *node, const char *path) {
    const tmr_profile_node *found = find_below(node, path);
    for (node = tmr_profile_first_child(node); node && !found;
         node = tmr_profile_next_sibling(node))
        found = find_anywhere(node, path);
    return found;
}

static double sampled_anywhere(const tmr_profile *profile, const char *path) {
    const tmr_profile_node *node = find_anywhere(tmr_profile_root(profile), path);
    assert_non_null(node);
    return value(node, "sampled_time", TMR_STAT_SUM);
}

static size_t height_of(const tmr_profile_node *node) {
    size_t height = 0;
    for (node = tmr_profile_first_child(node); node; node = tmr_profile_next_sibling(node)) {
        size_t through_child = 1 + height_of(node);
        height = through_child > height ? through_child : height;
    }
    return height;
}

/* ---- Shares ---- */

enum {
    HEAVY_LINE = __LINE__ + 3
};

APART void heavy(void) {
    burn(150);
}

APART void light(void) {
    burn(50);
}

APART void *both(void *unused) {
    for (int i = 0; i < 4; i++) {
        heavy();
        light();
    }
    return unused;
}

SCENARIO(one_thread) {
    IN_REGION("run", both(NULL));
}

TEST(functions_get_their_share_and_the_region_keeps_its_exact_time) {
    const tmr_profile *profile = RUN(one_thread)->profile;
    assert_near(sampled(profile, "run/both/heavy"), 600 * MS, 0.1);
    assert_near(sampled(profile, "run/both/light"), 200 * MS, 0.1);
    assert_string_equal(tmr_profile_kind(at(profile, "run/both")), "function");
    assert_laps(profile, "run/both", 0);
    assert_absent(sum(profile, "run/both", "wall_clock"));
    assert_exactly(value(at(profile, "run"), "wall_clock", TMR_STAT_SELF),
                   sum(profile, "run", "wall_clock"));
    assert_int_equal(problems(profile, "unsampled_threads"), 0);
    assert_between(tally("cpu_samples"), 50, 220);
}

TEST(functions_have_their_source_and_inlined_ones_are_shown) {
    if (!HAS_LIBDW)
        skip();
    const tmr_profile *profile = RUN(one_thread)->profile;
    const tmr_profile_node *function = at(profile, "run/both/heavy");
    assert_string_equal(tmr_profile_attribute_text(function, "file"), __FILE__);
    assert_exactly(attribute(function, "line"), HEAVY_LINE);
    assert_absent(attribute(function, "inlined"));
    assert_exactly(attribute(at(profile, "run/both/heavy/burn"), "inlined"), 1);
}

APART void run_threads(void *(*run)(void *)) {
    pthread_t threads[] = {start_thread(run, NULL), start_thread(run, NULL)};
    join(threads[0]);
    join(threads[1]);
}

SCENARIO(threads_that_never_call_tmr) {
    IN_REGION("run", run_threads(both));
}

TEST(other_threads_go_below_the_main_threads_region) {
    const tmr_profile *profile = RUN(threads_that_never_call_tmr)->profile;
    assert_near(sampled_anywhere(profile, "both/heavy"), 1200 * MS, 0.1);
    assert_near(sampled_anywhere(profile, "both/light"), 400 * MS, 0.1);
    assert_near(sampled(profile, "run"), 1600 * MS, 0.1);
    profile = RUN(threads_that_never_call_tmr, "TMR_ADOPT_MAIN=off")->profile;
    assert_null(find_anywhere(tmr_profile_root(profile), "heavy"));
}

/* ---- Regions ---- */

APART void begin_through_wrapper(const char *label) {
    tmr_push(label);
}

APART void with_inner_region(void) {
    light();
    begin_through_wrapper("inner");
    heavy();
    light();
    tmr_pop("inner");
}

APART void *in_own_region(void *unused) {
    IN_REGION("worker", heavy());
    return unused;
}

SCENARIO(regions) {
    tmr_push("all");
    IN_REGION("outer", with_inner_region());
    heavy();
    join(start_thread(in_own_region, NULL));
    IN_REGION("muted", (tmr_mute(), heavy(), tmr_unmute()));
    tmr_pop("all");
}

TEST(samples_begin_at_their_region_and_only_where_they_are_asked_for) {
    const tmr_profile *profile = RUN(regions)->profile;
    assert_near(sampled(profile, "all/outer/with_inner_region/light"), 50 * MS, 0.4);
    assert_near(sampled(profile, "all/outer/inner/heavy"), 150 * MS, 0.2);
    assert_near(sampled(profile, "worker/heavy"), 150 * MS, 0.2);
    assert_null(find(profile, "all/outer/inner/with_inner_region"));
    assert_null(find(profile, "all/heavy"));
    assert_null(find(profile, "all/muted/heavy"));
}

APART void first_opener(void) {
    IN_REGION("same", light());
}

APART void second_opener(void) {
    IN_REGION("same", light());
}

SCENARIO(two_openers) {
    for (int i = 0; i < 2; i++) {
        first_opener();
        second_opener();
    }
}

TEST(a_region_may_begin_in_several_functions) {
    assert_near(sampled(RUN(two_openers)->profile, "same/light"), 200 * MS, 0.15);
}

SCENARIO(reset_and_fork) {
    start_bundle("run", SAMPLED);
    heavy();
    light();
    CHECK(tmr_reset() == TMR_OK);
    light();
    pid_t child = EMULATED ? -1 : fork();
    if (child == 0) {
        CHECK(tmr_set("TMR_OUTPUT", "child.json") == TMR_OK);
        IN_REGION("child", heavy());
    }
    CHECK(child <= 0 || waitpid(child, NULL, 0) == child);
    tmr_pop("run");
}

TEST(a_reset_and_a_fork_each_begin_anew) {
    const tmr_profile *profile = RUN(reset_and_fork)->profile;
    assert_null(find(profile, "run/heavy"));
    assert_near(sampled(profile, "run/light"), 50 * MS, 0.4);
    assert_non_null(tmr_profile_attribute_text(at(profile, "run/light"), "library"));
    if (EMULATED)
        return;
    glob_t files;
    assert_int_equal(glob("child*.json", 0, NULL, &files), 0);
    profile = load(files.gl_pathv[0]);
    globfree(&files);
    assert_near(sampled(profile, "run/child/heavy"), 150 * MS, 0.2);
    assert_null(find(profile, "run/light"));
}

/* ---- Waiting ---- */

APART void nap(void) {
    CHECK(usleep(400000) == 0);
}

APART void *nap_in_pool(void *unused) {
    nap();
    return unused;
}

SCENARIO(waiting) {
    pthread_t idler = start_thread(nap_in_pool, NULL);
    IN_REGION("run", (nap(), heavy()));
    join(idler);
}

TEST(waits_are_blocked_time_but_not_those_of_a_pool) {
    if (EMULATED) /* the kernel knows only the emulator's registers */
        skip();
    const tmr_profile *profile = RUN(waiting)->profile;
    assert_near(sum(profile, "run", "blocked_time"), 400 * MS, 0.25);
    if (!SANITIZED) /* whose frames need a frame pointer, which the kernel does not give */
        assert_near(sum(profile, "run/nap", "blocked_time"), 400 * MS, 0.25);
    /* A tick may find it running, just as it wakes. */
    const tmr_profile_node *idler = find_anywhere(tmr_profile_root(profile), "nap_in_pool");
    if (idler)
        assert_absent(value(idler, "blocked_time", TMR_STAT_SUM));
}

/* ---- Odd stacks ---- */

// NOLINTBEGIN(misc-no-recursion)
APART void pong(int depth);

APART void ping(int depth) {
    depth > 0 ? pong(depth - 1) : light();
}

APART void pong(int depth) {
    ping(depth);
}

APART void descend(int depth) {
    depth > 0 ? descend(depth - 1) : light();
}

APART void wander(unsigned turns, int depth);

APART void left(unsigned turns, int depth) {
    wander(turns * 1103515245 + 12345, depth - 1);
}

APART void right(unsigned turns, int depth) {
    wander(turns * 1103515245 + 12345, depth - 1);
}

APART void wander(unsigned turns, int depth) {
    depth == 0 ? burn(5) : (turns >> 16 & 1 ? left : right)(turns, depth);
}
// NOLINTEND(misc-no-recursion)

APART void wander_often(void) {
    for (unsigned seed = 0; seed < 60; seed++)
        wander(seed, 500);
}

SCENARIO(deep_stacks) {
    IN_REGION("direct", descend(5000));
    IN_REGION("mutual", ping(40));
    IN_REGION("bottomless", descend(20000));
    IN_REGION("wandering", wander_often());
    IN_REGION("last", lap("inside"));
}

TEST(recursion_is_folded_and_deep_stacks_are_bounded) {
    const tmr_profile *profile = RUN(deep_stacks)->profile;
    assert_near(sampled(profile, "direct/descend/light"), 50 * MS, 0.4);
    assert_near(sampled(profile, "mutual/ping/pong/ping/light"), 50 * MS, 0.4);
    assert_near(sampled(profile, "bottomless/(callers unknown)/descend/light"), 50 * MS, 0.4);
    assert_near(sampled(profile, "wandering/wander_often"), 300 * MS, 0.2);
    assert_in_range(height_of(at(profile, "wandering")), 4, 128);
}

TEST(functions_take_no_room_from_regions) {
    const tmr_profile *profile =
        RUN(deep_stacks, "TMR_MAX_NODES=6", "TMR_MAX_FUNCTIONS=10", "TMR_MAX_DEPTH=2")->profile;
    assert_laps(profile, "last/inside", 1);
    assert_int_equal(problems(profile, "overflow"), 0);
    assert_true(problems(profile, "function_overflow") > 0);
    assert_near(sampled(profile, "wandering/(overflow)"), 300 * MS, 0.2);
}

APART void on_signal(int signal) {
    heavy();
}

APART void raise_signal(void) {
    CHECK(sigaction(SIGUSR2, &(struct sigaction){.sa_handler = on_signal}, NULL) == 0);
    CHECK(raise(SIGUSR2) == 0);
}

APART void with_aligned_array(size_t count) {
    _Alignas(256) volatile char aligned[256];
    volatile char variable[count];
    aligned[0] = variable[0] = 1;
    CHECK(aligned[0] == variable[0]);
    heavy();
}

SCENARIO(odd_frames) {
    IN_REGION("signal", raise_signal());
    IN_REGION("aligned", with_aligned_array(100));
}

TEST(paths_lead_through_signal_handlers_and_realigned_frames) {
    const tmr_profile *profile = RUN(odd_frames)->profile;
    assert_near(sampled(profile, "signal/raise_signal"), 150 * MS, 0.2);
    assert_near(sampled_anywhere(profile, "on_signal/heavy"), 150 * MS, 0.2);
    assert_near(sampled(profile, "aligned/with_aligned_array/heavy"), 150 * MS, 0.2);
}

/* ---- Libraries ---- */

APART void run_plugin(const char *name) {
    void *plugin = dlopen(text_of(BUILD_FOLDER "/tests/stacks/lib%s.so", name), RTLD_NOW);
    CHECK(plugin != NULL);
    void (*enter)(double milliseconds);
    void *address = dlsym(plugin, "enter");
    memcpy(&enter, &address, sizeof address);
    enter(100);
    CHECK(dlclose(plugin) == 0);
}

SCENARIO(plugins) {
    start_bundle("run", SAMPLED);
    run_plugin("apple");
    run_plugin("melon");
    run_plugin("stripped");
    run_plugin("split");
    tmr_pop("run");
}

TEST(unloaded_libraries_keep_their_names_and_stripped_code_shows_as_its_library) {
    const tmr_profile *profile = RUN(plugins)->profile;
    const char *const leaves[] = {"apple", "melon", "(libstripped.so)", "split"};
    for (size_t i = 0; i < sizeof leaves / sizeof *leaves; i++)
        assert_near(sampled(profile, text_of("run/run_plugin/enter/%s", leaves[i])), 100 * MS,
                    0.25);
    if (HAS_LIBDW)
        assert_contains(
            tmr_profile_attribute_text(at(profile, "run/run_plugin/enter/split"), "file"),
            "plugin.c");
}

/* ---- Threads that cannot be sampled ---- */

APART void *with_signals_blocked(void *unused) {
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, NULL) == 0);
    IN_REGION("masked", both(NULL));
    return unused;
}

APART void *briefly(void *unused) {
    burn(1);
    return unused;
}

APART void run_short_threads(void) {
    for (int i = 0; i < 200; i++)
        run_threads(briefly);
}

APART void block_signals_often(void) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    for (int i = 0; i < 40; i++) {
        CHECK(pthread_sigmask(SIG_BLOCK, &all, &before) == 0);
        burn(10);
        CHECK(pthread_sigmask(SIG_SETMASK, &before, NULL) == 0);
    }
}

SCENARIO(unsampled_threads) {
    IN_REGION("often", block_signals_often());
    IN_REGION("run", join(start_thread(with_signals_blocked, NULL)));
    IN_REGION("short", run_short_threads());
}

TEST(time_that_could_not_be_sampled_is_counted_and_flagged) {
    const struct run *run = RUN(unsampled_threads);
    assert_near(sampled(run->profile, "masked/(unsampled)"), 800 * MS, 0.15);
    assert_true(tmr_profile_has_flag(at(run->profile, "masked/(unsampled)"), "unsampled"));
    assert_near(sampled(run->profile, "often/(unsampled)"), 400 * MS, 0.25);
    assert_between(sampled(run->profile, "short"), 350 * MS, INFINITY);
    assert_int_equal(occurrences(run->err, "block SIGURG"), 1);
}
