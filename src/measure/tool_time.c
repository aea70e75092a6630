#include "measure/tool_time.h"

#include "support/clock.h"

uint64_t tool_time_note_wait(struct thread *thread, uint64_t nanoseconds) {
    HOLD(thread->tree.lock);
    int64_t now = (int64_t)clock_now();
    int64_t unseen = nanoseconds < (uint64_t)now ? (int64_t)nanoseconds : now;
    struct wait wait = {now - unseen, now, &local};
    struct wait *waits = thread->waits;
    size_t count = thread->wait_count;
    for (; count > 0 && waits[count - 1].ended > wait.began; count--) {
        const struct wait *last = &waits[count - 1];
        int64_t overlap = last->ended - (last->began > wait.began ? last->began : wait.began);
        wait.began = last->began < wait.began ? last->began : wait.began;
        if (last->reporter == &local) { /* one thread's waits cannot overlap: it reported late */
            wait.began -= overlap;
        } else {
            unseen -= overlap;
            wait.reporter = NULL;
        }
    }
    if (count == MOST_WAITS)
        memmove(waits, waits + 1, --count * sizeof *waits);
    waits[count] = wait;
    thread->wait_count = count + 1;
    return unseen > 0 ? (uint64_t)unseen : 0;
}
