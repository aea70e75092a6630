#include "components/cpu_sampling/scribe.h"

#include "components/cpu_sampling/interrupts.h"
#include "components/cpu_sampling/scope.h"
#include "paths/call_tree.h"
#include "paths/sightings.h"
#include "support/clock.h"
#include "support/words.h"
#include "symbols/native_source.h"

/* Every thread runs a little after its last sample, which is not worth a warning. */
#define LEAST_UNSAMPLED_TIME (50 * MILLISECOND)
#define LEAST_UNSAMPLED_SHARE 0.01

/* A child process that has run for this long is worth a profile of its own. */
#define TIME_WORTH_WRITING (100 * MILLISECOND)

static tmr_metric *sampled_time, *blocked_time;

static struct totals {
    uint64_t samples, sampled, unsampled;
    uint64_t held_back;
} totals;

static tmr_metric *get_metric(const char *name) {
    tmr_metric *metric = tmr_metric_get(name, "ns", TMR_EXCLUSIVE);
    return metric && tmr_metric_set_sporadic(metric) == TMR_OK ? metric : NULL;
}

bool scribe_get_metrics(void) {
    sampled_time = get_metric("sampled_time");
    blocked_time = get_metric("blocked_time");
    return sampled_time && blocked_time;
}

static void record_unsampled(tmr_node *region, uint64_t nanoseconds) {
    totals.unsampled += nanoseconds;
    totals.held_back += nanoseconds;
    if (!region || totals.unsampled < LEAST_UNSAMPLED_TIME ||
        (double)totals.unsampled < LEAST_UNSAMPLED_SHARE * (double)totals.sampled)
        return;
    tmr_node *node = tmr_node_child(region, "function", "(unsampled)");
    if (!node)
        return;
    tmr_node_record_total(node, sampled_time, (double)totals.held_back, 1);
    totals.held_back = 0;
    if (interrupts_are_ours())
        tmr_node_warn(node, "unsampled", "unsampled_threads",
                      "some CPU time is in nodes named (unsampled): its threads block SIGURG, or "
                      "ended within a few milliseconds");
    else
        tmr_node_warn(node, "unsampled", "sampling_signal_taken",
                      "the program handles SIGURG itself, which CPU samples need; its CPU time is "
                      "in nodes named (unsampled)");
}

/* The signal arrives the moment that it is unblocked, wherever the time was spent. */
static bool was_held_back(const struct sample *sample) {
    const struct site_name *leaf = sample->kind == SAMPLE_RUNNING && sample->path.count > 0
                                       ? name_site(sample->path.sites[0])
                                       : NULL;
    return leaf && word_is_listed("pthread_sigmask sigprocmask", leaf->frames[0].function->name);
}

static void record(const struct sample *sample) {
    tmr_node *region = sample->region ? sample->region : tmr_node_unplaced();
    if (!region || sample->kind == SAMPLE_MISSED || was_held_back(sample)) {
        record_unsampled(region, sample->nanoseconds);
        return;
    }
    struct outline outline;
    outline_of_sample(&outline, &sample->path);
    tmr_node *node =
        call_tree_place(sample->lent_node ? sample->lent_node : region, &outline, ENDS_IN_SAMPLE);
    bool is_running = sample->kind == SAMPLE_RUNNING;
    tmr_node_record_total(node, is_running ? sampled_time : blocked_time,
                          (double)sample->nanoseconds, 1);
    totals.samples += is_running;
    totals.sampled += is_running ? sample->nanoseconds : 0;
    if (sample->can_explain_gaps)
        sightings_add(sample->thread, (struct sighting){sample->time, region, node},
                      sample->is_in_own_region);
}

void scribe_record_queued(void) {
    static struct sample sample;
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        for (uint64_t end = thread->written;
             thread->read < end && sampled_thread_receive(thread, &sample);)
            record(&sample);
    if (totals.sampled >= TIME_WORTH_WRITING)
        (void)tmr_locate_work(NULL, NULL); /* which tells the core that there is work to write of */
}

void scribe_publish(void) {
    static bool has_warned;
    tmr_tally("cpu_samples", totals.samples);
    const char *why_not = native_source_why_no_lines();
    if (why_not && !has_warned)
        tmr_diagnose(TMR_WARNING, "no_source_lines", "functions lack their lines: %s", why_not);
    has_warned = why_not != NULL;
}

void scribe_reset(void) {
    totals = (struct totals){0};
}
