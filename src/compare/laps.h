/* What the laps of one run a side say about a change. They cannot show how runs differ. */
#ifndef TMR_COMPARE_LAPS_H
#define TMR_COMPARE_LAPS_H

#include "profile/profile.h"

/* Three standard errors of the difference of value_elapsed(), if laps are independent. NaN if a
 * side has too few. */
double laps_noise(const struct value *old, const struct value *new);

/* The same for two figures of sampled time, from the counts of their samples. */
double samples_noise(const tmr_profile *old_run, double old, const tmr_profile *new_run,
                     double new);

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
