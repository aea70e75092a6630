#include "process/exit.h"

#include "core/state.h"
#include "output/output.h"
#include "process/background.h"
#include "process/finish.h"
#include "process/signals.h"
#include "process/whole_run.h"
#include "support/guard.h"
#include "support/locks.h"
#include "support/streams.h"

#include <stdlib.h>

/* A signal's handler may call exit() from the middle of malloc or of tmr. This thread must then
 * wait for nothing, so the background thread finalizes if there is one. */
static bool finalized_elsewhere(void) {
    if (locks_held == 0 && !signals_in_program_handler())
        return false;
    static const char apology[] =
        "tmr: error: no profile, because exit() interrupted tmr; set TMR_SIGNALS=on\n";
    static bool tried;
    if (!tried && background_is_available())
        background_finalize();
    else if (!tried)
        stream_say_at_once(apology);
    return tried = true;
}

static void finalize_components(void) {
    if (finalized_elsewhere())
        return;
    GUARD_THREAD();
    HOLD_LONG(output_lock());
    if (!process_is_finalized() && finish_has_work())
        finish_components();
}

void exit_finalizes_components_first(void) {
    (void)atexit(finalize_components);
}

/* Later than atexit handlers and the program's own destructors, whose regions count too. */
__attribute__((destructor(101))) static void finalize_at_exit(void) {
    if (finish_has_work() && !finalized_elsewhere())
        (void)tmr_finalize();
    signals_deliver_postponed();
}

void exit_is_immediate(void) {
    if (!whole_run_is_this_process())
        return;
    if (whole_run_would_write(true) && background_is_available())
        background_finalize();
    signals_deliver_postponed();
}
