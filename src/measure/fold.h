/* TMR_FOLD: regions whose labels differ only in their numbers are laps of one node.
 *
 * The fast paths in regions.c know nothing of it. No node has a label that would be folded, so they
 * find none, and pass the call on to stack.c. */
#ifndef TMR_MEASURE_FOLD_H
#define TMR_MEASURE_FOLD_H

/* Where a folded label lasts to the end of the block. */
struct fold_room {
    char *allocated;
    char bytes[256];
};

#define FOLD_ROOM(name)                                                                            \
    struct fold_room name __attribute__((cleanup(fold_room_release)));                             \
    (name).allocated = NULL

void fold_room_release(struct fold_room *room);

/* Both give the label itself unless it is to be folded. A room serves one call. */
const char *fold_at_start(struct fold_room *room, const char *label);

/* Also folds after the setting is turned off, for the regions that were open then. */
const char *fold_at_stop(struct fold_room *room, const char *label);

#endif
