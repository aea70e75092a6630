#include "process/finish.h"

#include "core/settings.h"
#include "measure/stack.h"
#include "output/output.h"
#include "process/whole_run.h"
#include "support/guard.h"

bool finish_has_work(void) {
    whole_run_before_end();
    return process.duty != DUTY_NONE;
}

void finish_components(void) {
    INVARIANT(long_locks_held > 0);
    uint64_t retiring = components_with_finalize();
    stack_stop_components(retiring);
    plans_retire(retiring);
    threads_wait_for_hooks(retiring);
    components_finalize(retiring);
}

bool finish_measuring(void) {
    if (process_is_finalized())
        return process.phase == PHASE_ENDING;
    if (finish_has_work()) {
        stack_close_for_good();
        finish_components();
        settings_warn_of_unknown(false);
    }
    process_handle(EVENT_FINALIZED);
    if (process.duty != DUTY_WRITE)
        process_handle(EVENT_WRITTEN);
    return process.phase == PHASE_ENDING;
}

tmr_status finish_output(bool written_elsewhere) {
    bool writes = process.phase == PHASE_ENDING && !written_elsewhere;
    process_handle(EVENT_WRITTEN);
    return writes ? output_final() : TMR_OK;
}

tmr_status tmr_finalize(void) {
    GUARD_THREAD();
    process_prepare();
    HOLD_LONG(output_lock());
    (void)finish_measuring();
    return finish_output(false);
}
