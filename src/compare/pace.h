/* A shared machine runs all parts of a program faster in one run than in the next. A run's pace is
 * that common factor: the median, over the parts, of a part's time over its usual time. So a change
 * to fewer than half of them moves it little. A part is a path's time outside its children. */
#ifndef TMR_COMPARE_PACE_H
#define TMR_COMPARE_PACE_H

#include "compare/paths.h"

/* Gives each run's pace, from the paths that are compared by this metric and have at least `least`
 * of it. NULL if they are too few, or memory runs out. */
const double *pace_find(struct paths *paths, const struct profile_metric *metric, double least);

#endif
