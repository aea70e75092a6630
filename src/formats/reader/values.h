/* Reads a node's values. */
#ifndef TMR_FORMATS_READER_VALUES_H
#define TMR_FORMATS_READER_VALUES_H

#include "formats/reader/reader.h"

/* From its "metrics" and its "gaps". */
bool read_values(struct reader *in, tmr_profile_node *node);
bool read_gaps(struct reader *in, tmr_profile_node *node);

/* For the end of the file, since metrics may be declared after their values: checks that they were,
 * and derives the statistics that depend on their kinds. */
bool complete_values(struct reader *in, tmr_profile_node *root);

#endif
