#include "measure/tool_time.h"

#include "support/clock.h"

void tool_time_report(struct thread *thread, uint64_t nanoseconds) {
    HOLD(thread->tree.lock);
    int64_t now = (int64_t)clock_now();
    int64_t unseen = nanoseconds < (uint64_t)now ? (int64_t)nanoseconds : now;
    struct stretch wait = {now - unseen, now, &local};
    struct stretch *stretches = thread->stretches;
    size_t count = thread->stretch_count;
    for (; count > 0 && stretches[count - 1].ended > wait.began; count--) {
        const struct stretch *last = &stretches[count - 1];
        int64_t overlap = last->ended - (last->began > wait.began ? last->began : wait.began);
        wait.began = last->began < wait.began ? last->began : wait.began;
        if (last->reporter == &local) { /* one thread's waits cannot overlap: it reported late */
            wait.began -= overlap;
        } else {
            unseen -= overlap;
            wait.reporter = NULL;
        }
    }
    if (count == MOST_STRETCHES)
        memmove(stretches, stretches + 1, --count * sizeof *stretches);
    stretches[count] = wait;
    thread->stretch_count = count + 1;
    thread->tool_time += unseen > 0 ? (uint64_t)unseen : 0;
}
