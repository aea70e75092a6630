/* Where samples have seen each thread, and when, so that a stretch of its time can be shared out
 * among its functions long afterwards. Thread-safe, and bounded in memory. Times are by the clock
 * that regions use. */
#ifndef TMR_PATHS_SIGHTINGS_H
#define TMR_PATHS_SIGHTINGS_H

#include <stdbool.h>
#include <sys/types.h>
#include <tmr/component.h>

struct sighting {
    uint64_t time;
    tmr_node *region, *node;
};

/* None is kept before this. */
void sightings_want(void);
bool sightings_are_wanted(void);

/* Each thread's come in order. */
void sightings_add(pid_t thread, struct sighting sighting, bool is_in_own_region);

struct stretch {
    pid_t thread; /* until it is seen outside its own regions, the main thread stands in */
    tmr_node *region;
    uint64_t from, to;
};

/* The parts add up to the stretch. What cannot be placed goes to the region itself. */
void sightings_share_out(const struct stretch *stretch,
                         void (*take)(void *context, tmr_node *node, uint64_t nanoseconds),
                         void *context);

#endif
