/* The call tree as aligned text, with the findings. Its parts are in formats/report. */
#ifndef TMR_FORMATS_TEXT_H
#define TMR_FORMATS_TEXT_H

#include "profile/view.h"

enum {
    BRIEF_LINES = 60
};

struct text_options {
    size_t most_lines; /* 0 for every row */
    bool one_table;    /* of the columns that say most */
    bool whole_names;  /* after the numbers, where they had to be shortened */
    bool diagnostics;
    bool findings;       /* and all else on the whole profile; needed if there is no `root` */
    unsigned statistics; /* of laps, which get columns of their own; a set as in value.h */

    /* The tree, if it is not the profile's. Its hidden nodes are left out. */
    const tmr_profile_node *root;
    bool is_flat, is_sorted;
    const char *thread; /* whose tree it is */
};

/* False if memory runs out. */
bool text_write(const tmr_profile *profile, FILE *stream, struct text_options options);

/* Every row and column, in the shape of a file_writer. */
bool text_write_whole(const void *profile, FILE *stream);

#endif
