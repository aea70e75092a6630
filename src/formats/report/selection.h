/* Which nodes get a row, when not all of them can.
 *
 * A node's *size* is its largest share of any kind of time. Nodes are kept by *priority*, which is
 * the size, but higher for those that must be seen and the way to them. A kept node that only leads
 * to one other is a *link*: it has no row, and its name goes before the next one's. */
#ifndef TMR_FORMATS_REPORT_SELECTION_H
#define TMR_FORMATS_REPORT_SELECTION_H

#include "formats/findings/findings.h"
#include "formats/report/entries.h"

/* Sets sizes and priorities. In a list that `is_ranked`, those follow its order. False if memory
 * runs out. */
bool selection_weigh(struct entries *entries, const struct findings *findings, bool is_ranked);

void selection_keep_all(struct entries *entries);

/* After selection_weigh(). Gives the number of rows, with those for what is left out. */
size_t selection_keep_largest(struct entries *entries, size_t most_rows);

/* Whether a row of "others" is to follow this one's children. */
static inline bool selection_has_others(const struct entry *entry) {
    return entry->left_out > 0 && (entry->kept_children > 0 || !entry->parent);
}

#endif
