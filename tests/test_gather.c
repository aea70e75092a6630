/* Gathering siblings that differ only in their numbers. */
#include "harness.h"

#include "profile/derive.h"
#include "profile/gather.h"
#include "profile/host.h"
#include "profile/percentiles.h"
#include "profile/processes.h"
#include "profile/rank_times.h"
#include "support/numbered.h"

#define WALL "wall_clock"

static tmr_profile *profile;
static struct gathered gathered;

static void begin_profile(void) {
    gathered_release(&gathered);
    tmr_profile_free(profile);
    profile = profile_new();
    profile_list_metric(profile, profile_add_metric(profile, WALL, "ns", TMR_INCLUSIVE));
}

static tmr_profile_node *add_thread(void) {
    tmr_profile_node *root = profile_add_node(profile, NULL, "", "");
    assert_true(
        profile_add_thread(profile, host_describe_thread(&(struct thread_identity){0}), root));
    return root;
}

static tmr_profile_node *add_lap(tmr_profile_node *parent, const char *label, double time) {
    tmr_profile_node *node =
        profile_add_node(profile, parent, "region", arena_copy_text(&profile->arena, label));
    struct statistics records = {0};
    statistics_add(&records, time);
    node->laps = 1;
    struct value *wall = value_get(profile, node, profile->metrics[0]);
    value_set_records(wall, &records, false);
    assert_true(percentiles_set(wall, &(struct bucket){bucket_of(time), 1}, 1, &profile->arena));
    return node;
}

static void add_steps(tmr_profile_node *parent, int first, int end, double time) {
    for (int i = first; i < end; i++)
        add_lap(parent, text_of("step %d", i), time);
}

static void end_profile(void) {
    for (const struct profile_thread *thread = profile->threads; thread; thread = thread->next)
        assert_true(derive_tree(profile, thread->root));
    profile->root = merge_threads(profile);
}

static const tmr_profile_node *gathered_at(const char *path) {
    gathered_release(&gathered);
    assert_true(gather_siblings(profile, profile->root, &gathered));
    const tmr_profile_node *node = find_below(gathered.root, path);
    assert_non_null(node);
    return node;
}

static void assert_pattern(const char *label, enum number_rule rule, const char *expected) {
    char pattern[100];
    label_to_pattern(pattern, label, rule);
    assert_string_equal(pattern, expected);
    assert_false(label_has_number(pattern, rule));
    assert_int_equal(label_has_number(label, rule), strcmp(label, expected) != 0);
}

TEST(numbers_are_words_of_their_own_or_suffixes) {
    static const char *const cases[][3] = {
        {"step 17", "step *", "step *"},
        {"step_17", "step_*", "step_*"},
        {"17", "*", "*"},
        {"aten::add, seq = -1, op_id = 9", "aten::add, seq = *, op_id = *",
         "aten::add, seq = *, op_id = *"},
        {"free 0x7fFe10 dt=1.5e-07", "free * dt=*", "free * dt=*"},
        {"rows 3-4 fp16", "rows *-* fp16", "rows *-* fp*"},
        {"layer3.attention", "layer3.attention", "layer*.attention"},
        {"conv2d 3d 64x64 f8e4m3 0xyz", "conv2d 3d 64x64 f8e4m3 0xyz",
         "conv2d 3d 64x64 f8e4m3 0xyz"},
        {"solver.f90:17 on cuda:0", "solver.f90:17 on cuda:*", "solver.f90:17 on cuda:*"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_pattern(cases[i][0], NUMBERS_ALONE, cases[i][1]);
        assert_pattern(cases[i][0], NUMBERS_AS_SUFFIX, cases[i][2]);
    }
}

TEST(few_siblings_and_other_kinds_stay) {
    begin_profile();
    tmr_profile_node *root = add_thread();
    add_steps(root, 0, 7, 10);
    for (int i = 0; i < 20; i++) {
        add_lap(root, text_of("conv%dd", i), 10);
        add_lap(root, text_of("fusion_%d", i), 10)->kind = "kernel";
    }
    end_profile();
    assert_ptr_equal(gathered_at("step 6"), find(profile, "step 6"));
    assert_ptr_equal(gathered.root, profile->root);
    assert_null(gathered.room);
    assert_null(gathered.foldable);
}

TEST(steps_become_laps_and_so_does_what_is_inside_them) {
    begin_profile();
    tmr_profile_node *root = add_thread();
    add_lap(root, "load", 5);
    for (int i = 1; i <= 100; i++) {
        tmr_profile_node *step = add_lap(root, text_of("step %d", i), 1000.0 * i);
        add_lap(step, text_of("add, id = %d", 2 * i), 10);
        add_lap(step, text_of("add, id = %d", 2 * i + 1), 10);
        add_lap(step, text_of("phase %d", i % 2), 30);
        if (i == 50)
            assert_true(notes_add_flag(&step->notes, FLAG_UNCLOSED, &profile->arena));
    }
    end_profile();
    assert_int_equal(tmr_profile_save(profile, "before.json", NULL), TMR_OK);
    const tmr_profile_node *steps = gathered_at("step *");
    assert_string_equal(gathered.root->first_child->label, "load");
    assert_int_equal(steps->laps, 100);
    assert_exactly(attribute(steps, "gathered"), 100);
    assert_true(tmr_profile_has_flag(steps, FLAG_UNCLOSED));
    assert_false(tmr_profile_has_flag(steps, FLAG_PARTIAL));
    assert_exactly(node_elapsed(steps), 5050e3);
    assert_exactly(value(steps, WALL, TMR_STAT_SELF), 5050e3 - 5000);
    assert_exactly(value(steps, WALL, TMR_STAT_MIN), 1e3);
    assert_exactly(value(steps, WALL, TMR_STAT_MAX), 100e3);
    assert_near(value(steps, WALL, TMR_STAT_P90), 90e3, 0.05);
    assert_int_equal(child_count(steps), 3);
    assert_int_equal(find_below(steps, "phase 1")->laps, 50);
    assert_absent(attribute(find_below(steps, "phase 1"), "gathered"));
    assert_ptr_equal(gathered.foldable, find_below(steps, "add, id = *"));
    assert_exactly(attribute(gathered.foldable, "gathered"), 200);
    assert_int_equal(tmr_profile_save(profile, "after.json", NULL), TMR_OK);
    assert_string_equal(read_text("before.json"), read_text("after.json"));
}

TEST(suffixes_are_gathered_only_if_they_are_many_themselves) {
    begin_profile();
    tmr_profile_node *root = add_thread();
    for (int i = 0; i < 8; i++) {
        tmr_profile_node *layer = add_lap(root, text_of("layer%d", i), 100);
        add_lap(layer, text_of("fp16 %d", i % 4), 1);
        add_lap(layer, text_of("fp32 %d", i % 4), 1);
    }
    end_profile();
    assert_int_equal(child_count(gathered_at("layer*")), 8);
    assert_null(gathered.foldable);
}

TEST(a_member_that_was_not_measured_makes_the_sum_partial) {
    begin_profile();
    tmr_profile_node *root = add_thread();
    add_steps(root, 0, 8, 10);
    profile_add_node(profile, root, "region", "step 8")->laps = 1;
    end_profile();
    assert_true(tmr_profile_has_flag(gathered_at("step *"), FLAG_PARTIAL));
}

TEST(the_slowest_thread_comes_from_the_threads_trees) {
    begin_profile();
    add_steps(add_thread(), 0, 6, 10);
    add_steps(add_thread(), 4, 8, 25);
    add_steps(add_thread(), 8, 9, 40);
    end_profile();
    const tmr_profile_node *steps = gathered_at("step *");
    assert_exactly(value(steps, WALL, TMR_STAT_SUM), 200);
    assert_exactly(value(steps, WALL, TMR_STAT_THREADS), 3);
    assert_exactly(value(steps, WALL, TMR_STAT_THREAD_MAX), 100);
}

/* The ranks take turns at being slow, and rank 1 has a slow last step besides. */
static void merge_two_ranks(int steps, bool are_of_workers) {
    struct merge merge = {0};
    for (int rank = 0; rank < 2; rank++) {
        begin_profile();
        json_object_set_new(json_object_within(profile->description, "process"), "rank",
                            json_integer(rank));
        tmr_profile_node *run = add_lap(add_thread(), "run", 1e4);
        if (are_of_workers)
            end_profile();
        for (int i = 0; i < steps; i++)
            add_steps(run, i, i + 1, (i % 2 == rank ? 30 : 10) + (i == steps - 1 ? 40 * rank : 0));
        if (are_of_workers)
            for (tmr_profile_node *step = run->first_child; step; step = step->next_sibling)
                value_complete(step->values);
        else
            end_profile();
        const char *conflict;
        assert_int_equal(processes_add(&merge, profile, &conflict), TMR_OK);
    }
    tmr_profile_free(profile);
    profile = processes_finish(&merge);
}

TEST(the_slowest_rank_comes_from_the_times_of_ranks) {
    merge_two_ranks(8, false);
    const tmr_profile_node *steps = gathered_at("run/step *");
    assert_exactly(value(steps, WALL, TMR_STAT_PROCESS_MIN), 160);
    assert_exactly(value(steps, WALL, TMR_STAT_PROCESS_MEAN), 180);
    assert_exactly(value(steps, WALL, TMR_STAT_PROCESS_MAX), 200);
    assert_exactly(value(steps, WALL, TMR_STAT_SLOWEST_PROCESS), 1);
    assert_near(value(steps, WALL, TMR_STAT_IMBALANCE), 1.0 / 9, 1e-6);
    assert_int_equal(steps->rank_times->count, 2);
}

TEST(what_a_merged_profile_does_not_tell_is_absent) {
    merge_two_ranks(2 * MOST_TIMED_NODES, false);
    const tmr_profile_node *steps = gathered_at("run/step *");
    assert_exactly(value(steps, WALL, TMR_STAT_PROCESS_MEAN), 2580);
    assert_absent(value(steps, WALL, TMR_STAT_PROCESS_MAX));
    assert_absent(value(steps, WALL, TMR_STAT_THREAD_MAX));
    assert_absent(value(steps, WALL, TMR_STAT_IMBALANCE));
    merge_two_ranks(8, true);
    steps = gathered_at("run/step *");
    assert_exactly(value(steps, WALL, TMR_STAT_SUM), 360);
    assert_absent(value(steps, WALL, TMR_STAT_PROCESS_MEAN));
    assert_absent(value(steps, WALL, TMR_STAT_THREADS));
    assert_null(steps->rank_times);
}
