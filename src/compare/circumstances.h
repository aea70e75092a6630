/* How old and new runs were made differently: their commands, settings, metadata and hardware. */
#ifndef TMR_COMPARE_CIRCUMSTANCES_H
#define TMR_COMPARE_CIRCUMSTANCES_H

#include "compare/comparison.h"

/* {"hardware.cores": {"old": ["8"], "new": ["8", "16"]}, ...}, with each text that a side's runs
 * have. NULL if memory runs out. */
json_t *circumstances_that_differ(const struct comparison *comparison);

#endif
