/* Values as people type them, whatever the locale. Each gives false if it cannot read the word. */
#ifndef TMR_SUPPORT_PARSE_H
#define TMR_SUPPORT_PARSE_H

#include "support/words.h"

#include <stdint.h>

/* on, true, yes, 1 and their opposites. On failure, *nearest is the likeliest of those. */
bool parse_switch(struct word word, bool *on, const char **nearest);

/* 2000000, 2,000,000, 2_000_000, 2e6 or 2M. */
bool parse_count(struct word word, uint64_t *count);

#define WHOLE_SHARE 1000000

/* 10%, 2.5 % or 0.1, in millionths. */
bool parse_share(struct word word, uint64_t *share);

/* 100us, 500ms, 30s, 1.5 min, 2h; a bare number is seconds, and "off" is 0. */
bool parse_duration(struct word word, uint64_t *nanoseconds);

#endif
