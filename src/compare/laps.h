/* Judges a change by the scatter of the laps, when there is one old run and one new. Laps cannot
 * show how whole runs differ. */
#ifndef TMR_COMPARE_LAPS_H
#define TMR_COMPARE_LAPS_H

#include "profile/profile.h"

#define STANDARD_ERRORS 3.0

/* Three standard errors of the difference of value_elapsed(), if laps are independent. NaN if a
 * side has too few. */
double laps_noise(const struct value *old, const struct value *new);

/* Of a figure of sampled time, from the count of its samples alone. */
double samples_variance(const tmr_profile *run, double time);

enum steady_view {
    STEADY_NONE,
    STEADY_WITHOUT_SLOWEST, /* a warm-up lap or a stall had widened the spread */
    STEADY_LAP_FOR_LAP      /* the laps differ by design, and have all changed alike */
};

/* A relative change that is beyond noise when the laps are seen in another way. */
struct steady_growth {
    enum steady_view view;
    double growth;
};

struct steady_growth laps_find_steady_growth(const struct value *old, const struct value *new);

#endif
