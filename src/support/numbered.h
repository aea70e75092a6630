/* Which parts of a label only count something, as in "step 17". */
#ifndef TMR_SUPPORT_NUMBERED_H
#define TMR_SUPPORT_NUMBERED_H

#include <stdbool.h>

#define NUMBER_MARK '*'

/* A word is a run of letters and digits. Neither rule takes digits within one, as in "conv2d", or
 * the line in "solver.c:17". */
enum number_rule {
    NUMBERS_ALONE,    /* whole words: "step 17", "step_17", "dt=-0.5", "at 0x7ffe10" */
    NUMBERS_AS_SUFFIX /* also at a word's end: "layer3", but likewise "log10" and "fp16" */
};

bool label_has_number(const char *label, enum number_rule rule);

/* Writes the label with a mark for each number. That is never longer, and is its own pattern. */
void label_to_pattern(char *pattern, const char *label, enum number_rule rule);

#endif
