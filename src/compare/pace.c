#include "compare/pace.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_PARTS = 3, /* of two, either may be the one that has changed */
    MOST_PARTS = 200
};

struct part {
    const struct path *path;
    double usual; /* the geometric mean over all runs */
};

static double own_time(const struct path *path, size_t run) {
    double time = path_in_run(path, run);
    FOR_EACH_CHILD(child, path)
        time -= child->metric == path->metric ? path_in_run(child, run) : 0;
    return time;
}

/* 0 or NaN if some run has none. */
static double usual_time(const struct paths *paths, const struct path *path) {
    double logarithms = 0;
    for (size_t run = 0; run < paths->run_count; run++)
        logarithms += log(own_time(path, run));
    return exp(logarithms / (double)paths->run_count);
}

static int ascending(const void *left, const void *right) {
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

static double pace_of(const struct part *parts, size_t count, size_t run) {
    double factors[MOST_PARTS];
    for (size_t i = 0; i < count; i++)
        factors[i] = own_time(parts[i].path, run) / parts[i].usual;
    qsort(factors, count, sizeof *factors, ascending);
    return sqrt(factors[(count - 1) / 2] * factors[count / 2]);
}

const double *pace_find(struct paths *paths, const struct profile_metric *metric, double least) {
    struct part parts[MOST_PARTS];
    size_t count = 0;
    FOR_EACH_PATH(path, paths) {
        double usual = path->metric == metric ? usual_time(paths, path) : 0;
        if (usual > least && count < MOST_PARTS)
            parts[count++] = (struct part){path, usual};
    }
    if (count < FEWEST_PARTS)
        return NULL;
    double *paces =
        arena_allocate(&paths->tree->arena, paths->run_count * sizeof *paces, _Alignof(double));
    for (size_t run = 0; paces && run < paths->run_count; run++)
        paces[run] = pace_of(parts, count, run);
    return paces;
}
