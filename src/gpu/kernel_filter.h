/* The settings that choose kernels, for counters and for sweeps. */
#ifndef TMR_GPU_KERNEL_FILTER_H
#define TMR_GPU_KERNEL_FILTER_H

#include <stdbool.h>
#include <tmr/tool.h>

#define KERNELS_SETTING "TMR_GPU_KERNELS"
#define SKIP_KERNELS_SETTING "TMR_GPU_SKIP_KERNELS"

/* Whether the list has a part of either of the kernel's names. */
bool kernel_is_listed(const char *list, const tmr_kernel *kernel);

#endif
