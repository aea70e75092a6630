/* Graphs that change, and their conditional nodes, with a fake GPU. */
#include "fake_cuda/traced.h"

static CUgraph captured_in(const char *label) {
    CUgraph graph = fake_graph();
    start_bundle(label, TRACED);
    fake_graph_capture(graph, "kernel");
    tmr_pop(label);
    return graph;
}

static void launch_in(const char *label, CUgraphExec executable, unsigned rounds) {
    start_bundle(label, TRACED);
    fake_graph_launch(executable, rounds);
    tmr_pop(label);
}

static void update(CUgraphExec executable, CUgraph graph) {
    fake_call("cuGraphExecUpdate_v2", &(cuGraphExecUpdate_v2_params){executable, graph}, NULL);
}

enum {
    STEPS = 40000 /* enough for old captures and launches to be forgotten */
};

SCENARIO(updates) {
    fake.shuffle_seed = 1;
    CUgraph graphs[] = {captured_in("even"), captured_in("odd")};
    CUgraphExec executable = fake_graph_instantiate(graphs[0]);
    for (int i = 0; i < STEPS; i++) {
        launch_in(i % 2 ? "second" : "first", executable, 0);
        update(executable, graphs[!(i % 2)]);
    }
    fake_graph_wait();
}

TEST(a_late_record_has_the_capture_of_the_update_before_its_launch) {
    const tmr_profile *profile = RUN(updates)->profile;
    assert_laps(profile, "first/even/kernel", STEPS / 2);
    assert_laps(profile, "second/odd/kernel", STEPS / 2);
}

SCENARIO(child_graphs) {
    CUgraph graph = captured_in("top");
    CUgraphNode child = fake_graph_embed(graph, captured_in("child"));
    fake_graph_embed(graph, captured_in("other child"));
    CUgraphExec executable = fake_graph_instantiate(graph);
    launch_in("before", executable, 0);
    fake_call(
        "cuGraphExecChildGraphNodeSetParams",
        &(cuGraphExecChildGraphNodeSetParams_params){executable, child, captured_in("new child")},
        NULL);
    launch_in("after", executable, 0);
    update(executable, captured_in("of another shape"));
    launch_in("unpaired", executable, 0);
    fake_graph_wait();
}

TEST(embedded_graphs_keep_their_captures_and_none_is_guessed) {
    const tmr_profile *profile = RUN(child_graphs)->profile;
    assert_laps(profile, "before/top/kernel", 1);
    assert_laps(profile, "before/child/kernel", 1);
    assert_laps(profile, "after/new child/kernel", 1);
    assert_laps(profile, "after/other child/kernel", 1);
    assert_laps(profile, "unpaired/kernel", 3);
}

SCENARIO(disabled_node) {
    CUgraph graph = fake_graph();
    start_bundle("main", TRACED);
    CUgraphNode node = fake_graph_capture(graph, "kernel");
    CUgraphExec executable = fake_graph_instantiate(graph);
    fake_graph_enable(executable, node, false);
    launch_in("off", executable, 0);
    fake_graph_enable(executable, node, true);
    fake.traces_kernels = false;
    launch_in("on, and lost", executable, 0);
    tmr_pop("main");
    fake_graph_wait();
}

TEST(only_a_launch_that_had_work_can_be_lost) {
    const tmr_profile *profile = RUN(disabled_node)->profile;
    assert_false(tmr_profile_has_flag(at(profile, "main/off"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "main/on, and lost"), "partial"));
    assert_int_equal(problems(profile, "gpu_launch_lost"), 1);
}

/* ---- Conditional nodes ---- */

static CUgraphExec loop_after(CUgraph opening) {
    fake_graph_add_loop(opening, captured_in("body"));
    return fake_graph_instantiate(opening);
}

static uint64_t threads_clock = 2000000;

static void *launch_with_no_region(void *executable) {
    fake_now = threads_clock;
    fake_graph_launch(executable, 3);
    threads_clock = fake_now;
    return NULL;
}

SCENARIO(loops_from_several_threads) {
    CUgraphExec executable = loop_after(fake_graph());
    start_bundle("main", TRACED);
    for (int i = 0; i < 4; i++)
        join(start_thread(launch_with_no_region, executable));
    fake_graph_wait();
    tmr_pop("main");
}

TEST(loops_that_several_threads_launch_under_one_region_are_in_no_doubt) {
    const tmr_profile *profile = RUN(loops_from_several_threads)->profile;
    assert_laps(profile, "main/body/kernel", 12);
    assert_int_equal(problems(profile, NULL), 0);
}

SCENARIO(loops_from_two_regions) {
    fake.shuffle_seed = 5;
    CUgraphExec executable = loop_after(getenv("OPENING") ? captured_in("opening") : fake_graph());
    for (int i = 0; i < 6000; i++) {
        launch_in(i % 2 ? "long" : "short", executable, i % 2 ? 7 : 2);
        if (getenv("WAIT") || i % 500 == 0)
            fake_graph_wait();
    }
    fake_graph_wait();
}

TEST(a_body_goes_under_its_launch_if_an_opening_node_or_a_wait_tells_which) {
    const char *const settings[] = {"OPENING=1", "WAIT=1"};
    for (size_t i = 0; i < 2; i++) {
        const tmr_profile *profile = RUN(loops_from_two_regions, settings[i])->profile;
        assert_laps(profile, "short/body/kernel", 2 * 3000);
        assert_laps(profile, "long/body/kernel", 7 * 3000);
        assert_int_equal(problems(profile, NULL), 0);
    }
}

TEST(otherwise_both_regions_are_flagged) {
    const tmr_profile *profile = RUN(loops_from_two_regions)->profile;
    assert_true(tmr_profile_has_flag(at(profile, "short"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "long"), "partial"));
    assert_true(problems(profile, "gpu_bodies_in_doubt") > 0);
    assert_tallies(9 * 3000, 9 * 3000, 0, 0);
}

SCENARIO(three_regions_in_a_queue) {
    CUgraphExec executable = loop_after(fake_graph());
    launch_in("first", executable, 5);
    launch_in("second", executable, 5);
    launch_in("third", executable, 5);
    fake_graph_wait();
}

TEST(so_is_every_region_back_to_the_last_certain_one) {
    const tmr_profile *profile = RUN(three_regions_in_a_queue)->profile;
    for (const tmr_profile_node *node = at(profile, "first"); node;
         node = tmr_profile_next_sibling(node))
        assert_true(tmr_profile_has_flag(node, "partial"));
}

SCENARIO(small_then_large) {
    CUgraphExec small = loop_after(fake_graph());
    CUgraphExec large = getenv("SAME") ? small : loop_after(fake_graph());
    fake.holds_records = getenv("HELD") != NULL;
    for (int i = 0; i < 102; i++) {
        launch_in("solve", i < 2 ? small : large, i < 2 ? 1 : 6000);
        if (i < 2 || !getenv("QUEUED"))
            fake_graph_wait();
        fake.holds_records &= i < 10;
    }
    fake_graph_wait();
}

TEST(a_small_beginning_does_not_let_later_loops_overrun_the_buffer) {
    const char *const settings[] = {"SAME", "SAME=1", "QUEUED=1", "HELD=1"};
    for (size_t i = 0; i < 4; i++) {
        const tmr_profile *profile = RUN(small_then_large, settings[i])->profile;
        assert_in_range(tmr_profile_laps(at(profile, "solve/body/kernel")), 90000, 250000);
    }
}

SCENARIO(one_endless_loop) {
    launch_in("solve", loop_after(fake_graph()), 349524);
    fake_graph_wait();
}

TEST(a_full_buffer_is_an_error) {
    assert_int_equal(problems(RUN(one_endless_loop)->profile, "gpu_bodies_overrun"), 1);
}

SCENARIO(instantiated_before_tracing) {
    CUgraph graph = fake_graph();
    fake_graph_capture(graph, "kernel");
    CUgraphExec executable = fake_graph_instantiate(graph);
    for (int i = 0; i < 100; i++)
        launch_in("step", executable, 0);
    fake_graph_wait();
}

TEST(a_graph_from_before_tracing_has_no_budget) {
    const tmr_profile *profile = RUN(instantiated_before_tracing)->profile;
    assert_laps(profile, "step/kernel", 100);
    assert_int_equal(problems(profile, NULL), 0);
}

SCENARIO(long_loops) {
    CUgraphExec executable = loop_after(fake_graph());
    for (int i = 0; i < 20; i++) {
        launch_in(i < 5 ? "early" : "late", executable, 99);
        fake_graph_wait();
    }
    start_bundle("after", TRACED);
    CHECK(fake.traces_kernels);
    tmr_pop("after");
}

TEST(tracing_stops_for_loops_before_their_records_pass_the_limit) {
    const struct run *run = RUN(long_loops, "TMR_GPU_BODY_LIMIT=1000");
    assert_laps(run->profile, "early/body/kernel", 5 * 99);
    assert_laps(run->profile, "late/body/kernel", 5 * 99);
    assert_false(tmr_profile_has_flag(at(run->profile, "early"), "partial"));
    assert_true(tmr_profile_has_flag(at(run->profile, "late"), "partial"));
    assert_int_equal(problems(run->profile, "gpu_bodies_untraced"), 10);
    assert_contains(run->err, "TMR_GPU_BODY_LIMIT");
}

SCENARIO(untraced_launch_behind_a_traced_one) {
    CUgraphExec executable = loop_after(captured_in("opening"));
    for (int i = 0; i < 17; i++)
        launch_in(i < 15 ? "sound" : i < 16 ? "overwritten" : "untraced", executable, 1);
    fake_graph_wait();
}

TEST(times_that_an_untraced_launch_may_have_overwritten_are_left_out) {
    const tmr_profile *profile = RUN(untraced_launch_behind_a_traced_one)->profile;
    assert_laps(profile, "sound/opening/kernel", 15);
    assert_false(tmr_profile_has_flag(at(profile, "sound"), "partial"));
    assert_laps(profile, "overwritten/body/kernel", 1);
    assert_null(find(profile, "overwritten/opening"));
    assert_true(tmr_profile_has_flag(at(profile, "overwritten"), "partial"));
}

SCENARIO(many_untraced_launches) {
    CUgraphExec executable = loop_after(fake_graph());
    double before = 0;
    for (int i = 0; i < (SANITIZED ? 100000 : 1000000); i++) {
        before = i == 50000 ? resident_bytes() : before;
        launch_in("solve", executable, 1);
    }
    fake_graph_wait();
    CHECK(SANITIZED || resident_bytes() - before < 16 << 20);
}

TEST(launches_that_leave_no_record_do_not_pile_up) {
    const struct run *run = RUN(many_untraced_launches, "TMR_GPU_BODY_LIMIT=0");
    assert_true(tmr_profile_has_flag(at(run->profile, "solve"), "partial"));
}

SCENARIO(fault_in_a_loop) {
    CUgraphExec executable = loop_after(fake_graph());
    launch_in("solve", executable, 0);
    fake.has_faulted = true;
}

TEST(a_fault_during_a_loop_names_the_buffer_as_a_cause) {
    const tmr_profile *profile = RUN(fault_in_a_loop)->profile;
    assert_int_equal(problems(profile, "gpu_bodies_overrun"), 1);
    assert_true(tmr_profile_has_flag(at(profile, "solve"), "partial"));
}

/* ---- Launches from the GPU ---- */

#ifdef HAS_CUBINS
static void load_module(size_t size, const char *image) {
    fake_module(CUPTI_CBID_RESOURCE_MODULE_LOADED, &(CUpti_ModuleResourceData){1, size, image});
}

SCENARIO(module_with_launchers) {
    static char image[1 << 20];
    FILE *file = fopen(CUBIN_FOLDER "/launchers.cubin", "rb");
    CHECK(file);
    size_t size = fread(image, 1, sizeof image, file);
    CHECK(fclose(file) == 0);
    lap_of(tmr_bundle_get("start", TRACED));
    for (size_t cut = 1; cut < size; cut += 97) { /* the sanitizers watch the end of each */
        char *part = malloc(cut);
        CHECK(part);
        load_module(cut, memcpy(part, image, cut));
        free(part);
    }
    load_module(size, image);
    const char *const kernels[] = {"launched", "graph_launcher", "kernel_launcher"};
    for (size_t i = 0; i < 3; i++) {
        start_bundle(kernels[i], TRACED);
        fake_launch(kernels[i], 10);
        tmr_pop(NULL);
    }
}

TEST(the_call_graph_of_a_real_cubin_tells_which_kernels_launch_work) {
    const tmr_profile *profile = RUN(module_with_launchers)->profile;
    assert_false(tmr_profile_has_flag(at(profile, "launched"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "graph_launcher"), "partial"));
    assert_true(tmr_profile_has_flag(at(profile, "kernel_launcher"), "partial"));
}
#endif
