/* A GPU's measuring hardware serves either counters or the sampling of instructions. Whichever asks
 * first keeps it for the rest of the process. */
#ifndef TMR_GPU_HARDWARE_H
#define TMR_GPU_HARDWARE_H

#include <stdbool.h>

enum hardware_use {
    HARDWARE_UNUSED,
    HARDWARE_FOR_COUNTERS,
    HARDWARE_FOR_INSTRUCTIONS
};

bool hardware_claim(enum hardware_use use);
bool hardware_is_claimed(void);

#endif
