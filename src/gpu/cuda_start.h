/* Under `tmr run`, CUPTI is left alone until CUDA starts: most processes never use it, and by then
 * a program has loaded its own copy. */
#ifndef TMR_GPU_CUDA_START_H
#define TMR_GPU_CUDA_START_H

#include <stdbool.h>

/* Gives NULL, or why not and what to do. */
typedef const char *gpu_starter(void);

/* Calls `start` now and gives its answer, or leaves it for later and gives NULL. A failure is then
 * a warning about `what`. */
const char *when_cuda_starts(const char *what, gpu_starter *start);

/* From inside cuInit, where the driver must not be called. */
void cuda_start_announce(void);
bool cuda_start_was_announced(void);

/* Whether a variable such as CUDA_INJECTION64_PATH names tmr's library. */
bool injection_is_ours(const char *variable);

#endif
