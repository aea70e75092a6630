#include "gpu/hardware.h"

#include <stdatomic.h>

static _Atomic enum hardware_use holder;

bool hardware_claim(enum hardware_use use) {
    enum hardware_use before = HARDWARE_UNUSED;
    return atomic_compare_exchange_strong(&holder, &before, use) || before == use;
}

bool hardware_is_claimed(void) {
    return holder != HARDWARE_UNUSED;
}
