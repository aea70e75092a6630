#include "components/cpu_sampling/blocked.h"

#include "components/cpu_sampling/scope.h"
#include "support/clock.h"
#include "support/fast_clock.h"
#include "support/procfs.h"
#include "support/words.h"
#include "symbols/python.h"

#include <stdlib.h>

static bool has_python_states;

void blocked_begin_round(void) {
    has_python_states = !python_layout;
}

static void note_python_state(void *unused, pid_t id, uintptr_t state) {
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        if (thread->id == id && !thread->watch.python_state)
            thread->watch.python_state = state;
}

static void find_python_states(void) {
    static struct memory_reader reader;
    if (has_python_states)
        return;
    has_python_states = true;
    struct sampled_thread *thread;
    for (int number = 0; (thread = sampled_thread_at(number)); number++)
        thread->watch.python_state = 0;
    memory_begin(&reader, (struct address_range){0});
    python_visit_threads(&reader, note_python_state, NULL);
}

/* The kernel's line ends with the stack pointer and the instruction. Where a sandbox gives no such
 * line, a thread waits if its clock stands still, and only its Python frames can be had. */
static bool is_blocked(pid_t id, bool has_run, struct registers *registers) {
    char line[256];
    if (!procfs_read_text(id, "syscall", line, sizeof line))
        return !has_run;
    char *last = strrchr(line, ' ');
    const char *before = last ? memrchr(line, ' ', (size_t)(last - line)) : NULL;
    if (before)
        *registers = (struct registers){strtoull(last, NULL, 16), strtoull(before, NULL, 16)};
    return !text_begins(line, "running");
}

/* False if it is running, or has woken meanwhile, which may have garbled the path. */
static bool read_path(struct sampled_thread *thread, bool has_run, const struct opener *opener) {
    struct opener copy;
    struct halted_thread halted = {.python_state = thread->watch.python_state,
                                   .opener = opener_copy(&copy, opener)};
    uint64_t cpu_time = clock_read(cpu_clock_of(thread->id));
    memory_begin(&thread->reader, (struct address_range){0});
    return is_blocked(thread->id, has_run, &halted.registers) &&
           call_path_of_sample(&thread->sample.path, &halted, &thread->reader) &&
           clock_read(cpu_clock_of(thread->id)) == cpu_time;
}

static void look_at(struct sampled_thread *thread, const struct position *position, bool has_run,
                    struct whereabouts where) {
    struct watch *watch = &thread->watch;
    find_python_states();
    if (!scope_has_waits(position, watch->python_state != 0)) {
        watch->wait = WAIT_IGNORED;
        return;
    }
    scope_begin_sample(thread, SAMPLE_BLOCKED, where, 0);
    if (!read_path(thread, has_run, where.opener))
        return;
    const struct call_path *path = &thread->sample.path;
    thread->sample.can_explain_gaps = scope_can_explain_gaps(position, path);
    watch->wait =
        scope_has_waits(position, call_path_has_python(path)) ? WAIT_SAMPLED : WAIT_IGNORED;
}

void blocked_sample(struct sampled_thread *thread, uint64_t ran, uint64_t elapsed) {
    struct watch *watch = &thread->watch;
    bool has_run = ran > 0;
    if (has_run)
        watch->wait = WAIT_UNKNOWN;
    if (watch->wait == WAIT_IGNORED ||
        ran >= elapsed - elapsed / 100) /* too busy to be worth a look */
        return;
    const struct position *position = position_of(thread->id);
    struct whereabouts where;
    if (flushing_thread || !scope_locate(position, &where) || !sampled_thread_take(thread))
        return;
    struct sample *sample = &thread->sample;
    if (watch->wait == WAIT_UNKNOWN || sample->kind != SAMPLE_BLOCKED) {
        watch->wait = WAIT_UNKNOWN;
        look_at(thread, position, has_run, where);
    }
    if (watch->wait == WAIT_SAMPLED) {
        sample->time = fast_clock_now();
        sample->nanoseconds = elapsed;
        sample->region = where.region; /* the main thread's may have changed */
        (void)sampled_thread_send(thread);
    }
    sampled_thread_release(thread);
}
