/* Reads a tree of nodes. */
#ifndef TMR_FORMATS_READER_TREE_H
#define TMR_FORMATS_READER_TREE_H

#include "formats/reader/reader.h"

/* From the "tree" that is due. Gives its root. */
tmr_profile_node *read_tree(struct reader *in);

#endif
