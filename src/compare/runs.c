#include "compare/runs.h"

#include <math.h>
#include <stdbool.h>

/* With more degrees of freedom, Student's distribution hardly changes. */
#define MOST_FREEDOM 200

enum {
    BISECTIONS = 48
};

/* The probability that Student's t is within sqrt(freedom) * tan(angle) of zero. For whole degrees
 * of freedom it is a finite series (Abramowitz and Stegun, 26.7.3 and 26.7.4). */
static double probability_within(double angle, unsigned freedom) {
    bool is_odd = freedom % 2;
    double cosine = cos(angle);
    double term = is_odd ? cosine : 1;
    double series = 0;
    for (unsigned power = is_odd; power + 2 <= freedom; power += 2) {
        series += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series;
}

static double critical_t_at(unsigned freedom, double risk) {
    double low = 0;
    double high = M_PI_2;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;
        *(probability_within(middle, freedom) < 1 - risk ? &low : &high) = middle;
    }
    return sqrt(freedom) * tan(high);
}

/* The curve is convex, so a line between whole degrees errs on the safe side. */
static double critical_t(double freedom, double risk) {
    double whole = 0;
    double rest = modf(fmax(1, fmin(freedom, MOST_FREEDOM)), &whole);
    return (1 - rest) * critical_t_at((unsigned)whole, risk) +
           rest * critical_t_at((unsigned)whole + 1, risk);
}

static void complete_variances(struct scatter *old, struct scatter *new) {
    if (old->runs == 1)
        old->variance = new->variance;
    if (new->runs == 1)
        new->variance = old->variance;
    old->variance = fmax(old->variance, old->least_variance);
    new->variance = fmax(new->variance, new->least_variance);
}

double runs_noise(struct scatter old, struct scatter new, double risk) {
    complete_variances(&old, &new);
    double m = (double)old.runs;
    double n = (double)new.runs;
    double a = old.variance / m;
    double b = new.variance / n;
    if (a + b == 0)
        return 0;
    double freedom =
        fmin(m, n) == 1 ? m + n - 2 : (a + b) * (a + b) / (a * a / (m - 1) + b * b / (n - 1));
    return critical_t(freedom, risk) * sqrt(a + b);
}

size_t runs_needed(struct scatter old, struct scatter new, double risk, double wanted) {
    complete_variances(&old, &new);
    size_t too_few = old.runs < new.runs ? old.runs : new.runs;
    size_t enough = MOST_RUNS_ADVISED;
    while (too_few + 1 < enough) {
        old.runs = new.runs = (too_few + enough) / 2;
        *(runs_noise(old, new, risk) < wanted ? &enough : &too_few) = old.runs;
    }
    return enough;
}
