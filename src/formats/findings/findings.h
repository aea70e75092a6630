/* Findings: the problems that a profile shows, each with advice. rules.c has the rules. */
#ifndef TMR_FORMATS_FINDINGS_FINDINGS_H
#define TMR_FORMATS_FINDINGS_FINDINGS_H

#include "profile/profile.h"

enum {
    MOST_FINDINGS = 5
};

struct finding {
    const char *code;
    const tmr_profile_node *place;
    double at_stake;               /* the most that one process could gain, in nanoseconds */
    const char *evidence, *advice; /* printable sentences */
};

struct findings {
    size_t count;
    struct finding list[MOST_FINDINGS]; /* the largest first */
};

/* The root is the profile's, or that with its numbered siblings gathered. The sentences are kept in
 * the arena. False if memory runs out. */
bool findings_find(struct findings *findings, const tmr_profile *profile,
                   const tmr_profile_node *root, struct arena *arena, bool unicode);

/* An array of them; NULL if memory runs out. */
json_t *findings_as_json(const tmr_profile *profile, const tmr_profile_node *root);

#endif
