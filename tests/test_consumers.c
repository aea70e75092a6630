/* The tracer with many consumers, on a back end that is no vendor's. */
#include "gpu/join.h"
#include "gpu/listeners.h"
#include "gpu/tracer.h"
#include "harness.h"

/* ---- The back end ---- */

static const char *start_records(void) {
    return NULL;
}

static void hand_over_nothing(void) {}

static uint64_t now(void) {
    return 1;
}

static struct graph_facts begin_graph(const struct gpu_call *call) {
    return (struct graph_facts){1, .least_records = 1};
}

static bool end_graph(const struct gpu_call *call) {
    return true;
}

static const struct gpu_backend backend = {.start_records = start_records,
                                           .flush_records = hand_over_nothing,
                                           .finish_records = hand_over_nothing,
                                           .now = now,
                                           .begin_graph = begin_graph,
                                           .end_graph = end_graph};

static uint32_t launch(enum gpu_call_kind kind) {
    static uint32_t last_correlation;
    struct gpu_call call = {kind, ++last_correlation};
    TELL_LISTENERS(enter, (&call));
    call.has_returned = true;
    TELL_LISTENERS(exit, (&call));
    return call.correlation;
}

static void complete(uint32_t correlation) {
    const struct kernel_name *kernel = kernel_name_of("kernel");
    join_record(&(struct gpu_record){CALL_KERNEL, correlation, .name = kernel->readable,
                                     .kernel = kernel, .start = 2, .end = 3});
}

/* ---- Consumers. Each fills its scratch bytes with a mark of its own for the launch. ---- */

enum {
    CONSUMERS = 40,
    MARK_BYTES = 21
};

static struct trace_consumer consumers[CONSUMERS];
static size_t marks_written;
static struct { size_t intact, cleared, unseen, with_node, lost; } heard;

static tmr_node *describe(const struct gpu_call *call, void *scratch) {
    CHECK((uintptr_t)scratch % 8 == 0 && memcmp(scratch, (char[MARK_BYTES]){0}, MARK_BYTES) == 0);
    memset(scratch, (int)(1 + marks_written++ % 255), MARK_BYTES);
    memcpy(scratch, &call->correlation, sizeof call->correlation);
    return tmr_locate_work(NULL, NULL);
}

static bool is_intact(const struct launch *launch, const char *scratch) {
    const char *mark = scratch + sizeof(uint32_t);
    return memcmp(scratch, &(uint32_t){(uint32_t)launch->correlation}, sizeof(uint32_t)) == 0 &&
           *mark && memcmp(mark, mark + 1, MARK_BYTES - sizeof(uint32_t) - 1) == 0;
}

static void on_completed(const struct launch *launch, const void *scratch,
                         const struct gpu_record *record) {
    CHECK(launch);
    heard.unseen += !scratch;
    heard.intact += scratch && is_intact(launch, scratch);
    heard.cleared += scratch && memcmp(scratch, (char[MARK_BYTES]){0}, MARK_BYTES) == 0;
    heard.with_node += record->node != NULL;
}

static void on_lost(const struct launch *launch, const void *scratch) {
    heard.lost += is_intact(launch, scratch);
}

static void add_consumer(size_t index, bool outlasts_reset) {
    consumers[index] =
        (struct trace_consumer){MARK_BYTES, .outlasts_reset = outlasts_reset, .describe = describe,
                                .completed = on_completed, .lost = on_lost};
    consumers_join(&consumers[index]);
    CHECK(!tracer_start(&backend));
}

/* ---- Tests ---- */

/* Enough launches lie between two joins for the earlier ones to be moved in memory. */
SCENARIO(consumers_join_one_by_one) {
    const size_t launches_each = 1000;
    tmr_push("region");
    uint32_t last = 0;
    for (size_t i = 0; i < CONSUMERS; i++) {
        add_consumer(i, false);
        consumers_join(&consumers[0]);
        for (size_t count = 0; count < launches_each; count++)
            last = launch(CALL_KERNEL);
    }
    tmr_pop("region");
    for (; last > 0; last--)
        complete(last);
    CHECK(marks_written == launches_each * CONSUMERS * (CONSUMERS + 1) / 2);
    CHECK(heard.intact == marks_written);
    CHECK(heard.with_node == launches_each * CONSUMERS * CONSUMERS);
    CHECK(heard.unseen == heard.with_node - heard.intact);
}

TEST(each_consumer_gets_its_own_bytes_back_and_a_lap_counts_once) {
    assert_laps(RUN(consumers_join_one_by_one)->profile, "region/kernel", 1000 * CONSUMERS);
}

SCENARIO(reset_and_loss) {
    add_consumer(0, false);
    add_consumer(1, false);
    add_consumer(2, true);
    tmr_push("region");
    uint32_t before_reset = launch(CALL_KERNEL);
    tracer_reset();
    complete(before_reset);
    CHECK(heard.cleared == 2 && heard.intact == 1 && heard.with_node == 0);
    launch(CALL_KERNEL);
    add_consumer(3, false);
    tmr_pop("region");
    tracer_finish();
    CHECK(heard.lost == 3);
}

TEST(a_reset_spares_only_those_that_ask_and_a_loss_reaches_only_those_that_saw_the_call) {
    assert_int_equal(child_count(at(RUN(reset_and_loss)->profile, "region")), 0);
}

/* Each is kept for a while after its record, since a graph may have more. The tables have reached
 * their size after a tenth of these. */
SCENARIO(many_graph_launches) {
    add_consumer(0, false);
    double before = 0;
    for (int i = 0; i < (SANITIZED ? 200000 : 3000000); i++) {
        before = i == 300000 ? resident_bytes() : before;
        complete(launch(CALL_GRAPH));
    }
    printf("%.0f", SANITIZED ? 0 : resident_bytes() - before);
}

TEST(memory_stays_flat_over_many_graph_launches) {
    assert_between(strtod(RUN(many_graph_launches)->out, NULL), -INFINITY, 2 << 20);
}
