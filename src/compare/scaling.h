/* How each path's time changes with the number of ranks. */
#ifndef TMR_COMPARE_SCALING_H
#define TMR_COMPARE_SCALING_H

#include "compare/paths.h"
#include "formats/file.h"

struct scaling {
    /* Set these, with the runs in the order of their ranks, and align the paths. */
    struct paths paths;
    bool is_weak;     /* the problem grows with the ranks, so that the ideal time stays the same */
    size_t most_rows; /* 0 for all */

    struct group *steps; /* one for each number of ranks */
    size_t step_count;
    struct loss *losses; /* the worst first */
    size_t loss_count;
};

/* These two give false if memory runs out. */

/* Finds the steps, and gives the paths the last one's figures, for a view to cut. */
bool scaling_prepare(struct scaling *scaling);

/* Ranks the paths that are not hidden. */
bool scaling_rank(struct scaling *scaling);

file_writer scaling_write_text, scaling_write_markdown, scaling_write_json;

#endif
