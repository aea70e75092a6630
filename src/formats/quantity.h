/* Numbers as people read them, scaled and with their units. */
#ifndef TMR_FORMATS_QUANTITY_H
#define TMR_FORMATS_QUANTITY_H

#include "support/buffer.h"

#include <stdint.h>

/* Three digits and a scaled unit, padded so that a right-aligned column lines up: "9.10 ms". */
void quantity_add(struct buffer *text, double number, const char *unit, bool unicode);

/* The same with no padding. */
void quantity_add_in_prose(struct buffer *text, double number, const char *unit, bool unicode);

/* Other units get a bare prefix, "1.20 M", and belong in the column's title. */
bool quantity_shows_unit(const char *unit);

/* Every digit: "1,000,000". */
void quantity_add_count(struct buffer *text, uint64_t count);

#endif
