/* In a build without elfutils, functions have names but no lines. */
#include "symbols/debug_info.h"

void debug_info_init(void) {}

const char *debug_info_why_not(void) {
    return "tmr was built without libdw; install libdw-dev and build it again";
}

struct debug_info *debug_info_open(const char *path) {
    return NULL;
}

void debug_info_describe(struct debug_info *info, uint64_t address, struct source *source) {}
