// A sampled program behaves as it would alone. STRESS_SECONDS makes the last test longer.
#include "harness.h"
#include "work.h"

#include <array>
#include <atomic>
#include <csignal>
#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <poll.h>
#include <stdexcept>
#include <string>
#include <sys/mman.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <thread>
#include <ucontext.h>
#include <unistd.h>
#include <vector>

namespace {

const char *const SAMPLED = "wall_clock, cpu_sampling";
const char *const OFTEN = "TMR_CPU_SAMPLE_INTERVAL=1ms";

std::atomic<int> signals_seen;

void count_signals(int number) {
    struct sigaction action {};
    action.sa_handler = [](int) { signals_seen++; };
    CHECK(sigaction(number, &action, nullptr) == 0);
}

} // namespace

SCENARIO(sleeps) {
    start_bundle("run", SAMPLED);
    for (int i = 0; i < 300; i++) {
        burn(i % 3);
        CHECK(usleep(500) == 0);
        burn(i % 2);
        CHECK(poll(nullptr, 0, 1) == 0);
    }
    tmr_pop("run");
}

TEST(no_sleep_or_poll_is_interrupted) {
    const tmr_profile *profile = RUN(sleeps, OFTEN)->profile;
    assert_between(tally("cpu_samples"), 20, INFINITY);
    assert_between(sum(profile, "run", "sampled_time"), 400 * MS, INFINITY);
}

SCENARIO(own_profiling_timer) {
    start_bundle("run", SAMPLED);
    count_signals(SIGPROF);
    const itimerval period{{0, 20000}, {0, 20000}};
    CHECK(setitimer(ITIMER_PROF, &period, nullptr) == 0);
    burn(400);
    CHECK(signals_seen >= 15);
    const itimerval off{};
    CHECK(setitimer(ITIMER_PROF, &off, nullptr) == 0);
    tmr_pop("run");
}

TEST(the_programs_own_timer_goes_on) {
    assert_near(sum(RUN(own_profiling_timer)->profile, "run", "sampled_time"), 400 * MS, 0.15);
}

SCENARIO(own_handler) {
    count_signals(SIGURG);
    start_bundle("run", SAMPLED);
    burn(300);
    CHECK(raise(SIGURG) == 0);
    CHECK(signals_seen == 1);
    tmr_pop("run");
}

SCENARIO(later_handler) {
    start_bundle("run", SAMPLED);
    count_signals(SIGURG);
    CHECK(usleep(300000) == 0);
    signals_seen = 0;
    burn(300);
    CHECK(signals_seen == 0);
    tmr_pop("run");
}

TEST(a_program_that_handles_the_signal_keeps_it) {
    for (const struct run *run : {RUN(own_handler), RUN(later_handler)}) {
        assert_near(sum(run->profile, "run/(unsampled)", "sampled_time"), 300 * MS, 0.3);
        assert_contains(run->err, "handles SIGURG itself");
    }
}

SCENARIO(waits_for_any_signal) {
    sigset_t all;
    sigfillset(&all);
    CHECK(pthread_sigmask(SIG_BLOCK, &all, nullptr) == 0);
    start_bundle("run", SAMPLED);
    burn(200);
    const timespec no_time{};
    CHECK(sigtimedwait(&all, nullptr, &no_time) < 0);
    tmr_pop("run");
}

TEST(a_thread_that_waits_for_signals_gets_none) {
    assert_non_null(find(RUN(waits_for_any_signal)->profile, "run/(unsampled)"));
}

SCENARIO(reopens_standard_input) {
    start_bundle("run", SAMPLED);
    for (const double end = now_ns() + 500 * MS; now_ns() < end;) {
        CHECK(close(0) == 0);
        burn(0.01);
        CHECK(open("/dev/null", O_RDONLY) == 0);
    }
    tmr_pop("run");
}

TEST(no_descriptor_is_taken_from_the_program) {
    if (THREAD_SANITIZED)
        skip();
    assert_between(sum(RUN(reopens_standard_input)->profile, "run", "sampled_time"), 1, INFINITY);
}

SCENARIO(main_thread_leaves_first) {
    start_bundle("run", SAMPLED);
    tmr_pop("run");
    std::thread([] {
        start_bundle("worker", SAMPLED);
        burn(300);
        tmr_pop("worker");
        (void)printf("done");
    }).detach();
    pthread_exit(nullptr);
}

TEST(the_process_ends_with_the_programs_last_thread) {
    if (SANITIZED || EMULATED) // which have threads of their own
        skip();
    for (const char *snapshots : {"TMR_SNAPSHOT_INTERVAL=off", "TMR_SNAPSHOT_INTERVAL=10s"}) {
        const struct run *run = RUN(main_thread_leaves_first, snapshots);
        assert_string_equal(run->out, "done");
        assert_near(sum(run->profile, "worker", "sampled_time"), 300 * MS, 0.15);
    }
}

// ---- Everything at once ----

namespace {

void load_libraries() {
    for (const std::string name : {"apple", "melon"}) {
        void *plugin = dlopen((BUILD_FOLDER "/tests/stacks/lib" + name + ".so").c_str(), RTLD_NOW);
        CHECK(plugin != nullptr);
        reinterpret_cast<void (*)(double)>(dlsym(plugin, "enter"))(0.05);
        (void)dl_iterate_phdr([](dl_phdr_info *, size_t, void *) { return 0; }, nullptr);
        CHECK(dlclose(plugin) == 0);
    }
}

void allocate() {
    std::vector<std::string> texts;
    for (size_t size = 1; size < 1000000; size *= 2)
        texts.emplace_back(size, 'x');
}

void make_child() {
    const pid_t child = fork();
    if (child == 0) {
        burn(15);
        _exit(0);
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

void throw_from(int depth) { // NOLINT(misc-no-recursion)
    TMR_SCOPE("throwing");
    if (depth == 0)
        throw std::runtime_error("thrown");
    if (depth > 0)
        throw_from(depth - 1);
}

void catch_exception() {
    try {
        throw_from(5);
    } catch (const std::runtime_error &error) {
        CHECK(strcmp(error.what(), "thrown") == 0);
    }
}

void run_short_thread() {
    std::thread([] {
        TMR_SCOPE("short");
        burn(3);
    }).join();
}

void run_fiber() {
    const size_t size = 65536;
    ucontext_t caller;
    ucontext_t fiber;
    CHECK(getcontext(&fiber) == 0);
    void *stack = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    fiber.uc_stack = {};
    fiber.uc_stack.ss_sp = stack;
    fiber.uc_stack.ss_size = size;
    fiber.uc_link = &caller;
    makecontext(
        &fiber,
        [] {
            TMR_SCOPE("fiber");
            burn(0.2);
        },
        0);
    CHECK(swapcontext(&caller, &fiber) == 0);
    CHECK(munmap(stack, size) == 0);
}

void sleep_briefly() {
    burn(0.3);
    CHECK(usleep(100) == 0);
    CHECK(poll(nullptr, 0, 1) == 0);
}

void take_snapshot() {
    tmr_profile_free(snapshot());
    CHECK(usleep(100000) == 0);
}

} // namespace

SCENARIO(stress) {
    const char *seconds = getenv("STRESS_SECONDS");
    const double end = now_ns() + (seconds ? strtod(seconds, nullptr) : 4) * 1000 * MS;
    std::vector<void (*)()> chores{load_libraries,   allocate,      catch_exception,
                                   run_short_thread, sleep_briefly, take_snapshot};
    if (!SANITIZED && !EMULATED) // which cannot follow these amid threads
        chores.insert(chores.end(), {make_child, run_fiber});
    start_bundle("run", SAMPLED);
    std::vector<std::thread> threads;
    threads.reserve(chores.size());
    for (auto *chore : chores)
        threads.emplace_back([=] {
            while (now_ns() < end)
                chore();
        });
    for (auto &thread : threads)
        thread.join();
    tmr_pop("run");
}

TEST(nothing_hangs_or_faults_amid_libraries_forks_exceptions_threads_and_fibers) {
    const tmr_profile *profile =
        RUN(stress, OFTEN, "TMR_COMPONENTS=wall_clock,cpu_sampling")->profile;
    assert_between(tally("cpu_samples"), 50, INFINITY);
    assert_between(sum(profile, "throwing", "sampled_time"), 1, INFINITY);
}
