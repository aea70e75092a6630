/* A call path as a reader wants it: by name, from the outside in, without the frames that every
 * path has, and with recursion folded. */
#ifndef TMR_PATHS_OUTLINE_H
#define TMR_PATHS_OUTLINE_H

#include "paths/call_path.h"
#include "symbols/names.h"

enum {
    DEEPEST_OUTLINE = 128
};

struct outline {
    const struct named_frame *opener; /* where the region's own frame is, if the path has that */
    size_t count;
    const struct named_frame *frames[DEEPEST_OUTLINE];
};

void outline_of_sample(struct outline *outline, const struct call_path *path);

/* It ends where the program called CUDA. */
void outline_of_gpu_call(struct outline *outline, const struct call_path *path);

#endif
