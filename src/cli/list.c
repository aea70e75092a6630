/* tmr list: what this machine and this build can do. */
#include "cli/cli.h"
#include "cli/gpu_facts.h"
#include "core/plugins.h"
#include "core/registry.h"
#include "core/settings.h"
#include "core/state.h"
#include "storage/metric.h"
#include "support/utf8.h"

#include <stdlib.h>
#include <string.h>

static const char *chip, *metrics;

static const struct flag flags[] = {
    {"chip", 0, "NAME", "a chip such as GH100, in place of this machine's GPU", &chip},
    {"metrics", 'm', "LIST", "check these counters, and count their passes", &metrics},
    {NULL}};

static void print_line(const char *name, const char *prefix, const char *text) {
    struct buffer line = {0};
    utf8_add_printable(&line, text);
    printf("%-26s %s%s\n", name, prefix, buffer_text(&line));
    buffer_release(&line);
}

static bool is_hidden(const struct component *component) {
    return strncmp(component->hooks.name, "tmr.", strlen("tmr.")) == 0;
}

static const char *why_unavailable(struct component *component) {
    if (component_start(component) != COMPONENT_READY)
        return component->why_not;
    return gpu_check_component(component->hooks.name);
}

static void list_components(void) {
    struct component *component;
    for (size_t i = 0; (component = registry_at(i)); i++) {
        const char *why_not = is_hidden(component) ? NULL : why_unavailable(component);
        if (!is_hidden(component))
            print_line(component->hooks.name, why_not ? "unavailable: " : "",
                       why_not ? why_not : component->hooks.description);
    }
}

static void list_settings(void) {
    const char *given = NULL;
    const tmr_setting *setting;
    for (size_t i = 0; (setting = settings_at(i, &given)); i++) {
        print_line(setting->name, "", setting->description);
        print_line("", "default: ", *setting->default_value ? setting->default_value : "(empty)");
        if (strcmp(given, setting->default_value) != 0)
            print_line("", "now: ", given);
    }
}

static void list_components_metrics(void) {
    static const char *const kinds[] = {
        [TMR_INCLUSIVE] = "inclusive", [TMR_EXCLUSIVE] = "exclusive", [TMR_GAUGE] = "gauge"};
    struct component *component;
    for (size_t i = 0; (component = registry_at(i)); i++) {
        const char *why_not = is_hidden(component) ? NULL : why_unavailable(component);
        if (why_not)
            print_line(component->hooks.name, "unavailable: ", why_not);
        for (const tmr_metric *metric = &metric_wall_clock; metric && !why_not;
             metric = metric->next) {
            char text[256];
            (void)snprintf(text, sizeof text, "%s, %s%s%s", component->hooks.name,
                           kinds[metric->kind], *metric->unit ? ", in " : "", metric->unit);
            if (metric->owners & component->bit)
                print_line(metric->name, "from ", text);
        }
    }
    putchar('\n');
}

static int run(int count, char **operands) {
    static const char *const topics[] = {"components", "metrics", "settings", NULL};
    size_t topic = count > 0 ? choose("topic", operands[0], topics) : 0;
    const char *pattern = count > 1 ? operands[1] : NULL;
    if (topic != 1 && (pattern || chip || metrics))
        die("only tmr list metrics takes a text, --chip and --metrics");
    process_prepare();
    plugins_load();
    int status = 0;
    if (topic == 0)
        list_components();
    if (topic == 2)
        list_settings();
    if (topic == 1 && !pattern && !chip && !metrics)
        list_components_metrics();
    if (topic == 1)
        status = gpu_list_metrics(chip, metrics, pattern);
    if (fflush(stdout) != 0)
        die("cannot write the list");
    _Exit(status); /* the components were only tried: there is nothing to finalize */
}

const struct verb list_verb = {"list",
                               "components | settings | metrics [TEXT]",
                               "show what this machine can measure, and why not",
                               "  tmr list components\n"
                               "  tmr list metrics dram\n"
                               "  tmr list metrics --chip GH100 -m roofline,stalls\n",
                               flags,
                               0,
                               2,
                               false,
                               run};
