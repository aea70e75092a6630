#include "process/fork.h"

#include "core/diagnostics.h"
#include "core/path.h"
#include "core/plugins.h"
#include "core/state.h"
#include "measure/stack.h"
#include "output/facts.h"
#include "output/output.h"
#include "process/background.h"
#include "process/signals.h"
#include "process/whole_run.h"
#include "profile/host.h"
#include "support/clock.h"
#include "support/guard.h"
#include "support/streams.h"

/* Nothing here grows with the tree, since most children only go on to exec. */
static void begin_child(void) {
    GUARD_THREAD();
    locks_release_all();
    streams_after_fork();
    output_init();
    plugins_init();
    facts_after_fork();
    host_after_fork();
    process.began = clock_read(CLOCK_REALTIME);
    process.duty = DUTY_NONE;
    process_handle(EVENT_FORKED);
    process_handle(EVENT_WRITTEN); /* any output that was due is the parent's */
    whole_run_after_fork();
    path_make_unique();
    diagnostics_after_fork();
    background_after_fork();
    signals_after_fork();
    threads_after_fork();
    plans_retire(components_after_fork());
    plans_invalidate();
    if (!thread_is_stopping())
        stack_resume();
}

/* A constructor too, because bundles take locks before tmr has started. */
__attribute__((constructor)) void fork_install_handlers(void) {
    static _Atomic bool installed;
    if (!atomic_exchange(&installed, true))
        (void)pthread_atfork(locks_take_all, locks_release_all, begin_child);
}
