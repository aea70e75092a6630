/* What a rule is, and what rules have to work with. */
#ifndef TMR_FORMATS_FINDINGS_INQUIRY_H
#define TMR_FORMATS_FINDINGS_INQUIRY_H

#include "formats/findings/findings.h"
#include "profile/mpi_time.h"
#include "support/compiler.h"

struct inquiry {
    const tmr_profile *profile;
    double processes;
    double run;        /* how long it took */
    double beside_run; /* the outermost regions of further threads */

    /* Of the mean process. The span is the GPU's busy time and its idle time. */
    double gpu_time, gpu_idle, gpu_span;

    bool has_idle_time, has_samples, has_ranks;
    const tmr_profile_node *program; /* the region that `tmr run` puts around it, or NULL */
    struct late_rank late;

    struct arena *arena;
    bool unicode, failed;
};

struct rule {
    const char *code;

    /* A time is worth a finding if it is this much of the GPU's span, or else of the run. */
    double least_share;
    bool is_of_gpu;

    size_t most_findings;

    /* The time at stake, or 0 or NaN if the node does not have the problem. */
    double (*weigh)(const struct inquiry *inquiry, const tmr_profile_node *node);

    /* Sets the evidence and the advice. */
    void (*tell)(struct inquiry *inquiry, struct finding *finding);
};

/* Ends with one that has no code. */
extern const struct rule RULES[];

/* ---- Facts. A number that is absent is NaN, and so is a sum that lacks some work. ---- */

double fact(const tmr_profile_node *node, const char *metric, tmr_statistic statistic);

/* A sum or a self value, for the mean process; 0 if the node has none. */
double amount(const struct inquiry *inquiry, const tmr_profile_node *node, const char *metric,
              tmr_statistic statistic);

/* Whether a text attribute has this part. */
bool mentions(const tmr_profile_node *node, const char *attribute, const char *part);

/* ---- Words, which last as long as the arena ---- */

PRINTF_LIKE(2, 3) const char *say(struct inquiry *inquiry, const char *format, ...);
const char *say_time(struct inquiry *inquiry, double nanoseconds);
const char *say_count(struct inquiry *inquiry, double count);

/* Its name, and enough to find it. */
const char *say_place(struct inquiry *inquiry, const tmr_profile_node *node);

#endif
