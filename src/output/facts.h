/* What is said of the run as a whole: metadata, tallies, and the GPUs that it used. */
#ifndef TMR_OUTPUT_FACTS_H
#define TMR_OUTPUT_FACTS_H

#include <jansson.h>
#include <stdbool.h>

/* Adds them to a profile's description, which has its "hardware". False if memory runs out. */
bool facts_describe(json_t *description);

void facts_after_fork(void);

#endif
