#include "formats/findings/inquiry.h"

#include "profile/host.h"
#include "profile/processes.h"
#include "profile/view.h"

#include <math.h>

/* Less is too little to speak of, in nanoseconds and as a share of the run. */
#define LEAST_AT_STAKE 20e6
#define LEAST_SHARE_OF_RUN 0.005

/* A child with this much of its parent's stake is the better place. */
#define MOST_OF_IT 0.7

static double elapsed_of(const tmr_profile_node *node) {
    return fmax(0, fmax(node_elapsed(node), fact(node, "wall_clock", TMR_STAT_PROCESS_MEAN)));
}

static double elapsed_in_tree(const tmr_profile_node *root) {
    double sum = 0;
    for (const tmr_profile_node *node = root->first_child; node; node = node->next_sibling)
        sum += elapsed_of(node);
    return sum;
}

/* The outermost regions of different threads may run at once. */
static double find_run(const struct inquiry *inquiry, const tmr_profile_node *root) {
    double longest = inquiry->program ? elapsed_of(inquiry->program) : 0;
    for (const struct profile_thread *thread = inquiry->profile->threads; thread;
         thread = thread->next)
        longest = fmax(longest, elapsed_in_tree(thread->root));
    return longest > 0 ? longest : elapsed_in_tree(root);
}

static struct inquiry begin(const tmr_profile *profile, const tmr_profile_node *root) {
    double processes = fmax(1, (double)profile_process_count(profile));
    struct inquiry inquiry = {profile, processes};
    const json_t *process = profile_process(profile);
    const char *command = json_string_value(json_array_get(json_object_get(process, "command"), 0));
    for (const tmr_profile_node *node = root->first_child; node; node = node->next_sibling)
        if (command && strcmp(node->label, basename(command)) == 0)
            inquiry.program = node;
    inquiry.run = find_run(&inquiry, root);
    inquiry.beside_run = fmax(0, elapsed_in_tree(root) - inquiry.run);
    inquiry.has_ranks = json_object_get(process, "rank") != NULL;
    inquiry.gpu_time = total_of(root, "gpu_time") / processes;
    inquiry.gpu_idle = total_of(root, "gpu_idle") / processes;
    double busy = total_of(root, "gpu_busy") / processes;
    inquiry.gpu_span = (busy > 0 ? busy : inquiry.gpu_time) + inquiry.gpu_idle;
    inquiry.has_idle_time = busy > 0 || inquiry.gpu_idle > 0;
    inquiry.has_samples = total_of(root, "sampled_time") + total_of(root, "blocked_time") > 0;
    inquiry.late = mpi_find_late_rank(root);
    return inquiry;
}

static void keep_if_among_largest(struct findings *findings, size_t most, struct finding finding) {
    size_t at = findings->count < most ? findings->count++ : most;
    for (; at > 0 && findings->list[at - 1].at_stake < finding.at_stake; at--)
        if (at < most)
            findings->list[at] = findings->list[at - 1];
    if (at < most)
        findings->list[at] = finding;
}

/* A problem shows in the nodes around its place too. */
static struct finding narrow(const struct inquiry *inquiry, const struct rule *rule,
                             struct finding finding) {
    double enough = MOST_OF_IT * finding.at_stake;
    for (const tmr_profile_node *node = finding.place->first_child; node;) {
        double at_stake = rule->weigh(inquiry, node);
        if (at_stake >= enough)
            finding = (struct finding){rule->code, node, at_stake};
        node = at_stake >= enough ? node->first_child : node->next_sibling;
    }
    return finding;
}

static bool has_place(const struct findings *findings, struct finding finding) {
    for (size_t i = 0; i < findings->count; i++)
        if (findings->list[i].code == finding.code && findings->list[i].place == finding.place)
            return true;
    return false;
}

static void apply(const struct inquiry *inquiry, const struct rule *rule,
                  const tmr_profile_node *root, struct findings *findings) {
    double least = fmax(fmax(LEAST_AT_STAKE, LEAST_SHARE_OF_RUN * inquiry->run),
                        rule->least_share * (rule->is_of_gpu ? inquiry->gpu_span : inquiry->run));
    struct findings largest = {0};
    for (const tmr_profile_node *node = root; (node = next_parents_first(node));) {
        double at_stake = rule->weigh(inquiry, node);
        if (at_stake >= least && isfinite(at_stake))
            keep_if_among_largest(&largest, rule->most_findings,
                                  (struct finding){rule->code, node, at_stake});
    }
    for (size_t i = 0; i < largest.count; i++) {
        struct finding finding = narrow(inquiry, rule, largest.list[i]);
        if (!has_place(findings, finding))
            keep_if_among_largest(findings, MOST_FINDINGS, finding);
    }
}

bool findings_find(struct findings *findings, const tmr_profile *profile,
                   const tmr_profile_node *root, struct arena *arena, bool unicode) {
    struct inquiry inquiry = begin(profile, root);
    inquiry.arena = arena;
    inquiry.unicode = unicode;
    *findings = (struct findings){0};
    for (const struct rule *rule = RULES; rule->code; rule++)
        apply(&inquiry, rule, root, findings);
    for (const struct rule *rule = RULES; rule->code; rule++)
        for (size_t i = 0; i < findings->count; i++)
            if (findings->list[i].code == rule->code)
                rule->tell(&inquiry, &findings->list[i]);
    return !inquiry.failed;
}

/* ---- JSON ---- */

static json_t *append(json_t *array, json_t *item) {
    if (json_array_append_new(array, item) == 0)
        return array;
    json_decref(array);
    return NULL;
}

static json_t *path_as_json(const tmr_profile_node *node) {
    return node->parent ? append(path_as_json(node->parent), json_from_text(node->label))
                        : json_array();
}

json_t *findings_as_json(const tmr_profile *profile, const tmr_profile_node *root) {
    struct arena arena = {0};
    struct findings findings;
    json_t *array = findings_find(&findings, profile, root, &arena, true) ? json_array() : NULL;
    for (size_t i = 0; array && i < findings.count; i++) {
        const struct finding *finding = &findings.list[i];
        array =
            append(array, json_pack("{ss sf so ss ss}", "code", finding->code, "at_stake",
                                    round(finding->at_stake), "path", path_as_json(finding->place),
                                    "evidence", finding->evidence, "advice", finding->advice));
    }
    arena_release(&arena);
    return array;
}
