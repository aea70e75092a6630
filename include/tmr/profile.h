/* Profiles: immutable copies of the call trees, taken live or loaded from JSON.
 *
 * Nodes and text belong to their profile and last until it is freed. Any number of threads may read
 * one profile. A NULL profile or node reads as empty, so look-ups can be chained, but a NULL
 * profile cannot be saved or printed. */
#ifndef TMR_PROFILE_H
#define TMR_PROFILE_H

#include <stdio.h>
#include <tmr/component.h>

#ifdef TMR_DISABLE
#pragma GCC system_header
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tmr_profile tmr_profile;
typedef struct tmr_profile_node tmr_profile_node;

/* Where a call that fails says why, in one line. Every `error` argument may be NULL. */
typedef struct tmr_error {
    char text[512];
} tmr_error;

#ifdef TMR_DISABLE
static inline tmr_status tmr_disabled_(tmr_error *error) {
    if (error)
        __builtin_strcpy(error->text, "this program was compiled with TMR_DISABLE");
    return TMR_UNAVAILABLE;
}
#endif

/* ---- Getting one. On failure *profile is NULL. ---- */

/* Collects the values that have arrived late, such as the GPU's, and copies every thread's tree,
 * while the threads run on. */
TMR_API tmr_status tmr_profile_snapshot(tmr_profile **profile)
    TMR_IF_DISABLED(profile ? (*profile = NULL, TMR_UNAVAILABLE) : TMR_INVALID);

TMR_API tmr_status tmr_profile_load(const char *path, tmr_profile **profile, tmr_error *error)
    TMR_IF_DISABLED(profile ? (*profile = NULL, tmr_disabled_(error)) : TMR_INVALID);

TMR_API void tmr_profile_free(tmr_profile *profile) TMR_IF_DISABLED();

/* ---- Writing it out ---- */

/* As JSON. Missing folders are made, and an older file is replaced whole or not at all. */
TMR_API tmr_status tmr_profile_save(const tmr_profile *profile, const char *path, tmr_error *error)
    TMR_IF_DISABLED(tmr_disabled_(error));

/* As the text tree. */
TMR_API tmr_status tmr_profile_print(const tmr_profile *profile, FILE *stream)
    TMR_IF_DISABLED(TMR_UNAVAILABLE);

/* ---- Walking it. NULL means that there is no such node. ---- */

/* The nameless parent of the outermost regions, with all threads merged by path. */
TMR_API const tmr_profile_node *tmr_profile_root(const tmr_profile *profile) TMR_IF_DISABLED(NULL);

/* The root of one thread's tree, counting from 0 in order of first use. */
TMR_API const tmr_profile_node *tmr_profile_thread_root(const tmr_profile *profile, size_t index)
    TMR_IF_DISABLED(NULL);

/* Children come in the order in which they were first seen. */
TMR_API const tmr_profile_node *tmr_profile_first_child(const tmr_profile_node *node)
    TMR_IF_DISABLED(NULL);
TMR_API const tmr_profile_node *tmr_profile_next_sibling(const tmr_profile_node *node)
    TMR_IF_DISABLED(NULL);
TMR_API const tmr_profile_node *tmr_profile_parent(const tmr_profile_node *node)
    TMR_IF_DISABLED(NULL);

/* The first child with this label, of any kind. */
TMR_API const tmr_profile_node *tmr_profile_child(const tmr_profile_node *node, const char *label)
    TMR_IF_DISABLED(NULL);

/* ---- Reading a node ---- */

/* The label, byte for byte as it was given; the kind, such as "region" or "kernel". */
TMR_API const char *tmr_profile_label(const tmr_profile_node *node) TMR_IF_DISABLED("");
TMR_API const char *tmr_profile_kind(const tmr_profile_node *node) TMR_IF_DISABLED("");
TMR_API uint64_t tmr_profile_laps(const tmr_profile_node *node) TMR_IF_DISABLED(0);
TMR_API int tmr_profile_has_flag(const tmr_profile_node *node, const char *flag) TMR_IF_DISABLED(0);

typedef enum tmr_statistic {
    TMR_STAT_COUNT, /* how many laps the node's own records cover */
    TMR_STAT_SUM,   /* with the descendants; a gauge has none */
    TMR_STAT_SELF,  /* without the descendants; a gauge has none */
    TMR_STAT_MEAN,  /* this and the next three describe the node's own records */
    TMR_STAT_MIN,
    TMR_STAT_MAX,
    TMR_STAT_STDDEV,     /* of the population */
    TMR_STAT_THREADS,    /* how many threads contributed */
    TMR_STAT_THREAD_MAX, /* the largest of their sums */

    /* In a merged profile. A process's figure is its largest thread's sum for an inclusive metric,
     * its sum for an exclusive one, and its mean for a gauge. */
    TMR_STAT_PROCESSES,
    TMR_STAT_PROCESS_MIN,
    TMR_STAT_PROCESS_MEAN,
    TMR_STAT_PROCESS_MAX,
    TMR_STAT_SLOWEST_PROCESS, /* whose the maximum is: its rank, or else its pid */
    TMR_STAT_IMBALANCE,       /* the maximum over the mean, less 1 */

    /* Percentiles of the node's own records, within 5% of the record of nearest rank. Only metrics
     * that keep a histogram have them, such as wall_clock, gpu_time and gpu_latency. */
    TMR_STAT_P50,
    TMR_STAT_P90,
    TMR_STAT_P99
} tmr_statistic;

/* TMR_ABSENT, with *value left alone, if the node lacks the metric or this statistic of it. */
TMR_API tmr_status tmr_profile_value(const tmr_profile_node *node, const char *metric,
                                     tmr_statistic statistic, double *value)
    TMR_IF_DISABLED(TMR_ABSENT);

/* Attributes: TMR_ABSENT or NULL if the node has none of this name and type. */
TMR_API tmr_status tmr_profile_attribute_number(const tmr_profile_node *node, const char *attribute,
                                                double *number) TMR_IF_DISABLED(TMR_ABSENT);
TMR_API const char *tmr_profile_attribute_text(const tmr_profile_node *node, const char *attribute)
    TMR_IF_DISABLED(NULL);

/* ---- Reading the run. Indices count from 0, NULL is the end, and any output may be NULL. ---- */

/* A metric's name. */
TMR_API const char *tmr_profile_metric(const tmr_profile *profile, size_t index, const char **unit,
                                       tmr_metric_kind *kind) TMR_IF_DISABLED(NULL);

/* A diagnostic's code. */
TMR_API const char *tmr_profile_diagnostic(const tmr_profile *profile, size_t index,
                                           tmr_severity *severity, uint64_t *count,
                                           const char **message) TMR_IF_DISABLED(NULL);

#ifdef __cplusplus
}
#endif
#endif
