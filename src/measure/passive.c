/* -DTMR_PASSIVE: a library's calls, in a program that has not asked for a profile. */
#include "core/settings.h"
#include "measure/stack.h"

int tmr_passive_skips_(tmr_passive_call_ call, tmr_span *span) {
    if (settings_want_profile())
        return 0;
    if (call == TMR_PASSIVE_START_)
        stack_skip(NULL);
    else if (call == TMR_PASSIVE_STOP_ && local.skips.count > 0)
        local.skips.count--;
    else if (call == TMR_PASSIVE_ADOPT_)
        local.skipped_adoptions++;
    else if (call == TMR_PASSIVE_UNADOPT_ && local.skipped_adoptions > 0)
        local.skipped_adoptions--;
    if (span)
        *span = UNMEASURED_SPAN;
    return 1;
}
