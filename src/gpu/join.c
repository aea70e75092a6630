#include "gpu/join.h"

#include "gpu/bodies.h"
#include "gpu/graph_nodes.h"
#include "gpu/launches.h"
#include "gpu/nodes.h"
#include "gpu/windows.h"

#include <stdlib.h>

enum {
    MOST_WAITING_BODIES = 1 << 16
};

/* ---- Records that wait, under the launches' lock ---- */

/* For the duration of its replay. */
static struct replay {
    bool running, has_record;
    uint32_t correlation;
    struct gpu_record record;
} replay;

/* For the record that tells which launch ran these bodies of conditional nodes. */
static struct record_list {
    struct gpu_record *records;
    size_t count;
} waiting_bodies;

static bool waits_for_duration(const struct gpu_record *record) {
    if (!replay.running || replay.correlation != record->correlation)
        return false;
    replay.record = *record;
    return replay.has_record = true;
}

static bool keep_waiting(const struct gpu_record *record) {
    struct record_list *list = &waiting_bodies;
    if (list->count == MOST_WAITING_BODIES ||
        (!list->records && !(list->records = malloc(MOST_WAITING_BODIES * sizeof *record))))
        return false;
    list->records[list->count++] = *record;
    return true;
}

/* ---- Finding the launch, with that lock held. It is copied, since consumers run without it. ----
 */

enum joining {
    JOINED,
    NO_LAUNCH,
    HELD_BACK
};

static bool is_helper(const struct launch *launch, const struct gpu_record *record) {
    if (!launch)
        return record->may_be_helper;
    return launch->own || (record->may_be_helper && launch->kind == CALL_KERNEL && !record->kernel);
}

static enum joining join_by_correlation(struct gpu_record *record, struct launch *copy) {
    struct launch *launch = launches_find(record->correlation);
    if (is_helper(launch, record) || waits_for_duration(record))
        return HELD_BACK;
    if (!launch)
        return NO_LAUNCH;
    launch_copy(copy, launch);
    launch->has_records = true;
    launch->awaited = false;
    launch->records_due -= launch->records_due > 0;
    if (launch->graph_with_bodies)
        bodies_note_record(launch, record);
    if (launch->is_spoilt && record->kernel) {
        tell_doubtful(launch);
        return HELD_BACK;
    }
    if ((record->replayed = launch->replay_duration > 0)) {
        record->start = launch->entered;
        record->end = launch->entered + launch->replay_duration;
    }
    return JOINED;
}

static enum joining join_body(struct gpu_record *record, struct launch *copy, bool can_wait) {
    struct body_owner owner = bodies_find_owner(record, can_wait);
    if (owner.state == BODY_MUST_WAIT)
        return keep_waiting(record) ? HELD_BACK : join_body(record, copy, false);
    if (owner.state == BODY_UNKNOWN)
        return join_by_correlation(record, copy);
    launch_copy(copy, owner.launch);
    record->in_body = true;
    return JOINED;
}

/* ---- Delivering ---- */

static void deliver(struct gpu_record *record, bool can_wait) {
    ROOM_FOR_LAUNCH(copy);
    enum joining joining;
    {
        HOLD_LAUNCHES();
        joining = record_is_of_body(record) ? join_body(record, copy, can_wait)
                                            : join_by_correlation(record, copy);
    }
    if (joining == HELD_BACK)
        return;
    const struct launch *launch = joining == JOINED ? copy : NULL;
    if (record->graph_node)
        record->captured_in =
            graph_node_region(record->graph_node, launch ? launch->entered : GRAPH_NOW);
    /* A launch that meets the opening of a window gets a record, though it counts as untimed. */
    bool is_stray = !launch && consumers_want_strays() && !windows_are_in_use();
    tmr_node *region = launch ? launch->region : is_stray ? tmr_node_unplaced() : NULL;
    if (region)
        record->node = gpu_node_count_record(region, record);
    tell_completed(launch, record);
}

void join_record(struct gpu_record *record) {
    deliver(record, true);
}

void join_waiting_records(bool can_wait_longer) {
    struct record_list list;
    {
        HOLD_LAUNCHES();
        list = waiting_bodies;
        waiting_bodies = (struct record_list){0};
    }
    for (size_t i = 0; i < list.count; i++)
        deliver(&list.records[i], can_wait_longer);
    free(list.records);
}

/* A kernel's record is missed for certain if it is dropped. How many the others have is unknown. */
void join_note_dropped(size_t count) {
    tell_dropped(count);
    HOLD_LAUNCHES();
    size_t cursor = 0;
    for (const struct launch *launch; (launch = launches_next(&cursor));)
        if (launch->kind == CALL_GRAPH || (launch->kind != CALL_KERNEL && launch->awaited))
            tell_doubtful(launch);
}

void join_begin_replay(uint32_t correlation) {
    HOLD_LAUNCHES();
    replay = (struct replay){.running = true, .correlation = correlation};
}

void join_end_replay(uint64_t duration) {
    struct replay ended;
    {
        HOLD_LAUNCHES();
        struct launch *launch = launches_find(replay.correlation);
        if (launch)
            launch->replay_duration = duration;
        replay.running = false;
        ended = replay;
    }
    if (ended.has_record)
        join_record(&ended.record);
}
