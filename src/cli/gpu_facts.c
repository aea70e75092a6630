#include "cli/gpu_facts.h"

#include "cli/cli.h"
#include "components/cupti_common/metric_set.h"
#include "gpu/cuda/contexts.h"
#include "gpu/cuda/ranges.h"
#include "support/words.h"

#include <string.h>

static struct metric_set set;
static struct metric_plan plan;

bool gpu_is_built_in(void) {
    return true;
}

const char *gpu_missing(void) {
    return cuda_load_driver();
}

/* ---- This machine's GPU ---- */

static CUptiResult make_plan(const char *chip, const char *metrics) {
    counter_config_release(&plan.config);
    set = (struct metric_set){0};
    metric_set_parse(&set, metrics, 0);
    return metric_plan_make(&plan, &set, chip, CUPTI_PROFILER_TYPE_RANGE_PROFILER);
}

static CUptiResult try_counters(void) {
    const char *chip = NULL;
    struct ranges ranges = {.config = &plan.config, .most_tags = 1, .most_openings = 1};
    if (!(ranges.context = context_retain_primary(0)))
        return CUPTI_ERROR_INVALID_CONTEXT;
    CUPTI_TRY(chip_of_device(0, &chip));
    CUPTI_TRY(make_plan(chip, "sm__warps_launched.sum"));
    CUptiResult result = ranges_enable(&ranges);
    if (result == CUPTI_SUCCESS)
        result = ranges_start(&ranges);
    ranges_disable(&ranges);
    return result;
}

const char *gpu_check_component(const char *name) {
    if (strncmp(name, "cupti_", strlen("cupti_")) != 0 && strcmp(name, "cuda_event") != 0)
        return NULL;
    if (cuda_initialize() ||
        (strcmp(name, "cupti_perfworks") != 0 && strcmp(name, "cupti_pm_sampling") != 0))
        return cuda_initialize();
    CUptiResult result = try_counters();
    return result == CUPTI_SUCCESS ? NULL : counters_advice(result);
}

/* ---- Chips ---- */

static const char *known_chip(const char *typed) {
    const char *const *names = NULL;
    struct buffer all = {0};
    for (size_t i = 0, count = chips_known(&names); i < count; i++)
        if (word_is(word_trimmed(typed), names[i]))
            return names[i];
    for (size_t i = 0, count = chips_known(&names); i < count; i++)
        buffer_format(&all, " %s", names[i]);
    die("there is no chip \"%s\"; CUPTI knows%s", typed, buffer_text(&all));
}

static size_t passes_of(const char *chip, const char *metrics) {
    CUptiResult result = make_plan(chip, metrics);
    if (result != CUPTI_SUCCESS)
        die("CUPTI cannot schedule these on %s: %s", chip, cupti_error_text(result));
    return plan.config.passes;
}

static int check_metrics(const char *chip, const char *metrics) {
    size_t passes = passes_of(chip, metrics);
    size_t named = 0;
    for (size_t i = 0; i < set.count; i++)
        named += set.counters[i].named;
    for (size_t i = 0; i < plan.config.count; i++) {
        puts(plan.config.names[i]);
        named -= plan.counters[i]->named;
    }
    printf("%zu %s on %s\n", passes, passes == 1 ? "pass" : "passes", chip);
    return named > 0 || passes == 0 ? EXIT_ERROR : 0;
}

static void list_presets(const char *chip) {
    puts("presets for TMR_GPU_METRICS and tmr run -m:");
    for (const struct preset *preset = presets; preset->name; preset++) {
        printf("%-26s %s", preset->name, preset->description);
        if (chip)
            printf(" (passes on %s: %zu)", chip, passes_of(chip, preset->name));
        putchar('\n');
    }
}

static void list_names(const char *chip, const char *pattern) {
    (void)passes_of(chip, "sm__warps_launched.sum");
    for (CUpti_MetricType type = 0; type < CUPTI_METRIC_TYPE__COUNT; type++) {
        const char **bases = NULL;
        for (size_t i = 0, count = chip_bases(&plan.config.chip, type, &bases); i < count; i++) {
            const char *description = chip_describe_metric(&plan.config.chip, type, bases[i]);
            if ((i == 0 || strcmp(bases[i], bases[i - 1]) != 0) &&
                (strcasestr(bases[i], pattern) || strcasestr(description, pattern)))
                printf("%s%s  %s\n", bases[i], chip_usual_suffix(type), description);
        }
    }
}

int gpu_list_metrics(const char *chip, const char *metrics, const char *pattern) {
    const char *why_not = cuda_load_cupti();
    if (!why_not && !cuda.has_counters)
        why_not = "this libcupti has no range profiler";
    bool needs_chip = chip || metrics || pattern;
    if (!why_not && chip)
        chip = known_chip(chip);
    else if (!why_not && (cuda_initialize() || chip_of_device(0, &chip) != CUPTI_SUCCESS))
        why_not = "there is no GPU to ask; name a chip, as in --chip GH100";
    if (why_not && needs_chip)
        die("%s", why_not);
    if (metrics)
        return check_metrics(chip, metrics);
    if (!pattern)
        list_presets(why_not ? NULL : chip);
    if (!pattern && needs_chip)
        putchar('\n');
    if (needs_chip)
        list_names(chip, pattern ? pattern : "");
    else
        printf("\nFor NVIDIA's names: tmr list metrics %sTEXT\n", why_not ? "--chip GH100 " : "");
    return 0;
}
