/* What the report knows of each node, before it chooses its rows. */
#ifndef TMR_FORMATS_REPORT_ENTRIES_H
#define TMR_FORMATS_REPORT_ENTRIES_H

#include "profile/profile.h"

struct entry {
    const tmr_profile_node *node;
    struct entry *parent;
    size_t children; /* that are not hidden */
    bool is_hidden;  /* by a cut, or below one that is */

    /* Its self time and that of all below it. Unlike its total, that is never less than the sum of
     * its children's, even if those ran on other threads. */
    double work;

    /* See selection.h. */
    double size, own_size, priority;
    bool is_kept, is_link;
    size_t kept_children, left_out;
    struct entry *row_above; /* the nearest around it that has a row */
    struct row *row;
};

/* Parents come before their children, and the first is the root's. */
struct entries {
    struct entry *first, *end;
    size_t visible; /* without the root */
};

/* Free `first` afterwards. False if memory runs out. */
bool entries_make(struct entries *entries, const tmr_profile_node *root);

#endif
