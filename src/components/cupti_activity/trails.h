/* Which regions each thread was in, and when, in bounded memory. Thread-safe.
 *
 * That the GPU stood idle is learnt only from its records, long afterwards. So each thread leaves a
 * trail of stays: the stretches between two changes of its innermost region. A full trail is made
 * coarser. Times are by the clock that regions use. */
#ifndef TMR_COMPONENTS_CUPTI_ACTIVITY_TRAILS_H
#define TMR_COMPONENTS_CUPTI_ACTIVITY_TRAILS_H

#include <stdbool.h>
#include <sys/types.h>
#include <tmr/component.h>

/* A thread's place is a region, NULL outside all of them, or this for a mute and for tool time. */
extern tmr_node *const LEFT_OUT;

struct trail;

/* ---- The calling thread ---- */

void trail_add_stay(tmr_node *place, uint64_t from);

/* The region of its last stay, or NULL. */
tmr_node *trail_last_region(void);

/* For a launch that will have a record. NULL if memory runs out. */
struct trail *trail_note_launch(void);

/* ---- Any thread ---- */

/* True, once, when the records should be fetched soon, while the trails still hold all detail. */
bool trails_take_flush_request(void);

/* All gaps in the GPU's work that ended before this time have been dealt with. */
void trails_settle(uint64_t time);

/* A rough one is a guess, since the trail had no room for the detail. */
struct visited_stay {
    pid_t thread; /* which may only have borrowed the place; 0 if it has no trail */
    tmr_node *place;
    uint64_t from, to;
    bool is_rough;
};

struct trail_query {
    uint64_t from, to;
    bool borrows_main;    /* outside all regions, it is wherever the main thread is */
    tmr_node *main_place; /* taken for the time before the main thread's trail begins */

    void (*visit)(void *context, const struct visited_stay *stay);
    void *context;
};

/* A NULL trail is that of a thread with no region. */
void trail_visit(struct trail *trail, const struct trail_query *query);

#endif
