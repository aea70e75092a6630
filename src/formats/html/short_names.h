/* Long labels in several lengths, so that the page can show the longest that it has room for. */
#ifndef TMR_FORMATS_HTML_SHORT_NAMES_H
#define TMR_FORMATS_HTML_SHORT_NAMES_H

#include "profile/profile.h"

/* An object with a list for each long label, the longest form first. NULL if memory runs out. */
json_t *short_names_describe(const tmr_profile_node *root);

#endif
