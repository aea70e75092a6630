/* What the real libcupti can say with no GPU and no driver. */
#include "components/cupti_common/metric_set.h"
#include "gpu/cuda/calls.h"
#include "harness.h"

const char *reason_to_skip(void) {
    return cuda_load_cupti();
}

static struct metric_set set;
static struct metric_plan plan;

static size_t passes_of(const char *list, const char *chip, CUpti_ProfilerType type) {
    set = (struct metric_set){0};
    counter_config_release(&plan.config);
    metric_set_parse(&set, list, 0);
    assert_int_equal(metric_plan_make(&plan, &set, chip, type), CUPTI_SUCCESS);
    return plan.config.passes;
}

static const char *const chips[] = {"TU104", "GA100", "AD102", "GH100", "GB100"};

/* CUDA 12.6 is older than the last. */
static size_t chip_count(void) {
    return sizeof chips / sizeof chips[0] - (cuda.cupti_version == CUPTI_12_6);
}

TEST(the_default_counters_and_the_memory_preset_take_one_pass) {
    for (size_t i = 0; i < chip_count(); i++) {
        assert_int_equal(passes_of(tmr_setting_get("TMR_GPU_METRICS"), chips[i],
                                   CUPTI_PROFILER_TYPE_RANGE_PROFILER),
                         1);
        assert_int_equal(plan.config.count, 3);
        assert_int_equal(passes_of("memory", chips[i], CUPTI_PROFILER_TYPE_RANGE_PROFILER),
                         strcmp(chips[i], "TU104") ? 1 : 2);
    }
    assert_int_equal(passes_of("memory", "GH100", CUPTI_PROFILER_TYPE_PM_SAMPLING), 1);
    assert_int_equal(passes_of(SAMPLED_ANYWHERE, "GH100", CUPTI_PROFILER_TYPE_PM_SAMPLING), 1);
    assert_int_equal(plan.config.count, 2);
}

TEST(every_chip_has_all_that_the_roofline_is_derived_from) {
    const double zeros[MOST_COUNTER_METRICS] = {0};
    for (size_t i = 0; i < chip_count(); i++) {
        assert_in_range(passes_of("roofline", chips[i], CUPTI_PROFILER_TYPE_RANGE_PROFILER), 2, 12);
        for (enum quantity quantity = DRAM_BYTES; quantity < DURATION; quantity++)
            assert_exactly(metric_plan_quantity(&plan, zeros, quantity), 0);
    }
}

TEST(every_name_in_a_preset_is_some_chips) {
    if (cuda.cupti_version < CUPTI_13_0) /* which lacks the newest chips' names */
        skip();
    const char *const names[] = {"TU104", "AD102", "GH100", "GB100", "GB202"};
    struct chip opened[5];
    for (size_t i = 0; i < 5; i++)
        assert_int_equal(chip_open(&opened[i], names[i], CUPTI_PROFILER_TYPE_RANGE_PROFILER),
                         CUPTI_SUCCESS);
    for (const struct preset_counter *row = preset_counters; row->name; row++) {
        size_t i = 0;
        while (i < 5 && !chip_has_metric(&opened[i], row->name))
            i++;
        if (i == 5)
            fail_msg("no chip has %s", row->name);
    }
}

TEST(the_tensor_operations_include_the_integer_ones) {
    (void)passes_of("flops", "GA100", CUPTI_PROFILER_TYPE_RANGE_PROFILER);
    double values[MOST_COUNTER_METRICS] = {0};
    for (size_t i = 0; i < plan.config.count; i++)
        values[i] = strstr(plan.config.names[i], "tensor_src_int") != NULL;
    assert_exactly(metric_plan_quantity(&plan, values, TENSOR_FLOPS), 3);
}

TEST(a_wrong_name_gets_the_nearest_right_ones_and_spoils_no_other) {
    assert_int_equal(
        passes_of("dram__bytes_raed.sum dram__bytes_read dram__bytes_read.sum.per_second", "GH100",
                  CUPTI_PROFILER_TYPE_RANGE_PROFILER),
        1);
    assert_int_equal(plan.config.count, 1);
    const char *const cases[][2] = {
        {"dram__bytes_raed.sum", "dram__bytes_read.sum, dram__bytes_write.sum, "},
        {"dram_bytes_write", "dram__bytes_write.sum, "},
        {"lts__t_sector_hitrate.pc", "lts__t_sector_hit_rate.pct, "},
        {"SM__throughput.avg.pct_of_peak_elapsed",
         "sm__throughput.avg.pct_of_peak_sustained_elapsed, "}};
    for (size_t i = 0; i < sizeof cases / sizeof cases[0]; i++) {
        struct buffer nearest = {0};
        chip_nearest_metrics(&plan.config.chip, cases[i][0], &nearest);
        assert_memory_equal(buffer_text(&nearest), cases[i][1], strlen(cases[i][1]));
        buffer_release(&nearest);
    }
}

static CUptiResult accept(uint32_t enable, CUpti_SubscriberHandle subscriber,
                          CUpti_CallbackDomain domain, CUpti_CallbackId id) {
    return CUPTI_SUCCESS;
}

TEST(every_way_to_give_work_is_found_by_its_name) {
    cuda.cuptiEnableCallback = accept;
    assert_int_equal(calls_enable(NULL), CUPTI_SUCCESS);
#define KIND(function) call_kind(CUPTI_DRIVER_TRACE_CBID_##function)
    assert_true(KIND(cuLaunchKernel) == CALL_KERNEL && KIND(cuLaunchKernelEx_ptsz) == CALL_KERNEL);
    assert_true(KIND(cuLaunchCooperativeKernel_ptsz) == CALL_KERNEL &&
                KIND(cuGraphLaunch_ptsz) == CALL_GRAPH);
    assert_true(KIND(cuMemcpyHtoD_v2_ptds) == CALL_COPY && KIND(cuMemcpy3DPeerAsync) == CALL_COPY);
    assert_true(KIND(cuMemsetD2D8Async) == CALL_FILL && KIND(cuMemAllocAsync) == CALL_ALLOCATE);
    assert_true(KIND(cuStreamBeginCapture_v2_ptsz) == CALL_BEGIN_CAPTURE);
    assert_true(KIND(cuLaunchHostFunc) == CALL_IGNORED && KIND(cuCtxSynchronize) == CALL_IGNORED);
}
