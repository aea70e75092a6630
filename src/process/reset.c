#include "core/state.h"
#include "measure/stack.h"
#include "output/output.h"
#include "support/guard.h"

tmr_status tmr_reset(void) {
    GUARD_THREAD();
    if (process_is_finalized())
        return TMR_FINALIZED;
    process_prepare();
    HOLD_LONG(output_lock());
    stack_suspend();
    components_reset();
    threads_reset();
    stack_resume();
    stack_catch_up();
    return TMR_OK;
}
