/* The source text around the sampled lines of kernels, which the profile does not hold. */
#ifndef TMR_FORMATS_HTML_SOURCES_H
#define TMR_FORMATS_HTML_SOURCES_H

#include "profile/profile.h"

/* Reads the files. Gives what script/sources.js calls Sources, or NULL if memory runs out. */
json_t *sources_describe(const tmr_profile *profile);

#endif
