/* What the sweeps of a program's own launches have found, in words. */
#ifndef TMR_FORMATS_SWEEP_ADVICE_H
#define TMR_FORMATS_SWEEP_ADVICE_H

#include "profile/profile.h"
#include "support/buffer.h"

/* Adds a line for each such sweep below the root, the largest saving first. */
void sweep_advice_add(struct buffer *text, const tmr_profile_node *root, bool unicode);

#endif
