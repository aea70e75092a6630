/* Reads the parts of the file around its merged tree. Each function reads the input's next
 * value. */
#ifndef TMR_FORMATS_READER_SECTIONS_H
#define TMR_FORMATS_READER_SECTIONS_H

#include "formats/reader/reader.h"

/* Such as "process". Gives an object to release. */
json_t *read_description(struct reader *in, const char *key);

bool read_metrics(struct reader *in, const char *key, bool are_listed);
bool read_threads(struct reader *in);
bool read_diagnostics(struct reader *in);

#endif
