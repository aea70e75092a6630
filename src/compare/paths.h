/* The trees of several runs, with their nodes matched by path. */
#ifndef TMR_COMPARE_PATHS_H
#define TMR_COMPARE_PATHS_H

#include "formats/json_stream.h"
#include "profile/profile.h"
#include "support/buffer.h"

enum {
    MOST_COMPARED_METRICS = 3
};

struct run {
    const char *name;
    tmr_profile *profile;
    tmr_profile *gathered; /* holds the profile's tree, if that has been gathered */
};

/* Runs that are alike: one side of a comparison, or those on one number of ranks. */
struct group {
    size_t first, count;
    const double *paces; /* by run, to divide its figures by; see pace.h. Mostly NULL. */
};

struct path {
    tmr_profile_node node; /* first, so that views can sort and cut paths as they do nodes */
    size_t number;
    const char *short_label;             /* for path_add_name() */
    const struct profile_metric *metric; /* what is compared here; NULL if no run has any */
    const tmr_profile_node *in_run[];    /* NULL where a run lacks it */
};

struct paths {
    const struct run *runs;
    size_t run_count;
    tmr_profile *tree; /* its nodes are paths, and its first metrics those that are compared */
    size_t count;
};

/* Gathers the numbered siblings in the runs' trees, alike in all. False if memory runs out. */
bool runs_gather(struct run *runs, size_t count);

/* For paths with only their runs set. Children come in the order of the last run. With no metric,
 * each path takes wall time, or else GPU time, or else sampled time. False if memory runs out. */
bool paths_align(struct paths *paths, const char *metric);

static inline struct path *path_of(const tmr_profile_node *node) {
    return (struct path *)node;
}

/* Parents come first. */
#define FOR_EACH_PATH(each, paths)                                                                 \
    for (struct path *each = path_of((paths)->tree->root);                                         \
         ((each) = path_of(next_parents_first(&(each)->node)));)

#define FOR_EACH_CHILD(each, parent)                                                               \
    for (struct path *each = path_of((parent)->node.first_child); (each);                          \
         (each) = path_of((each)->node.next_sibling))

/* "main/solve/halo", printable, and with no more than the last few labels. */
void path_add_name(struct buffer *text, const struct path *path);

/* "path", "kind", "metric" and "unit". */
void path_put_members(struct json_stream *out, const struct path *path);

/* Its value_elapsed(): 0 if the run did not come there, and NaN if it did not measure it. */
double path_in_run(const struct path *path, size_t run);

/* What a group's runs measured on a path. */
struct figure {
    bool is_present; /* in any of them */
    bool is_partial;
    double mean;     /* NaN if a run did not measure it */
    double variance; /* between the runs; NaN if there is one */
    double laps;     /* of one process */
};

struct figure path_figure(const struct paths *paths, const struct path *path, struct group group);

/* Whether its figures come from CPU samples. */
bool path_is_sampled(const struct path *path);

/* Whether it adds to the whole run's figure, since nothing around it is compared as it is. */
bool path_is_outermost(const struct path *path);

/* Gives the path's node a sum, and takes it from its parent's self. Parents come first. False if
 * memory runs out. */
bool path_set_sum(struct paths *paths, struct path *path, const struct profile_metric *metric,
                  double sum);

#endif
