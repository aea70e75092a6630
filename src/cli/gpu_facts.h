/* What the command can learn of the GPU. A text that says why something is unavailable also says
 * what to do. */
#ifndef TMR_CLI_GPU_FACTS_H
#define TMR_CLI_GPU_FACTS_H

#include <stdbool.h>

bool gpu_is_built_in(void);

/* NULL if there is a driver. Starts nothing. */
const char *gpu_missing(void);

/* Starts CUDA to try a component that has initialized. NULL if it works, or needs no GPU. */
const char *gpu_check_component(const char *name);

/* Checks a list of metrics if there is one, and otherwise prints the presets, or the names that
 * hold the pattern. Any may be NULL. Gives the exit status. */
int gpu_list_metrics(const char *chip, const char *metrics, const char *pattern);

#endif
