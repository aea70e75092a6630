/* Output paths from the patterns in settings. */
#ifndef TMR_CORE_PATH_H
#define TMR_CORE_PATH_H

#include "support/buffer.h"

/* What a path setting holds when it names no file. */
#define PATH_NONE "none"
#define PATH_STDERR "stderr"
#define PATH_STDOUT "stdout"

/* Makes a pattern absolute, so that a later chdir does not move the output. */
void path_anchor(struct buffer *anchored, const char *pattern);

/* Fills in %n, %p, %h, %r and %%. `by_rank`, a file's name always gets the rank in a parallel job.
 */
void path_expand(struct buffer *path, const char *pattern, bool by_rank);

/* If another copy of libtmr in this process uses the file, out.json becomes out-copy2.json. */
void path_keep_from_other_copies(struct buffer *path);

/* From now on a file's name always gets the pid. */
void path_make_unique(void);

#endif
