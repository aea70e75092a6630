/* What a start and a stop cost, beside the floor: two bare reads of the counter.
 *
 * Every case of every library is timed right after the floor, round after round, and the median
 * ratio is shown, with those that a tenth of the rounds were below and above. */
#include "bench.h"
#include "timer.h"

#include <pthread.h>
#include <stdint.h>

enum {
    ROUNDS = 31,
    TWO_THREADS = CASE_COUNT,
    WRITING,
    ROW_COUNT
};

char labels[MANY_SIBLINGS][16];

static const struct timer *const timers[] = {
    &tmr_timer,
#ifdef HAS_GPTL
    &gptl_timer,
#endif
#ifdef HAS_CALIPER
    &caliper_timer,
#endif
};

enum {
    TIMERS = sizeof timers / sizeof timers[0]
};

static inline uint64_t read_counter(void) {
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return (uint64_t)now_ns();
#endif
}

static void bare_reads(void) {
    uint64_t total = 0;
    for (int i = 0; i < PAIRS; i++) {
        uint64_t began = read_counter();
        total += read_counter() - began;
    }
    __asm__ volatile("" : : "r"(total));
}

static struct samples {
    void (*run)(void);
    double times[ROUNDS], ratios[ROUNDS];
} table[ROW_COUNT][TIMERS];

static double time_pair(void (*run)(void)) {
    double began = now_ns();
    run();
    return (now_ns() - began) / PAIRS;
}

static void sample(struct samples *samples, int round) {
    double floor = time_pair(bare_reads);
    samples->times[round] = samples->run ? time_pair(samples->run) : 0;
    samples->ratios[round] = samples->times[round] / floor;
}

static void sample_in_turn(size_t first_row, size_t end_row) {
    for (int round = 0; round < ROUNDS; round++)
        for (size_t row = first_row; row < end_row; row++)
            for (size_t timer = 0; timer < TIMERS; timer++)
                sample(&table[row][timer], round);
}

static void *sample_all_rounds(void *samples) {
    for (int round = 0; round < ROUNDS; round++)
        sample(samples, round);
    return NULL;
}

static void sample_on_two_threads(struct samples *samples) {
    struct samples others = *samples;
    pthread_t other;
    if (pthread_create(&other, NULL, sample_all_rounds, &others) != 0)
        exit(1);
    sample_all_rounds(samples);
    pthread_join(other, NULL);
}

static void print_row(const char *name, struct samples *row, int with_ratio) {
    printf("%-38s", name);
    for (struct samples *samples = row; samples < row + TIMERS; samples++) {
        char ratios[32] = "";
        double ratio = median(samples->ratios, ROUNDS); /* which sorts them */
        if (with_ratio)
            (void)snprintf(ratios, sizeof ratios, "%.2f (%.2f to %.2f)", ratio,
                           samples->ratios[ROUNDS / 10], samples->ratios[ROUNDS - 1 - ROUNDS / 10]);
        if (samples->run)
            printf(" %8.1f %-22s", median(samples->times, ROUNDS), ratios);
        else
            printf(" %31s", "");
    }
    putchar('\n');
}

/* Of random letters, since names that differ in a few digits collide in a weak hash. */
static void make_label(char *label, size_t size) {
    static uint64_t state = 1;
    for (size_t i = 0; i + 1 < size; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        label[i] = (char)('A' + (state >> 33) % 58);
    }
}

int main(void) {
    static const char *const names[ROW_COUNT] = {"one bundle",
                                                 "a nest of 8",
                                                 "by name",
                                                 "1,000 sibling bundles in turn",
                                                 "100,000 siblings by name, scattered",
                                                 "turned off at run time",
                                                 "turned off inside a region",
                                                 "one bundle on two threads",
                                                 "writing 100,000 nodes, for each"};
    for (int i = 0; i < MANY_SIBLINGS; i++)
        make_label(labels[i], sizeof labels[i]);
    for (size_t timer = 0; timer < TIMERS; timer++) {
        timers[timer]->set_up();
        for (size_t row = 0; row < CASE_COUNT; row++)
            table[row][timer].run = timers[timer]->cases[row];
        table[TWO_THREADS][timer].run = timers[timer]->cases[ONE_HANDLE];
        table[WRITING][timer].run = timers[timer]->write;
    }
    sample_in_turn(0, CASE_COUNT);
    sample_in_turn(WRITING, ROW_COUNT); /* apart, since it empties the caches */
    for (size_t timer = 0; timer < TIMERS; timer++)
        sample_on_two_threads(&table[TWO_THREADS][timer]);

    printf("ns, and times the floor: the median round (the fastest tenth to the slowest)\n%38s",
           "");
    for (size_t timer = 0; timer < TIMERS; timer++)
        printf(" %8s %22s", timers[timer]->name, "");
    printf("\n%-38s %8.1f\n", "the floor", time_pair(bare_reads));
    for (size_t row = 0; row < ROW_COUNT; row++)
        print_row(names[row], table[row], row != WRITING);
    return 0;
}
