/* Replaces gpu_facts.c in a build without the CUDA Toolkit. */
#include "cli/cli.h"
#include "cli/gpu_facts.h"
#include "gpu/vendors/vendors.h"

bool gpu_is_built_in(void) {
    return false;
}

const char *gpu_missing(void) {
    return NO_BACKEND;
}

const char *gpu_check_component(const char *name) {
    return NULL;
}

int gpu_list_metrics(const char *chip, const char *metrics, const char *pattern) {
    if (chip || metrics || pattern)
        die("%s", gpu_missing());
    return 0;
}
