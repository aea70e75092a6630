/* From the live trees to a profile. */
#ifndef TMR_OUTPUT_SNAPSHOT_H
#define TMR_OUTPUT_SNAPSHOT_H

#include "profile/profile.h"

/* Needs the output lock. NULL if memory runs out. */
tmr_profile *snapshot_take(void);

#endif
