/* The noise in a difference of two means, from the runs on each side: Welch's interval. */
#ifndef TMR_COMPARE_RUNS_H
#define TMR_COMPARE_RUNS_H

#include <stddef.h>

enum {
    MOST_RUNS_ADVISED = 1000
};

struct scatter {
    size_t runs;
    double variance; /* not used if there is one run, which is taken to scatter as the others do */
    double least_variance; /* what is known beforehand, and a few runs may fail to show */
};

/* Half the width of the interval that misses the true difference with a probability of `risk`.
 * One side at least must have two runs. */
double runs_noise(struct scatter old, struct scatter new, double risk);

/* How many runs a side would bring the noise below `wanted`; at most MOST_RUNS_ADVISED. */
size_t runs_needed(struct scatter old, struct scatter new, double risk, double wanted);

#endif
