#include "process/worker.h"

#include "core/path.h"
#include "core/state.h"
#include "measure/stack.h"
#include "output/output.h"

#include <string.h>
#include <unistd.h>

static _Atomic pid_t daemon_pid;

/* A worker never returns to the regions that were open at the fork, so they only say where its own
 * belong. */
static void keep_only_path(void) {
    HOLD_LONG(output_lock());
    tmr_node *here = tmr_here();
    if (!here || here == process.run_root || process.duty == DUTY_WRITE || process_is_stopped())
        return;
    /* These calls would take on the duty to write, which an idle worker must not have. */
    enum duty duty = atomic_exchange(&process.duty, DUTY_WRITE);
    stack_catch_up();
    for (const struct frame *top;
         (top = thread_top(local.thread))->below && frame_node(top) != process.run_root;)
        stack_pop();
    (void)tmr_reset();
    (void)tmr_adopt(here);
    process.duty = duty;
    process_advance_generation(); /* so that the next start is a slow one, and takes it on */
}

void worker_begin(const char *kind) {
    if (process.run_stage == NOT_IN_RUN) /* `tmr run` sees to the names */
        path_make_unique();
    keep_only_path();
    daemon_pid = strcmp(kind, "daemon") == 0 ? getpid() : 0;
}

bool worker_is_between_tasks(void) {
    FOR_EACH_THREAD(thread) {
        if (!frame_is_barrier(load_acquire(&thread->top)))
            return false;
    }
    return daemon_pid == getpid();
}
