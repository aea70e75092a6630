/* Which of the program's kernels are swept. Another shape can make a kernel fault, which costs the
 * program its context. So unless the user names kernels, only those that are known to be safe are.
 */
#ifndef TMR_SWEEP_CHOICE_H
#define TMR_SWEEP_CHOICE_H

#include "gpu/modules.h"

/* From inside the kernel's call, which must be a plain launch. */
bool kernel_is_chosen(const struct gpu_call *call, const tmr_kernel *kernel);

/* NULL, or why a chosen kernel must not run more often than the program says. */
const char *objection_to_kernel(const tmr_kernel *kernel, const struct module *module);

#endif
